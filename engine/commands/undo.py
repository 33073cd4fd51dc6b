from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.store.audit import digests_of
from engine.workspace.undo import undo as reverse_change


@dataclass
class Undone(Result):
    undone: str
    audit: str | None


@command("Markdown memory", "undo", "undo a9", arguments=("ref",))
def undo(
    context: Context, ref: Annotated[str | None, "A change from `history`. By default, the latest."] = None
) -> Undone:
    """Reverse one change to the Markdown. It is refused if the same lines have been edited since."""
    changed = reverse_change(context.notes, context.actor, ref)
    row = changed.result
    detail = f"Undid {row.ref} ({row.action}) in {', '.join(digests_of(row))}"
    return Undone(row.ref, changed.audit, details=[detail])
