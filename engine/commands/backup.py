from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.host.backup import back_up, backup_path
from engine.registry import command
from engine.report import Result


@dataclass
class Backup(Result):
    path: Path
    messages: int
    bytes: int


@command("Set-up", "backup", "backup --to ~/memory-copy.db")
def backup(
    context: Context,
    to: Annotated[Path | None, "A new file, or a folder. Default: backups/ in the home."] = None,
) -> Backup:
    """Make a checked copy of memory.db. The gateway may go on writing meanwhile."""
    stamped = backup_path(context.settings.home, "manual")
    target = Path(to or stamped).absolute()
    if target.is_dir():
        target /= stamped.name
    contents = back_up(context.settings.database, target)
    return Backup(target, contents.messages, contents.bytes, details=[f"wrote {target}: {contents}"])
