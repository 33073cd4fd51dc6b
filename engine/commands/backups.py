"""The database as a whole: copying it, putting it back, and querying it."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import apsw

from engine.commands.registry import DryRun, command
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError
from engine.setup.backup.bundle import write_bundle
from engine.setup.backup.restoring import Restored, restore_backup
from engine.store.backups import back_up, backup_path, newest_backup
from engine.store.connection import open_read_only


class Backup(Result):
    path: Path
    messages: int
    bytes: int


@command("backup", "backup --to ~/memory-copy.db", "backup --all --to ~/memory.zip")
def backup(
    context: Context,
    to: Annotated[Path | None, "A new file, or a folder. Default: backups/ in the home."] = None,
    *,
    all: Annotated[bool, "Make one bundle with the Markdown and settings too, for another machine."] = False,
) -> Backup:
    """Make a checked copy of memory.db. The gateway may go on writing meanwhile."""
    stamped = backup_path(context.settings.home, "manual").with_suffix(".zip" if all else ".db")
    target = (to or stamped).absolute()
    if target.is_dir():
        target /= stamped.name
    if all:
        contents, files = write_bundle(context.notes, context.agent, context.settings, target)
        details = [f"wrote {target}: {contents}, {files} Markdown files; keys and logins are left out"]
    else:
        contents = back_up(context.settings.database, target)
        details = [f"wrote {target}: {contents}"]
    return Backup(target, contents.messages, contents.bytes, details=details)


@command("restore", "restore ~/memory-copy.db", "restore ~/memory.zip", only="cli")
def restore(
    context: Context,
    backup: Annotated[Path | None, "A backup or a bundle. Default: the newest backup in the home."] = None,
    *,
    dry_run: DryRun = False,
) -> Restored:
    """Replace memory.db by a backup, and say what that takes out of memory. What it replaces is kept."""
    source = backup or newest_backup(context.settings.home)
    return restore_backup(context, source.absolute(), dry_run=dry_run)


class Rows(Result):
    columns: list[str]
    rows: list[tuple[object, ...]]

    def show(self) -> list[Table]:
        return [Table(self.columns, self.rows)]


# Not for an agent: it sees every audience, and its shell can write files.
@command('sql "SELECT * FROM session_list"', only="cli")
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
