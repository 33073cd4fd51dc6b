from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.context import Context
from engine.history.importing import HistoryImported, import_history
from engine.registry import command


@command(
    "Sessions",
    "import ~/Downloads/chatgpt-export.zip --dry-run",
    "import ~/.claude/projects",
    name="import",
    arguments=("path",),
    only="cli",
)
def import_(
    context: Context,
    path: Annotated[Path, "An export, a folder of sessions or a database, zipped or not."],
    *,
    dry_run: DryRun = False,
) -> HistoryImported:
    """Bring in past chats from ChatGPT, Claude.ai, Claude Code, Codex or lossless-claw."""
    result = import_history(context, path.expanduser().resolve(), dry_run=dry_run)
    result.details += [f"{source}: {count:,} conversations" for source, count in result.conversations.items()]
    result.details += [f"left out, {reason}: {count:,}" for reason, count in result.left_out.items()]
    done = "Would record" if dry_run else "Recorded"
    result.details.append(
        f"{done} {result.recorded:,} new messages; {result.duplicates:,} were there already."
    )
    if result.ref:
        result.details.append(f"This is import {result.ref}. `engine forget {result.ref}` erases all of it.")
    return result
