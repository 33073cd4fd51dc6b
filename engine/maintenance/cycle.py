"""The steps of a maintenance cycle. Each says what it did, or "" if there was nothing to do."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from datetime import time as time_of_day
from functools import partial
from pathlib import Path

from peewee import fn

from engine.access import SessionKey
from engine.chats.rewound_facts import follow_rewinds
from engine.context import Context
from engine.errors import EngineError
from engine.folders.attached import sync_folders
from engine.imports.intake import Intake
from engine.index import vectors
from engine.index.backlog import embed_pending
from engine.learn import jobs
from engine.notes.edit.editing import archive_expired
from engine.notes.sync.scan import stamp_of
from engine.notes.sync.syncing import sync
from engine.store.backups import daily_backup, rotate
from engine.store.database import Store
from engine.store.models import DAILY_FILES_JOB, FACTS_JOB, Agent, DailyJob, Session
from engine.text.dates.calendar import ONE_DAY

# The longest that a step may take. What is left waits for the next cycle.
AFTER_TURN_SECS, FOLDERS_SECS, LEARNING_SECS, EMBEDDING_SECS = 5, 30, 60, 300
FETCH_RETRY_SECS = 900  # a machine that is offline should not ask for the model after every turn
DUE = "due"
_FORESEEN = ("janitor", DAILY_FILES_JOB, FACTS_JOB, "review", "embed", "backup")  # what a dry run asks
_PRUNED_AT_ONCE = 500  # rows in one transaction, so that a turn's write never waits long
WATCHER = "cron:watcher"  # the session that `history` shows for a change made by the cycle

Step = Callable[[], str]
DayStep = Callable[[Context, date, date], str]  # given the first and the last day that it is owed for


@dataclass
class Cycle:
    context: Context
    stop: threading.Event
    dry_run: bool = False
    _folders_read: dict[Path, list[tuple[str, str]]] = field(default_factory=dict)
    _model_missing: tuple[float, str] = (0, "")  # until when, and why

    def steps(self) -> dict[str, Step]:
        """Embedding comes late, since it may take minutes and should cover what the others wrote."""
        steps: dict[str, Step] = {"zone": partial(jobs.follow_zone, self.context)}
        for agent in self._agents():
            suffix = "" if agent == self.context.agent else f":{agent}"
            steps |= {name + suffix: step for name, step in self._steps_of(agent).items()}
        steps["embed"] = partial(self._embed, EMBEDDING_SECS)
        steps |= {"profile": partial(self._learn, LEARNING_SECS), "tidy": self._tidy, "backup": self._backup}
        return {name: step for name, step in steps.items() if not self.dry_run or name.startswith(_FORESEEN)}

    def after_turn(self) -> str:
        return self._embed(AFTER_TURN_SECS) + self._learn(AFTER_TURN_SECS)

    def _steps_of(self, agent: str) -> dict[str, Step]:
        # --workspace is the caller's own agent's: another's chats must not be written there.
        workspace = self.context.caller.workspace if agent == self.context.agent else None
        key = f"agent:{agent}:{WATCHER}"
        context = self.context.as_caller(agent=agent, workspace=workspace, session_key=key)
        allowed, times = context.settings.workspace, context.settings.distill
        daily = partial(self._daily, context)
        steps: dict[str, Step] = {
            "sync": partial(_sync, context),
            "folders": partial(self._folders, context),
            "transcripts": partial(self._transcripts, context),
        }
        if not allowed.unasked_writes:
            return steps
        steps["rewinds"] = partial(_follow_rewinds, context)
        steps["janitor"] = partial(daily, "janitor", time_of_day.min, _expire)
        steps[DAILY_FILES_JOB] = partial(jobs.copy_transcripts, context, dry_run=self.dry_run)
        if allowed.distilled_facts:
            steps[FACTS_JOB] = partial(daily, FACTS_JOB, times.distill_time, jobs.distil_days)
        if (review_time := times.review_time) is not None:
            steps["review"] = partial(daily, "review", review_time, lambda *_: jobs.nightly_review(context))
        return steps

    def _agents(self) -> list[str]:
        context, host = self.context, self.context.host_config
        with context.store.reading():
            known = [*Agent.select(Agent.name).scalars(), *Session.select(Session.agent).distinct().scalars()]
        set_up = [agent for agent in host.agents if (folder := host.workspace(agent)) and folder.is_dir()]
        others = (each for each in known + set_up if not context.access.leaves_out(SessionKey(each, WATCHER)))
        return list(dict.fromkeys([context.agent, *sorted(others)]))

    def _after(self, seconds: float) -> Callable[[], bool]:
        """Gives the test of whether a step should stop."""
        deadline = time.monotonic() + seconds
        return lambda: self.stop.is_set() or time.monotonic() > deadline

    def _daily(self, context: Context, name: str, trigger: time_of_day, job: DayStep) -> str:
        if not (owed := days_owed(context.store, name, context.agent, trigger)):
            return ""
        if self.dry_run:
            return DUE
        done = job(context, *owed)
        set_done(context.store, name, context.agent, owed[1])
        return done

    def _folders(self, context: Context) -> str:
        read = sync_folders(context, self._after(FOLDERS_SECS))
        return _counted(sum(folder.changed for folder in read.values()), "files imported")

    def _transcripts(self, context: Context) -> str:
        folder = context.host_config.sessions_dir(context.agent, self.context.agent)
        stamps = [(path.name, stamp_of(path.stat())) for path in folder.glob("*.jsonl*")]
        if stamps == self._folders_read.get(folder, []):
            return ""
        intake = Intake(context)
        intake.take_files(folder, folder / "sessions.json")
        self._folders_read[folder] = stamps
        skipped = (f"skipped {why}" for why in intake.skipped)
        return "; ".join(filter(None, [_counted(intake.messages, "messages recorded"), *skipped]))

    def _embed(self, seconds: float) -> str:
        context, (retry_at, why_not) = self.context, self._model_missing
        if context.settings.embed.mode != "auto":
            return ""
        if self.dry_run:
            return _counted(vectors.backlog(context.store).passages, "passages pending")
        if time.monotonic() < retry_at:
            return why_not
        done = embed_pending(context.store, context.embedder, self._after(seconds))
        if done.keywords_only:
            why_not = f"keywords only: {done.keywords_only}"
            self._model_missing = time.monotonic() + FETCH_RETRY_SECS, why_not
            return why_not
        return f"{done.embedded} passages embedded, {done.pending} pending" if done.embedded else ""

    def _learn(self, seconds: float) -> str:
        is_manual = self.context.settings.embed.mode == "manual"  # then only a command runs the model
        return "" if is_manual else jobs.catch_up(self.context, self._after(seconds))

    def _tidy(self) -> str:
        store, days = self.context.store, self.context.settings.watcher.packet_retention_days
        before = store.start_of(store.today() - timedelta(days))
        dropped = _prune(store, "maintenance/prune_packets", before)
        _prune(store, "maintenance/prune_access_log", before)
        store.restart_wal()
        return _counted(dropped, "old packets dropped")

    def _backup(self) -> str:
        store, settings = self.context.store, self.context.settings
        keep = settings.watcher.backups_kept
        if not keep or daily_backup(settings.home, store.today()).exists():
            return ""
        return DUE if self.dry_run else f"wrote {rotate(store, keep).name}"


def _sync(context: Context) -> str:
    synced = sync(context.notes)
    if synced.issues:
        raise EngineError("; ".join(synced.issues))
    return _counted(synced.changed, "files imported")


def _prune(store: Store, question: str, before: int) -> int:
    total, deleted = 0, _PRUNED_AT_ONCE
    while deleted == _PRUNED_AT_ONCE:
        with store.writing():
            total += (deleted := len(store.query(question, before=before, batch=_PRUNED_AT_ONCE)))
    return total


def _follow_rewinds(context: Context) -> str:
    changes = follow_rewinds(context.notes, context.actor, context.agent)
    return _counted(changes, "turns' facts taken out or put back")


def _expire(context: Context, *_days: date) -> str:
    archived = archive_expired(context.notes, context.cause("janitor", "past their last day")).result
    return f"{len(archived)} expired entries archived"


def _counted(count: int, what: str) -> str:
    return f"{count} {what}" if count else ""


def days_owed(store: Store, job: str, agent: str, trigger: time_of_day) -> tuple[date, date] | None:
    """The first and last day that a job is owed for. They differ after missed nights.

    It is owed once for each local day, from the moment that the wall clock has reached its time. Counting
    days makes sleep and daylight saving harmless: a skipped time has still been passed.
    """
    local = store.time_of(store.now())
    due = local.date() if local.time() >= trigger else local.date() - ONE_DAY
    done = DailyJob.select(fn.max(DailyJob.day)).filter(job=job, agent=agent)
    with store.reading():
        # Days done under a clock that had jumped ahead must not hold the job back. One that was
        # done in a time zone further east must.
        latest = done.where(DailyJob.day <= str(due + ONE_DAY)).scalar()
    first = date.fromisoformat(latest) + ONE_DAY if latest else due
    return (first, due) if first <= due else None


def set_done(store: Store, job: str, agent: str, day: date) -> None:
    with store.writing():
        DailyJob.insert(job=job, agent=agent, day=str(day)).on_conflict_ignore().execute()
