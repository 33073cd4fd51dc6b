"""What maintenance learns by itself. Each job says what it did, or "" if there was nothing to do.

Many workspaces are published, so what is learned stays in the database unless a setting asks for a file.
"""

from collections.abc import Callable, Iterator
from datetime import date, timedelta

from engine.context import Context
from engine.errors import EngineError
from engine.learn.daily_files import pending_sessions, write_daily_files
from engine.learn.distill import distil, said_between
from engine.learn.plans.linking import update_plans
from engine.learn.profile.entries import update_profile
from engine.learn.review import review
from engine.settings import Settings
from engine.store.filing_days import note_zone

_SESSIONS_AT_ONCE = 20
_LOOK_BACK = timedelta(days=30)  # for what was said before the first run, or recorded late


def follow_zone(context: Context) -> str:
    return f"from tomorrow, days are those of {context.store.zone}" if note_zone(context.store) else ""


def catch_up(context: Context, should_stop: Callable[[], bool]) -> str:
    done = update_profile(context.store, context.embedder, should_stop)
    update_plans(context.store, context.embedder, should_stop)
    return f"{done.read} messages and facts read, {done.pending} pending" if done.read else ""


def copy_transcripts(context: Context, *, dry_run: bool = False) -> str:
    keeps = context.settings.workspace.keeps_transcripts
    pending = pending_sessions(context.store, context.agent) if keeps else []
    if dry_run:
        return f"{len(pending)} sessions pending" if pending else ""
    written, issues = 0, []
    for session in pending:
        if written == _SESSIONS_AT_ONCE:
            break
        failures = write_daily_files(context, [session])[1]
        issues += failures
        written += not failures  # one that keeps failing must not hold a place in every cycle
    if issues:
        raise EngineError("; ".join(dict.fromkeys(issues)))
    return f"{written} sessions written" if written else ""


def distil_days(context: Context, first: date, last: date) -> str:
    """Adds to MEMORY.md from the days before `last`. It is owed since `first`."""
    said = said_between(context.store, context.agent, first - _LOOK_BACK, last - timedelta(1))
    done = distil(context, said)
    counts = f"{len(done.added)} facts added and {len(done.superseded)} superseded, by {done.method}"
    return counts if done.audit else ""


def nightly_review(context: Context) -> str:
    chosen = context.settings.workspace
    return review(context, topics=chosen.topic_files, report=chosen.keeps_transcripts).details[0]


def describe_writes(settings: Settings) -> Iterator[str]:
    chosen = settings.workspace
    if not chosen.unasked_writes:
        yield "nothing will be written to a workspace unless you or your agent ask for it"
        return
    writes = {
        "memory/archive/: facts that have expired or been corrected": True,
        "MEMORY.md: your standing orders, preferences, decisions and lessons": chosen.distilled_facts,
        "memory/topics/: copies of daily notes on a subject that keeps coming up": chosen.topic_files,
        "memory/YYYY-MM-DD.md: your conversations, word for word, and logs": chosen.daily_transcripts,
    }
    yield "by itself, the engine will write only this to a workspace:"
    yield from (f"  {what}" for what, is_on in writes.items() if is_on)
    yield f"all else that it learns stays in the database; see [workspace] in {settings.config_path}"
