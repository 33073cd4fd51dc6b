"""Putting a backup in the database's place, and a bundle's files in theirs. No file is overwritten."""

from contextlib import closing
from dataclasses import field
from datetime import datetime
from pathlib import Path

from engine.common.files import write_atomically
from engine.common.report import Result, counted
from engine.context import Context
from engine.errors import EngineError
from engine.forget.erase.erasing import missed_by, without_forgotten_lines
from engine.forget.erase.journal import take_in
from engine.forget.erase.tombstone import Tombstone
from engine.notes.folder import Workspace, follow_agent, place, set_workspace_of
from engine.notes.format import layout
from engine.runtime import WORKSPACES
from engine.setup.backup.bundle import SETTINGS, VARIABLES, Bundle, BundledWorkspace, opened_bundle
from engine.store.backups import Contents, put_back
from engine.store.connection import damage, open_read_only
from engine.store.database import statement

_LEFT_ALONE = "{} differs from the bundle's, and was left alone; `engine import` merges Markdown"


class Restored(Result):
    path: Path
    messages: int
    bytes: int
    replaced: Path | None = None  # where the previous database was kept
    leaving: int | None = 0  # messages that the backup lacks; None if the previous database is unreadable
    workspaces: list[Path] = field(default_factory=list)  # where a bundle's Markdown went


def restore_backup(context: Context, source: Path, *, dry_run: bool) -> Restored:
    live = context.settings.database
    with opened_bundle(source, context.settings) as bundle:
        contents, forgets = Contents.of(bundle.database), missed_by(bundle.database, context.settings.home)
        result = Restored(source, contents.messages, contents.bytes)
        result.details.append(f"{'would restore' if dry_run else 'restored'} {source}: {contents}")
        if forgets:
            result.details.append(f"forgets made since that backup, and carried out again: {len(forgets)}")
        if dry_run:
            _say_what_leaves(context, live, bundle.database, result, "would leave")
            return result
        context.runtime.close()
        result.replaced = put_back(bundle.database, live)
        if result.replaced:
            _say_what_leaves(context, result.replaced, bundle.database, result, "left")
            way_back = "; `engine import` of that file brings them back" if result.leaving else ""
            result.details.append(f"the previous database is kept as {result.replaced}{way_back}")
        if bundle.workspaces:
            _write_home_files(context, bundle, result)
            _write_workspaces(context, bundle, forgets, result)
        elif follow_agent(context.agent, context.notes, is_restored=True):
            result.details.append(f"{context.workspace} has no memory files: `engine export-md` writes them")
    return result


def _folder_for(context: Context, bundled: BundledWorkspace, taken: list[Path]) -> Path:
    """The folder named for one of its agents; else its former one, in the same home; else our own."""
    own_choice = context.runtime.named_workspace(context.agent, context.caller.workspace)
    named = [
        own_choice if agent == context.agent else context.host_config.workspace(agent)
        for agent in sorted(bundled.agents, key=lambda agent: agent != context.agent)
    ]
    former = filter(Path.is_dir, bundled.former_folders(context.store))
    own = [context.settings.home / WORKSPACES / layout.slug(name) for name in (*bundled.agents, bundled.id)]
    choices = (folder.resolve() for folder in (*named, *former, *own) if folder)
    return next(folder for folder in choices if folder not in taken)


def _say_what_leaves(context: Context, previous: Path, backup: Path, result: Restored, verb: str) -> None:
    if not previous.exists() or not previous.stat().st_size:
        return
    if damage(previous, "quick_check"):
        result.leaving = None
        result.details.append(f"the database is damaged; whatever it gained since that backup {verb} memory")
        return
    with closing(open_read_only(previous)) as connection:
        connection.execute("ATTACH ? AS theirs", (str(backup),))
        result.leaving, chats, *times = connection.execute(statement("merge/only_ours")).get
    if result.leaving:
        first, last = (datetime.fromtimestamp(at / 1000, context.runtime.zone) for at in times)
        result.details.append(
            f"{counted(result.leaving, 'message')} in {counted(chats, 'chat')}, "
            f"from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}, {verb} memory: that backup lacks them"
        )


def _write_home_files(context: Context, bundle: Bundle, result: Restored) -> None:
    settings = context.settings
    take_in(settings.home, bundle.tombstones)
    for name, file in {SETTINGS: settings.config_path, VARIABLES: settings.home / VARIABLES}.items():
        if name in bundle.members and not file.exists():
            _write(file, bundle.members[name])
        elif name in bundle.members and file.read_bytes() != bundle.members[name]:
            result.details.append(f"{file} differs from the bundle's, and was left alone")
    context.runtime.refresh()


def _write_workspaces(context: Context, bundle: Bundle, forgets: list[Tombstone], result: Restored) -> None:
    for bundled, files in sorted(bundle.workspaces, key=lambda each: context.agent not in each[0].agents):
        notes, written = Workspace(context.store, _folder_for(context, bundled, result.workspaces)), 0
        notes.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        place(context.store, bundled.id, notes.root)
        for path, whole in files.items():
            content, present = without_forgotten_lines(forgets, path, whole), notes.read(path)
            if content is not None and present is None:
                _write(notes.locate(path), content)
                written += 1
            elif content not in (None, present):
                lines = result.issues if layout.is_memory_file(path) else result.details
                lines.append(_LEFT_ALONE.format(notes.root / path))
        for agent in bundled.agents:
            set_workspace_of(agent, notes)
        result.workspaces.append(notes.root)
        result.details.append(f"{notes.root}: {written} files written")


def _write(file: Path, content: bytes) -> None:
    try:
        write_atomically(file, content)
    except OSError as error:
        raise EngineError(f"cannot write {file}: {error.strerror}; mend that, and restore again") from error
