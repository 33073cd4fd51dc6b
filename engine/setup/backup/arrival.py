"""Putting a bundle's settings and Markdown in their places on this machine. No file is overwritten."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.common.files import write_atomically
from engine.context import Context
from engine.errors import EngineError
from engine.forget.erase.finishing import without_forgotten_lines
from engine.forget.erase.tombstone import Tombstone
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.sync.agents import set_workspace_of
from engine.notes.sync.identity import known_workspaces, place
from engine.settings import Settings
from engine.setup.backup.bundle import SETTINGS, Bundle, BundledWorkspace
from engine.setup.home import WORKSPACES


@dataclass
class Arrival:
    forgets: list[Tombstone]  # made in this home since the bundle was
    folders: dict[Path, int] = field(default_factory=dict)  # each workspace's, and the files written there
    kept: list[Path] = field(default_factory=list)  # already there with other content
    kept_memory: list[Path] = field(default_factory=list)  # the same, of memory files

    def write_home_files(self, bundle: Bundle, settings: Settings) -> None:
        for name, content in bundle.home_files().items():
            file = settings.config_path if name == SETTINGS else settings.home / name
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not file.exists():
                _write(file, content)
            elif file.read_bytes() != content:
                self.kept.append(file)

    def write_workspaces(self, bundle: Bundle, context: Context) -> None:
        """The bundle's database must be the live one already."""
        callers_first = sorted(
            enumerate(bundle.workspaces), key=lambda each: context.agent not in each[1].agents
        )
        for number, bundled in callers_first:
            if not bundled.files and not bundled.agents:
                continue
            notes = Workspace(context.store, self._folder_for(bundled, number, context))
            notes.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            place(context.store, bundled.id, notes.root)
            self.folders[notes.root] = 0
            for path in bundled.files:
                content = without_forgotten_lines(self.forgets, path, bundle.markdown(number, path))
                if content is not None:
                    self._write_markdown(notes, path, content)
            for agent in bundled.agents:
                set_workspace_of(agent, notes)

    def _folder_for(self, bundled: BundledWorkspace, number: int, context: Context) -> Path:
        """The folder named for one of its agents; else its former one, in the same home; else our own."""
        named = [
            context.named_workspace if agent == context.agent else context.host_config.workspace(agent)
            for agent in sorted(bundled.agents, key=lambda agent: agent != context.agent)
        ]
        former = [
            known.root
            for known in known_workspaces(context.store)
            if known.id == bundled.id and not known.came_with_the_home and known.root.is_dir()
        ]
        own = context.settings.home / WORKSPACES
        names = [*map(layout.slug, bundled.agents), f"restored-{number}"]
        choices = (
            folder.resolve() for folder in [*named, *former, *(own / name for name in names)] if folder
        )
        return next(folder for folder in choices if folder not in self.folders)

    def _write_markdown(self, notes: Workspace, path: str, content: bytes) -> None:
        present = notes.read(path)
        if present is None:
            _write(notes.locate(path), content)
            self.folders[notes.root] += 1
        elif present != content:
            (self.kept_memory if layout.is_memory_file(path) else self.kept).append(notes.root / path)


def _write(file: Path, content: bytes) -> None:
    try:
        write_atomically(file, content)
    except OSError as error:
        raise EngineError(f"cannot write {file}: {error.strerror}; mend that, and restore again") from error
