"""Bringing in what other programs, or another home, remember."""

from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.commands.registry import command
from engine.common.report import counted
from engine.context import Context
from engine.imports.importing import HistoryImported, import_history
from engine.setup.backup.bundle import is_bundle
from engine.setup.backup.merge import Merged, merge_bundle


@command(
    "Chats",
    "import ~/Downloads/chatgpt-export.zip --dry-run",
    "import ~/.claude/projects",
    "import ~/laptop.zip",
    name="import",
    arguments=("path",),
    only="cli",
)
def import_(
    context: Context,
    path: Annotated[Path, "An export, a folder of sessions, a database, or what `backup --all` wrote."],
    *,
    dry_run: DryRun = False,
) -> HistoryImported | Merged:
    """Bring in chats from ChatGPT, Claude.ai, Claude Code, Codex or lossless-claw, or merge another home."""
    source = path.expanduser().resolve()
    if is_bundle(source):
        return merge_bundle(context, source, dry_run=dry_run)
    result = import_history(context, source, dry_run=dry_run)
    result.details += [
        f"{source}: {counted(n, 'conversation')}" for source, n in result.conversations.items()
    ]
    result.details += [f"Left out {counted(n, 'conversation')}: {why}" for why, n in result.left_out.items()]
    result.details += [
        f"Left out {counted(n, 'message')} of the unknown role {role!r}"
        for role, n in result.unknown_roles.items()
    ]
    known = f"; {result.duplicates:,} there already" if result.duplicates else ""
    done = "Would record" if dry_run else "Recorded"
    result.details.append(f"{done} {counted(result.recorded, 'new message')}{known}.")
    if result.ref:
        result.details.append(f"This is import {result.ref}. `engine forget {result.ref}` erases all of it.")
    return result
