from dataclasses import dataclass
from typing import Annotated

from engine.commands import Reason
from engine.context import Context
from engine.errors import InputError
from engine.registry import command
from engine.report import Result
from engine.workspace import editing
from engine.workspace.changes import Pages, change
from engine.workspace.facts import get_fact


@dataclass
class Pinned(Result):
    ref: str
    audit: str | None  # None if it was permanent already


@command("Markdown memory", "pin f3", arguments=("ref",))
def pin(context: Context, ref: Annotated[str, "A fact, such as f3."], *, reason: Reason = "") -> Pinned:
    """Make a fact permanent, so that it never expires. Its words stay as they are."""
    notes = context.notes

    def make_permanent(pages: Pages) -> str:
        fact = get_fact(notes, ref)
        if fact.archived:
            raise InputError(f"{fact.ref} is already history; remember it afresh")
        page, entry = editing.find_entry(pages, fact)
        if fact.priority != "P0":
            editing.retag(page, entry, "P0", context.store.today())
        return fact.ref

    changed = change(notes, context.cause("pin", reason), make_permanent)
    told = "is now permanent" if changed.audit else "was permanent already"
    return Pinned(changed.result, changed.audit, details=[f"{changed.result} {told}"])
