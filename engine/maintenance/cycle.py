"""The steps of a maintenance cycle. Each says what it did, or "" if there was nothing to do."""

import threading
import time
from datetime import time as time_of_day
from functools import partial
from pathlib import Path

from engine.access import SessionKey
from engine.chats.rewound_facts import follow_rewinds
from engine.context import Context
from engine.errors import EngineError
from engine.folders.attached import sync_folders
from engine.imports.intake import Intake
from engine.index import vectors
from engine.index.backlog import embed_pending
from engine.learn.distill.daily_files import write_daily_files
from engine.learn.distill.norm import pending_sessions
from engine.learn.distill.picking import Picker
from engine.learn.distill.syns import synthesise
from engine.learn.distill.utterances import said_between
from engine.learn.profile.reader import reader_for
from engine.learn.profile.updating import update_profile
from engine.learn.review.review import review, summary_of
from engine.maintenance.lane import Lane, Step
from engine.maintenance.schedule import Daily
from engine.maintenance.status import RunnerKind
from engine.maintenance.tidy import tidy
from engine.notes.edit.archive import archive_expired
from engine.notes.edit.unasked import keeps_transcripts
from engine.notes.folder import stamp_of
from engine.notes.listing import update_tiers
from engine.notes.sync.syncing import sync
from engine.store.filing_days import note_zone
from engine.store.models import Agent, Session
from engine.store.rotation import is_backup_due, rotate
from engine.text.dates.calendar import ONE_DAY

AFTER_TURN_SECS = 5
PROFILE_SECS = 60
FOLDERS_SECS = 30  # a large folder is read over several cycles
FETCH_RETRY_SECS = 900  # a machine that is offline should not ask for the model after every turn
DUE = "due"
WATCHER = "cron:watcher"  # the session that `history` shows for a change made by the cycle


def run_lane(context: Context, stop: threading.Event, wake: threading.Event, kind: RunnerKind) -> None:
    """Runs cycles until `stop` is set. Setting `wake` has new passages embedded at once."""
    cycle = Cycle(context, stop)
    Lane(context.store, context.settings, kind, cycle.steps, stop).run_until_stopped(wake, cycle.after_turn())


class Cycle:
    def __init__(self, context: Context, stop: threading.Event, *, dry_run: bool = False) -> None:
        self._context = context
        self._store = context.store
        self._settings = context.settings
        self._stop = stop
        self._dry_run = dry_run
        self._folders_read: dict[Path, list[tuple[str, str]]] = {}
        self._backlog_since: int | None = None
        self._model_missing: tuple[float, str] | None = None  # until when, and why

    def steps(self) -> list[Step]:
        """Embedding comes late, since it may take minutes and should cover what the others wrote."""
        jobs = {
            "sync": self._sync,
            "folders": self._folders,
            "transcripts": self._transcripts,
        }
        if self._settings.workspace.unasked_writes:
            jobs["rewinds"] = self._rewinds
            jobs |= {"janitor": self._janitor, "norm": self._norm, "syns": self._syns, "review": self._review}
        steps = [
            Step(
                name if agent == self._context.agent else f"{name}:{agent}",
                partial(job, self._acting_for(agent)),
            )
            for agent in self._agents()
            for name, job in jobs.items()
        ]
        shared = {
            "embed": self._embed,
            "profile": self._profile,
            "tiers": self._tiers,
            "tidy": self._tidy,
            "backup": self._backup,
        }
        return [Step("zone", self._zone), *steps, *(Step(name, job) for name, job in shared.items())]

    def after_turn(self) -> Step:
        return Step("embed", self._catch_up)

    def _catch_up(self) -> str:
        return "; ".join(filter(None, [self._embed(AFTER_TURN_SECS), self._profile(AFTER_TURN_SECS)]))

    def _agents(self) -> list[str]:
        host = self._context.host_config
        with self._store.reading():
            known = [*Agent.select(Agent.name).scalars(), *Session.select(Session.agent).distinct().scalars()]
        set_up = [agent for agent in host.agents if (folder := host.workspace(agent)) and folder.is_dir()]
        others = (
            agent for agent in known + set_up if not self._context.leaves_out(SessionKey(agent, WATCHER))
        )
        return list(dict.fromkeys([self._context.agent, *sorted(others)]))

    def _acting_for(self, agent: str) -> Context:
        # --workspace is the caller's own agent's: another's chats must not be written there.
        workspace = self._context.caller.workspace if agent == self._context.agent else None
        return self._context.as_caller(
            agent=agent, workspace=workspace, session_key=f"agent:{agent}:{WATCHER}"
        )

    def _zone(self) -> str:
        if self._dry_run or not note_zone(self._store, unnoted=self._settings.zone):
            return ""
        return f"from tomorrow, days are those of {self._store.zone}"

    def _sync(self, context: Context) -> str:
        if self._dry_run:
            context.notes.require_folder()
            return f"would import what changed in {context.workspace}"
        synced = sync(context.notes)
        if synced.skipped:
            raise EngineError("; ".join(synced.skipped))
        return _counted(synced.changed, "files imported")

    def _folders(self, context: Context) -> str:
        if self._dry_run:
            return ""
        deadline = time.monotonic() + FOLDERS_SECS
        read = sync_folders(context, lambda: self._stop.is_set() or time.monotonic() > deadline)
        return _counted(sum(folder.changed for folder in read.values()), "files imported")

    def _transcripts(self, context: Context) -> str:
        """Recording a transcript projects it too."""
        folder = context.sessions_folder
        if context.agent != self._context.agent:  # OPENCLAW_SESSIONS_DIR names one agent's folder
            folder = context.host_config.agent_dir(context.agent) / "sessions"
        stamps = [(path.name, stamp_of(path.stat())) for path in folder.glob("*.jsonl*")]
        if stamps == self._folders_read.get(folder, []):
            return ""
        if self._dry_run:
            return f"would read what is new in {folder}"
        intake = Intake(self._store, context.agent, context.owner_named, context.leaves_out)
        intake.take_files(folder, folder / "sessions.json")
        self._folders_read[folder] = stamps
        notes = [
            _counted(intake.messages, "messages recorded"),
            *(f"skipped {why}" for why in intake.skipped),
        ]
        return "; ".join(filter(None, notes))

    def _rewinds(self, context: Context) -> str:
        changes = 0 if self._dry_run else follow_rewinds(context.notes, context.actor, context.agent)
        return _counted(changes, "turns' facts taken out or put back")

    def _janitor(self, context: Context) -> str:
        daily = Daily(self._store, "janitor", context.agent)
        owed = daily.owed(time_of_day.min)
        if not owed or self._dry_run:
            return DUE if owed else ""
        archived = len(archive_expired(context.notes, context.cause("janitor", "past their last day")).result)
        daily.set_done(owed[1])
        return f"{archived} expired entries archived"

    def _norm(self, context: Context) -> str:
        if not keeps_transcripts(self._store, self._settings):
            return ""
        pending = pending_sessions(self._store, context.agent)
        if self._dry_run:
            return _counted(len(pending), "sessions pending")
        written, issues = 0, []
        for session in pending:
            if written == 3:
                break
            failures = write_daily_files(context, [session]).failures
            issues += failures
            written += not failures  # one that keeps failing must not hold a place in every cycle
        if issues:
            raise EngineError("; ".join(dict.fromkeys(issues)))
        return _counted(written, "sessions written")

    def _syns(self, context: Context) -> str:
        daily = Daily(self._store, "syns", context.agent)
        owed = daily.owed(self._settings.distill.syns_time)
        if not owed:
            return ""
        first, last = owed
        said = said_between(self._store, context.agent, first - ONE_DAY, last - ONE_DAY)
        if not said or self._dry_run:  # an empty day stays due: its transcript may still arrive
            return DUE if said else ""
        picker = Picker(reader_for(context.embedder), context.language_model("WISDOM"), unasked=True)
        done = synthesise(
            context.notes, context.actor, said, picker, self._settings.distill.memory_budget_chars
        )
        daily.set_done(last)
        merged = done.merged
        return f"{len(merged.added)} facts added and {len(merged.superseded)} superseded, by {done.method}"

    def _review(self, context: Context) -> str:
        daily, trigger = Daily(self._store, "review", context.agent), self._settings.distill.review_time
        owed = None if trigger is None else daily.owed(trigger)
        if not owed or self._dry_run:
            return DUE if owed else ""
        with_report, cause = keeps_transcripts(self._store, self._settings), context.cause("review")
        done = review(context.notes, cause, context.embedder, dry_run=False, with_report=with_report)
        daily.set_done(owed[1])
        return summary_of(done, dry_run=False)

    def _embed(self, seconds: float | None = None) -> str:
        settings, backlog = self._settings.embed, vectors.backlog(self._store)
        if settings.mode != "auto":
            return ""
        if self._dry_run:
            return _counted(backlog.passages, "passages pending")
        if self._model_missing and time.monotonic() < self._model_missing[0]:
            return self._model_missing[1]
        deadline = time.monotonic() + (seconds or 300)
        done = embed_pending(
            self._store,
            self._context.embedder,
            lambda: self._stop.is_set() or time.monotonic() > deadline,
        )
        if done.keywords_only:
            self._model_missing = (
                time.monotonic() + FETCH_RETRY_SECS,
                f"keywords only: {done.keywords_only}",
            )
            return self._model_missing[1]
        self._backlog_since = None
        return f"{done.embedded} passages embedded, {done.pending} pending" if done.embedded else ""

    def _profile(self, seconds: float = PROFILE_SECS) -> str:
        if self._dry_run or self._settings.embed.mode == "manual":  # then only a command runs the model
            return ""
        deadline = time.monotonic() + seconds
        done = update_profile(
            self._store, self._context.embedder, lambda: self._stop.is_set() or time.monotonic() > deadline
        )
        return f"{done.read} messages and facts read, {done.pending} pending" if done.read else ""

    def _tiers(self) -> str:
        return (
            ""
            if self._dry_run
            else _counted(update_tiers(self._acting_for(self._context.agent).notes), "facts re-ranked")
        )

    def _tidy(self) -> str:
        return "" if self._dry_run else _counted(tidy(self._store, self._settings), "old packets dropped")

    def _backup(self) -> str:
        keep = self._settings.watcher.backups_kept
        if not keep or not is_backup_due(self._settings.home, self._store.today()):
            return ""
        return DUE if self._dry_run else f"wrote {rotate(self._store, keep).name}"


def _counted(count: int, what: str) -> str:
    return f"{count} {what}" if count else ""
