from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.folders.attached import sync_folders, unfollowed_links
from engine.registry import command
from engine.report import Result
from engine.workspace.agents import set_workspace_of
from engine.workspace.sync import sync, unresolved_conflicts


@dataclass
class Imported(Result):
    added: int
    updated: int
    removed: int
    unchanged: int


@command("Markdown memory", "import-md")
def import_md(
    context: Context,
    *,
    allow_empty: Annotated[bool, "Accept that every memory file has been deleted."] = False,
) -> Imported:
    """Index MEMORY.md, LESSONS.md, SESSION-STATE.md, memory/ and attached folders, where changed."""
    notes = context.notes
    done = sync(notes, allow_empty=allow_empty)
    set_workspace_of(context.agent, notes)
    summary = (
        f"{notes.root}: {done.added} added, {done.updated} updated, "
        f"{done.removed} removed, {done.unchanged} unchanged"
    )
    details = [summary, *done.warnings, *unresolved_conflicts(notes), *unfollowed_links(notes)]
    for folder, read in sync_folders(context).items():
        details += [f"{folder.path}: {read.changed} changed", *(f"skipped: {why}" for why in read.skipped)]
    return Imported(
        done.added, done.updated, done.removed, done.unchanged, details=details, issues=done.skipped
    )
