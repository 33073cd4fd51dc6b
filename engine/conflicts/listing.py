"""The open conflicts, as the owner is shown them."""

from dataclasses import dataclass

from engine.workspace.folder import Workspace
from engine.workspace.listing import FactFilter, ListedFact, list_facts


@dataclass(frozen=True)
class OpenConflict:
    id: int
    ref: str
    reason: str
    earlier: ListedFact
    later: ListedFact


def open_conflicts(workspace: Workspace, of_fact: int | None = None) -> list[OpenConflict]:
    store = workspace.store
    with store.reading():
        rows = store.query("conflicts/open", workspace=workspace.name, now=store.now())
        rows = [row for row in rows if of_fact is None or of_fact in row[1:3]]
        wanted = [FactFilter(id=id) for row in rows for id in row[1:3]] if of_fact else [FactFilter()]
        facts = {fact.ref: fact for each in wanted for fact in list_facts(workspace, each)}
    return [
        OpenConflict(conflict_id, f"c{conflict_id}", reason, facts[f"f{earlier}"], facts[f"f{later}"])
        for conflict_id, earlier, later, reason in rows
        if {f"f{earlier}", f"f{later}"} <= facts.keys()  # not those that are private to another agent
    ]
