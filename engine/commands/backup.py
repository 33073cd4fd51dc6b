from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.host.backup import back_up, backup_path
from engine.host.bundle import write_bundle
from engine.registry import command
from engine.report import Result


@dataclass
class Backup(Result):
    path: Path
    messages: int
    bytes: int


@command("Set-up", "backup", "backup --to ~/memory-copy.db", "backup --all --to ~/memory.zip")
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
