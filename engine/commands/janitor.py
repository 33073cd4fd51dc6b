from dataclasses import dataclass

from engine.commands import DryRun
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.workspace.archive import archive_expired, expired_facts
from engine.workspace.daily import write_daily_log


@dataclass
class Swept(Result):
    archived: int
    refs: list[str]
    audit: str | None


@command("Markdown memory", "janitor --dry-run")
def janitor(context: Context, *, dry_run: DryRun = False) -> Swept:
    """Move expired entries, with their children, to memory/archive/, and ensure today's log."""
    notes = context.notes
    if dry_run:
        expired, audit = expired_facts(notes), None
    else:
        changed = archive_expired(notes, context.cause("janitor", "past their last day"))
        expired, audit = changed.result, changed.audit
        write_daily_log(notes, context.cause("daily-log"))
    summary = f"{'archive' if dry_run else 'archived'} {len(expired)} expired memory entries"
    places = [f"{fact.ref} {fact.path}:{fact.line}" for fact in expired]
    return Swept(len(expired), [fact.ref for fact in expired], audit, details=[summary, *places])
