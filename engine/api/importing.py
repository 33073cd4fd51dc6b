"""Filling a new memory from what is already there: workspaces, the host's history, an earlier system."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.api.markdown import MarkdownCommands
from engine.errors import ModelUnavailable
from engine.index import vectors
from engine.store.state import read_state, write_state

_ADOPTED = "adopted_files"
_MOST_SKIPS_LISTED = 20


@dataclass
class Imported:
    workspaces: list[Path] = field(default_factory=list)
    copied: list[Path] = field(default_factory=list)
    messages: int = 0
    pending: int = 0  # passages that wait for a vector
    keywords_only: str | None = None  # why there is no model, if there is none
    skipped: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        if self.copied:
            yield f"copied Markdown files into the workspace: {len(self.copied)}"
        yield from (f"imported the workspace {workspace}" for workspace in self.workspaces)
        yield f"imported past messages: {self.messages:,}"
        yield from (f"skipped {reason}" for reason in self.skipped[:_MOST_SKIPS_LISTED])
        if self.keywords_only:
            yield f"search uses keywords only: {self.keywords_only}"
        elif self.pending:
            yield f"{self.pending:,} vectors follow once the gateway or watcher runs, or `engine embed --all`"


class Importing(MarkdownCommands):
    def import_plan(self, source: Path | None) -> Iterator[str]:
        """What `import_everything` would read. It does not open the database."""
        host = self.runtime.host_config
        yield from (f"the Markdown and transcripts in {folder}" for folder in self._earlier_homes(source))
        for agent in self._agents():
            workspace = (
                self.caller.workspace or self.settings.env.get("OPENCLAW_WORKSPACE") or host.workspace(agent)
            )
            yield f"the workspace of {agent}" + (f", {workspace}" if workspace else "")
            if host.agent_dir(agent).is_dir():
                yield f"the conversations in {host.agent_dir(agent)}"

    def import_everything(self, source: Path | None) -> Imported:
        imported = Imported()
        homes = self._earlier_homes(source)
        for folder in homes:
            imported.copied += self._copy_markdown(folder)
        for agent in self._agents():
            self._import_workspace(agent, imported)
            self._import_history(agent, homes if agent == self.agent else [], imported)
        try:
            self.runtime.embedder.model(download=True)
        except ModelUnavailable as error:
            imported.keywords_only = str(error)
        imported.pending = vectors.backlog(self.store).passages
        return imported

    def _agents(self) -> list[str]:
        host = self.runtime.host_config
        return list(dict.fromkeys([*(host.agents if host.exists else []), self.agent]))

    def _earlier_homes(self, source: Path | None) -> list[Path]:
        """Our own home counts: Moon used the same folder."""
        from engine.host.adopt import holds_memory

        folders = dict.fromkeys([self.settings.home.resolve(), *([source] if source else [])])
        return list(filter(holds_memory, folders))

    def _copy_markdown(self, folder: Path) -> list[Path]:
        from engine.files import write_atomically
        from engine.host.adopt import markdown_copies

        seen, copied = set(read_state(self.store, _ADOPTED, [])), []
        for fingerprint, target, content in markdown_copies(folder, self.workspace, seen):
            if not target.exists():
                write_atomically(target, content)
                copied.append(target)
            seen.add(fingerprint)
        write_state(self.store, _ADOPTED, sorted(seen))
        return copied

    def _import_workspace(self, agent: str, imported: Imported) -> None:
        workspace = self.workspace_of(agent)
        if not workspace.is_dir():
            imported.skipped.append(f"{workspace}, the workspace of {agent}, which does not exist yet")
        elif workspace not in imported.workspaces:
            imported.skipped += self.as_caller(agent=agent).import_md().issues
            imported.workspaces.append(workspace)

    def _import_history(self, agent: str, homes: list[Path], imported: Imported) -> None:
        from engine.history.intake import Intake
        from engine.host.adopt import TRANSCRIPTS

        agent_dir = self.runtime.host_config.agent_dir(agent)
        named = self.settings.env.get("OPENCLAW_SESSIONS_DIR") if agent == self.agent else None
        old_files = Path(named).expanduser() if named else agent_dir / "sessions"
        intake = Intake(self.store, agent, self.owner_named)
        intake.take_database(agent_dir)  # first, because it knows best whose each session is
        for folder in [old_files, *(home / TRANSCRIPTS for home in homes)]:
            intake.take_files(folder, old_files / "sessions.json")
        imported.messages += intake.messages
        imported.skipped += intake.skipped
