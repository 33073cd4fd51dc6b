from dataclasses import dataclass
from typing import Annotated

from engine.commands import Reason
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.workspace.promote import promote as copy_to_file


@dataclass
class Promoted(Result):
    path: str
    audit: str | None


@command("Markdown memory", "promote f3 --to SOUL.md", "promote ERR-20260304-001", arguments=("ref",))
def promote(
    context: Context,
    ref: Annotated[str, "A fact (f3), a place in a document (d5:12) or a Codex record's id."],
    *,
    to: Annotated[str | None, "A file in the workspace. A record's default is its Promote-To."] = None,
    reason: Reason = "",
) -> Promoted:
    """Copy a memory to the end of another file, such as SOUL.md, AGENTS.md or a topic."""
    changed = copy_to_file(context.notes, context.cause("promote", reason), ref, to)
    detail = (
        f"Promoted {ref} to {changed.result}" if changed.audit else f"{ref} is already in {changed.result}"
    )
    promoted = Promoted(changed.result, changed.audit, details=[detail])
    if changed.result == "TOOLS.md":
        promoted.details.append("OpenClaw no longer shows TOOLS.md to the model; a rule belongs in AGENTS.md")
    return promoted
