"""Commands that move Markdown in and out, and that list and reverse changes to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.api.base import EngineBase
from engine.api.command import command
from engine.declared import Positive
from engine.errors import NotAllowed
from engine.report import Result, Table
from engine.store.audit import Cause, digests_of
from engine.store.models import Agent
from engine.store.workspace_models import Audit
from engine.workspace.folder import Workspace

Reason = Annotated[str, "Why, for `engine history`."]


@dataclass
class Imported(Result):
    added: int
    updated: int
    removed: int
    unchanged: int


@dataclass
class ExportedFiles(Result):
    folder: Path
    written: int
    identical: int
    kept: list[str]


@dataclass(frozen=True)
class ChangeRow:
    ref: str
    at: str
    actor: str
    action: str
    reason: str
    refs: list[str]
    files: list[str]
    undone_by: str | None


@dataclass
class History(Result):
    changes: list[ChangeRow]

    def show(self) -> Iterable[str | Table]:
        if not self.changes:
            return ["No changes yet."]
        rows = []
        for row in self.changes:
            action = f"{row.action} (undone by {row.undone_by})" if row.undone_by else row.action
            rows.append([row.ref, row.at, row.actor, action, " ".join([*row.refs, *row.files]), row.reason])
        return [Table(["ref", "when", "who", "what", "where", "why"], rows)]


@dataclass
class Undone(Result):
    undone: str
    audit: str | None


class MarkdownCommands(EngineBase):
    @command("Markdown memory", "import-md")
    def import_md(self) -> Imported:
        """Index MEMORY.md, LESSONS.md, SESSION-STATE.md and memory/. Only changed files are read."""
        from engine.workspace.sync import sync

        notes = self.notes
        done = sync(notes)
        with self.store.reading():
            is_known = Agent.get_or_none(name=self.agent, workspace=notes.name)
        if not is_known:
            with self.store.writing():
                Agent.insert(name=self.agent, workspace=notes.name).on_conflict_replace().execute()
        summary = (
            f"{notes.root}: {done.added} added, {done.updated} updated, "
            f"{done.removed} removed, {done.unchanged} unchanged"
        )
        details = [summary, *done.warnings]
        return Imported(
            done.added, done.updated, done.removed, done.unchanged, details=details, issues=done.skipped
        )

    @command("Markdown memory", "export-md", "export-md --to ~/memory-copy --all")
    def export_md(
        self,
        *,
        to: Annotated[
            Path | None, "A folder to copy to. By default, missing files are restored in place."
        ] = None,
        all: Annotated[bool, "Also write sessions, summaries and packets in Moon's layout."] = False,
    ) -> ExportedFiles:
        """Write out the stored Markdown, byte for byte. No existing file is overwritten."""
        from engine.compat.moon_layout import export_layout
        from engine.workspace.export import export_documents

        notes = self.notes
        folder = Path(to).expanduser().resolve() if to else notes.root
        done = export_documents(notes, folder)
        details = [f"{folder}: {done.written} written, {done.identical} already there"]
        if all:
            moon_folder = folder if to else self.settings.home
            moon = export_layout(self.store, self.agent, moon_folder)
            done.written += moon.written
            done.kept += moon.kept
            details.append(f"{moon_folder}: {moon.written} written in Moon's layout")
        issues = [f"{path} is already there with other content, and was left alone" for path in done.kept]
        return ExportedFiles(folder, done.written, done.identical, done.kept, details=details, issues=issues)

    @command("Markdown memory", "history --limit 5")
    def history(self, *, limit: Annotated[Positive, "The most changes to list."] = 20) -> History:
        """List the changes that the engine made, newest first."""
        rows = Audit.select().where(Audit.workspace.in_([self.notes.name, ""])).order_by(Audit.id.desc())
        with self.store.reading():
            return History([_described(row) for row in rows.limit(limit)])

    @command("Markdown memory", "undo", "undo a9", arguments=("ref",))
    def undo(
        self, ref: Annotated[str | None, "A change from `history`. By default, the latest."] = None
    ) -> Undone:
        """Reverse one change to the Markdown. It is refused if the same lines have been edited since."""
        from engine.workspace.undo import undo

        changed = undo(self.notes, self.actor, ref)
        row = changed.result
        detail = f"Undid {row.ref} ({row.action}) in {', '.join(digests_of(row))}"
        return Undone(row.ref, changed.audit, details=[detail])

    @property
    def notes(self) -> Workspace:
        """The caller's Markdown memory."""
        return Workspace(self.store, self.workspace, self.settings.logs)

    def synced_notes(self, folder: Path) -> Workspace:
        """The Markdown memory in a workspace folder, with its latest hand edits read in."""
        from engine.workspace.sync import sync_before_turn

        notes = Workspace(self.store, folder, self.settings.logs)
        sync_before_turn(notes)
        return notes

    @property
    def actor(self) -> str:
        """Who a change is put down to: the session that asked for it, or the operator."""
        return str(self.key()) if self.caller.session_key else "operator"

    def cause(self, action: str, reason: str = "") -> Cause:
        """Raises NotAllowed in an incognito session, of which nothing may be stored."""
        if self.key().is_incognito:
            raise NotAllowed("nothing is stored from an incognito session")
        return Cause(self.actor, action, reason)


def _described(row: Audit) -> ChangeRow:
    from engine.workspace.dating import stamp

    undone_by = f"a{row.undone_by}" if row.undone_by else None
    files = list(digests_of(row))
    return ChangeRow(
        row.ref, stamp(row.at), row.actor, row.action, row.reason, row.refs.split(), files, undone_by
    )
