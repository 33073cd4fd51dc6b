"""Folders of notes that are searched and never written."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.access import audience_name
from engine.commands.facts import ForEverywhere, ForProject, chosen_audience
from engine.commands.registry import command
from engine.common.counting import counted
from engine.common.report import Result, Table
from engine.context import Context
from engine.folders.attached import (
    HOST_SETTING,
    AttachedFolder,
    attach,
    described,
    detach,
    folders_of,
    sync_folders,
)
from engine.folders.indexing import sync_folder


@dataclass
class FolderAdded(Result):
    path: Path
    files: int
    skipped: list[str]


@command("Notes", "folder add ~/Obsidian", name="folder add", arguments=("directory",), only="cli")
def folder_add(
    context: Context,
    directory: Annotated[Path, "A vault, or any folder of Markdown and text files."],
    *,
    project: ForProject = False,
    everywhere: ForEverywhere = False,
) -> FolderAdded:
    """Make a folder searchable in the owner's chats. Nothing is ever written to it."""
    path = directory.expanduser().resolve()
    folder = attach(context, path, chosen_audience(context, project, everywhere))
    sync_folder(context, folder)
    found = described(context, folder)
    details = [f"Searching {counted(found.files, 'file')} in {path}, for {audience_name(folder.audience)}."]
    details += ["Skipped:", *(f"  {why}" for why in found.skipped)] if found.skipped else []
    return FolderAdded(path, found.files, found.skipped, details=details)


@dataclass
class Folders(Result):
    folders: list[AttachedFolder]

    def show(self) -> Iterable[str | Table]:
        if not self.folders:
            return ["No folders are attached. Add one with `engine folder add`."]
        origins = {"added": "folder add", "host": HOST_SETTING}
        rows = [
            [
                f"{each.path} {each.pattern}".strip(),
                each.files,
                audience_name(each.audience),
                origins[each.origin],
            ]
            for each in self.folders
        ]
        skipped = [
            "\n  ".join([f"Skipped in {each.path}:", *each.skipped]) for each in self.folders if each.skipped
        ]
        return [Table(["folder", "files", "for", "from"], rows), *skipped]


@command("Notes", "folder list", name="folder list")
def folder_list(context: Context) -> Folders:
    """Read what has changed in the attached folders, and list them with whatever was skipped."""
    sync_folders(context)
    return Folders([described(context, folder) for folder in folders_of(context)])


@dataclass
class FolderRemoved(Result):
    path: Path
    files: int


@command("Notes", "folder remove ~/Obsidian", name="folder remove", arguments=("directory",), only="cli")
def folder_remove(
    context: Context, directory: Annotated[Path, "A folder from `folder list`."]
) -> FolderRemoved:
    """Stop searching a folder, and drop the stored copies of its files. The folder itself is not touched."""
    path = directory.expanduser().resolve()
    files = detach(context, path)
    return FolderRemoved(path, files, details=[f"No longer searching {counted(files, 'file')} in {path}."])
