"""The command that writes sessions to the daily files and draws lasting facts from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from engine.api.base import DryRun, SessionId
from engine.api.command import command
from engine.api.compaction import CompactionCommands
from engine.errors import InputError
from engine.report import Result
from engine.store.models import Session
from engine.workspace import layout

if TYPE_CHECKING:
    from engine.distill.utterances import Utterance


@dataclass
class Normed(Result):
    sessions: list[str]
    files: list[str]


@dataclass
class Synthesised(Result):
    method: str  # "local", or the model's name
    added: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    moved: int = 0  # out of MEMORY.md, to keep it within its budget
    audit: str | None = None


class DistillationCommands(CompactionCommands):
    @command("Maintenance", "distill --mode norm", "distill --mode syns --dry-run")
    def distill(
        self,
        *,
        mode: Annotated[Literal["norm", "syns"], "norm writes daily files; syns adds to MEMORY.md."] = "norm",
        archive: Annotated[Path | None, "A JSONL transcript, or Moon's projection of a session."] = None,
        file: Annotated[list[Path] | None, "For syns: read only these Markdown files."] = None,
        session_id: SessionId = None,
        dry_run: DryRun = False,
    ) -> Normed | Synthesised:
        """Write sessions to the daily files, or draw lasting facts from what the owner said.

        By default norm takes every session with something new, and syns takes today.
        """
        if file and (mode == "norm" or archive or session_id):
            raise InputError("--file goes with --mode syns, and without --archive or --session-id")
        if archive and archive.suffix.lower() == ".md":
            session_id = session_id or _session_projected_in(archive)
        elif archive:
            recorded = self.record(self._found(archive), session_id=session_id, dry_run=dry_run)
            if dry_run and recorded.recorded:
                return Normed([recorded.session_id], [], details=recorded.details)
            session_id = recorded.session_id
        session = self.session(session_id) if session_id else None
        if mode == "syns":
            return self.synthesise(self._utterances(file or [], session), dry_run)
        from engine.distill.norm import pending_sessions

        sessions = [session] if session else pending_sessions(self.store, self.agent)
        return self.norm(sessions, dry_run, whole=session is not None)

    def norm(self, sessions: Sequence[Session], dry_run: bool, *, whole: bool = False) -> Normed:
        """A daily file that cannot be written is an issue, and the other days are still done."""
        from engine.distill.norm import Norm
        from engine.workspace.sync import sync

        norm = Norm(self.notes, self.actor, self.settings.distill.topic_discovery)
        result, days = Normed([session.name for session in sessions], []), set[date]()
        if sessions and not dry_run:
            sync(self.notes)  # before the write lock is taken
        for session in sessions:
            for day in norm.days_of(session, only_new=not whole):
                try:
                    if dry_run or norm.write(session, day):
                        days.add(day)
                except InputError as error:
                    result.issues.append(str(error))
        result.files = [layout.daily_file(day) for day in sorted(days)]
        verb = "would_write" if dry_run else "wrote"
        result.details = [f"distill.sessions={len(sessions)}", *(f"distill.{verb}={f}" for f in result.files)]
        return result

    def synthesise(self, utterances: "Sequence[Utterance]", dry_run: bool) -> Synthesised:
        from engine.distill.syns import synthesise

        budget = self.settings.distill.memory_budget_chars
        model = self.language_model("WISDOM")
        done = synthesise(self.notes, self.actor, utterances, model, budget, dry_run=dry_run)
        merged = done.merged
        details = [
            f"read={done.read}",
            f"method={done.method}",
            *done.notes,
            *(f"{'would_add' if dry_run else 'added'}={text}" for text in merged.added),
            *(f"{'would_supersede' if dry_run else 'superseded'}={text}" for text in merged.superseded),
            *([f"over_budget={merged.moved}"] if merged.moved else []),
            *([f"undo={done.audit}"] if done.audit else []),
        ]
        return Synthesised(
            done.method,
            merged.added,
            merged.superseded,
            merged.moved,
            done.audit,
            details=[f"distill.{detail}" for detail in details],
        )

    def _found(self, path: Path) -> Path:
        """A relative path is tried from the current folder, and then from the workspace."""
        return (path if path.exists() else self.workspace / path).resolve()

    def _utterances(self, files: Sequence[Path], session: Session | None) -> "list[Utterance]":
        from engine.distill.utterances import said_between, said_in_file

        if files:
            return [
                said for file in files for said in said_in_file(self.notes, self.agent, self._found(file))
            ]
        if session:
            return said_between(self.store, self.agent, None, None, session.name)
        return said_between(self.store, self.agent, self.store.today(), self.store.today())


def _session_projected_in(path: Path) -> str:
    """Moon's are mlib/<session>.md and mds/history_hot_<session>/session.md."""
    return path.parent.name.removeprefix("history_hot_") if path.stem == "session" else path.stem
