from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.folders.attached import attach, described
from engine.folders.indexing import sync_folder
from engine.registry import command
from engine.report import Result
from engine.wording import counted


@dataclass
class FolderAdded(Result):
    path: Path
    files: int
    skipped: list[str]


@command("Markdown memory", "folder add ~/Obsidian", name="folder add", arguments=("directory",), only="cli")
def folder_add(
    context: Context, directory: Annotated[Path, "A vault, or any folder of Markdown and text files."]
) -> FolderAdded:
    """Make a folder searchable in the owner's chats. Nothing is ever written to it."""
    path = directory.expanduser().resolve()
    folder = attach(context, path)
    sync_folder(context, folder)
    found = described(context, folder)
    details = [f"Searching {counted(found.files, 'file')} in {path}."]
    details += ["Skipped:", *(f"  {why}" for why in found.skipped)] if found.skipped else []
    return FolderAdded(path, found.files, found.skipped, details=details)
