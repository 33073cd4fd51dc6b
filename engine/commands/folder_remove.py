from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.folders.attached import detach
from engine.registry import command
from engine.report import Result
from engine.wording import counted


@dataclass
class FolderRemoved(Result):
    path: Path
    files: int


@command(
    "Markdown memory", "folder remove ~/Obsidian", name="folder remove", arguments=("directory",), only="cli"
)
def folder_remove(
    context: Context, directory: Annotated[Path, "A folder from `folder list`."]
) -> FolderRemoved:
    """Stop searching a folder, and drop the stored copies of its files. The folder itself is not touched."""
    path = directory.expanduser().resolve()
    files = detach(context, path)
    return FolderRemoved(path, files, details=[f"No longer searching {counted(files, 'file')} in {path}."])
