"""The database as a whole: copying it, putting it back, and querying it."""

from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated

import apsw

from engine.commands import DryRun
from engine.commands.registry import command
from engine.common.counting import counted
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError
from engine.forget.erase.finishing import missed_by
from engine.notes.sync.agents import follow_agent
from engine.setup.backup.arrival import Arrival
from engine.setup.backup.bundle import Bundle, is_bundle, opened_bundle, write_bundle
from engine.store.backups import back_up, backup_path, damage, newest_backup, put_back, verified
from engine.store.connection import open_read_only
from engine.store.database import statement


@dataclass
class Backup(Result):
    path: Path
    messages: int
    bytes: int


@command("Upkeep", "backup", "backup --to ~/memory-copy.db", "backup --all --to ~/memory.zip")
def backup(
    context: Context,
    to: Annotated[Path | None, "A new file, or a folder. Default: backups/ in the home."] = None,
    *,
    all: Annotated[bool, "Make one bundle with the Markdown and settings too, for another machine."] = False,
) -> Backup:
    """Make a checked copy of memory.db. The gateway may go on writing meanwhile."""
    stamped = backup_path(context.settings.home, "manual").with_suffix(".zip" if all else ".db")
    target = Path(to or stamped).expanduser().absolute()
    if target.is_dir():
        target /= stamped.name
    if all:
        contents, files = write_bundle(context.notes, context.agent, context.settings, target)
        details = [f"wrote {target}: {contents}, {files} Markdown files; keys and logins are left out"]
    else:
        contents = back_up(context.settings.database, target)
        details = [f"wrote {target}: {contents}"]
    return Backup(target, contents.messages, contents.bytes, details=details)


@dataclass
class Restored(Backup):
    replaced: Path | None = None  # where the previous database was kept
    leaving: int | None = 0  # messages that the backup lacks; None if the previous database is unreadable
    workspaces: list[Path] = field(default_factory=list)  # where a bundle's Markdown went


@command(
    "Upkeep", "restore", "restore ~/memory-copy.db", "restore ~/memory.zip", arguments=("backup",), only="cli"
)
def restore(
    context: Context,
    backup: Annotated[Path | None, "A backup or a bundle. Default: the newest backup in the home."] = None,
    *,
    dry_run: DryRun = False,
) -> Restored:
    """Replace memory.db by a backup, which is checked first. What it replaces is kept."""
    source = Path(backup or newest_backup(context.settings.home)).expanduser().absolute()
    if not is_bundle(source):
        result = _restore_database(context, source, source, dry_run)
        if not dry_run and follow_agent(context.agent, context.notes, is_restored=True):
            result.details.append(f"{context.workspace} has no memory files: `engine export-md` writes them")
        return result
    with opened_bundle(source, context.settings.home) as (bundle, database):
        result = _restore_database(context, source, database, dry_run)
        if not dry_run:
            _unpack(context, bundle, Arrival(missed_by(database, context.settings.home)), result)
    return result


def _restore_database(context: Context, source: Path, database: Path, dry_run: bool) -> Restored:
    contents = verified(database, context.settings.database)
    result = Restored(source, contents.messages, contents.bytes)
    result.details.append(f"{'would restore' if dry_run else 'restored'} {source}: {contents}")
    if later := len(missed_by(database, context.settings.home)):
        result.details.append(f"forgets made since that backup, and carried out again: {later}")
    if not dry_run:
        context.runtime.close()
        result.replaced = put_back(database, context.settings.database)
    previous = context.settings.database if dry_run else result.replaced
    if previous and previous.exists():
        _say_what_leaves(context, previous, database, result, "would leave" if dry_run else "left")
    if result.replaced:
        way_back = "; `engine import` of that file brings them back" if result.leaving else ""
        result.details.append(f"the previous database is kept as {result.replaced}{way_back}")
    return result


def _say_what_leaves(context: Context, previous: Path, backup: Path, result: Restored, verb: str) -> None:
    if damage(previous, "quick_check") or not previous.stat().st_size:
        result.leaving = None
        result.details.append(f"the database is damaged; whatever it gained since that backup {verb} memory")
        return
    with closing(open_read_only(previous)) as connection:
        connection.execute("ATTACH ? AS backup", (str(backup),))
        result.leaving, chats, *times = connection.execute(statement("status/not_in_backup")).get
    if result.leaving:
        first, last = (
            f"{datetime.fromtimestamp(at / 1000, context.runtime.zone):%Y-%m-%d %H:%M}" for at in times
        )
        what = f"{counted(result.leaving, 'message')} in {counted(chats, 'chat')}, from {first} to {last}"
        result.details.append(f"{what}, {verb} memory: that backup lacks them")


def _unpack(context: Context, bundle: Bundle, arrival: Arrival, result: Restored) -> None:
    arrival.write_home_files(bundle, context.settings)
    context.runtime.refresh()
    arrival.write_workspaces(bundle, context)
    result.workspaces = list(arrival.folders)
    result.details += [f"{folder}: {written} files written" for folder, written in arrival.folders.items()]
    left_alone = "{} differs from the bundle's, and was left alone; unzip the bundle to compare them"
    result.details += map(left_alone.format, arrival.kept)
    result.issues += map(left_alone.format, arrival.kept_memory)


@dataclass
class Rows(Result):
    columns: list[str]
    rows: list[tuple[object, ...]]

    def show(self) -> list[Table]:
        return [Table(self.columns, self.rows)] if self.rows else []


# Not for an agent: it sees every audience, and its shell can write files.
@command("Upkeep", 'sql "SELECT * FROM session_list"', arguments=("query",), only="cli")
def sql(
    context: Context, query: Annotated[str | None, "One query to run. Without it, a shell opens."] = None
) -> Rows:
    """Query memory.db read-only, with sqlite-vec loaded. Try the views session_list and packet_list."""
    with closing(open_read_only(context.store.path)) as connection:
        if query is None:
            from apsw.shell import Shell  # slow to import

            Shell(db=connection).cmdloop()
            return Rows([], [])
        try:
            cursor = connection.execute(query)
            if (first := next(cursor, None)) is None:
                return Rows([], [])
            return Rows([name for name, _type in cursor.get_description()], [first, *cursor])
        except apsw.ReadOnlyError:
            raise InputError("`engine sql` is read-only") from None
        except (apsw.SQLError, apsw.BindingsError) as error:
            raise InputError(str(error)) from None
