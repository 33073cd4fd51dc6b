from collections.abc import Iterable
from dataclasses import dataclass

from engine.context import Context
from engine.folders.attached import HOST_SETTING, AttachedFolder, described, folders_of, sync_folders
from engine.registry import command
from engine.report import Result, Table


@dataclass
class Folders(Result):
    folders: list[AttachedFolder]

    def show(self) -> Iterable[str | Table]:
        if not self.folders:
            return ["No folders are attached. Add one with `engine folder add`."]
        origins = {"added": "folder add", "host": HOST_SETTING}
        rows = [
            [f"{each.path} {each.pattern}".strip(), each.files, origins[each.origin]] for each in self.folders
        ]
        skipped = [
            "\n  ".join([f"Skipped in {each.path}:", *each.skipped]) for each in self.folders if each.skipped
        ]
        return [Table(["folder", "files", "from"], rows), *skipped]


@command("Markdown memory", "folder list", name="folder list")
def folder_list(context: Context) -> Folders:
    """Read what has changed in the attached folders, and list them with whatever was skipped."""
    sync_folders(context)
    return Folders([described(context, folder) for folder in folders_of(context)])
