"""Review, second half: facts that repeat each other, disagree, or are about to expire. No file is changed."""

from dataclasses import dataclass
from datetime import date, timedelta

from engine.learn.conflicts.finding import current_facts, refresh_conflicts
from engine.notes.folder import Workspace
from engine.store.models import Fact

EXPIRY_NOTICE = timedelta(days=7)


@dataclass
class Findings:
    duplicates: list[tuple[Fact, Fact]]
    conflicts: list[tuple[Fact, Fact]]
    expiring: list[tuple[Fact, date]]  # with the last day on which it holds


def examine_facts(workspace: Workspace) -> Findings:
    store = workspace.store
    duplicates = refresh_conflicts(workspace).duplicates
    with store.reading():
        facts = {fact.id: fact for fact in current_facts(workspace)}
        rows = store.query("conflicts/open", workspace=workspace.name, now=store.now())
    last_days = [(fact, store.day_of(fact.expires_at - 1)) for fact in facts.values() if fact.expires_at]
    return Findings(
        duplicates,
        [(facts[earlier], facts[later]) for _, earlier, later, _ in rows],
        [(fact, day) for fact, day in last_days if day - store.today() < EXPIRY_NOTICE],
    )
