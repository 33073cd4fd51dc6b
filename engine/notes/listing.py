"""Facts as people look them up: now, at some date, or one fact through all its values."""

from dataclasses import asdict, dataclass
from datetime import date, time

from engine.notes.folder import Workspace
from engine.notes.format.dating import Moment, stamp
from engine.notes.sync.facts import get_fact
from engine.store.citations import CITATION, cited_message


@dataclass(frozen=True)
class FactFilter:
    """None lets every value pass."""

    id: int | None = None
    key: str | None = None
    priority: str | None = None
    category: str | None = None
    topic: str | None = None
    guild: str | None = None
    tier: str | None = None
    include_history: bool = False


@dataclass
class ListedFact:
    ref: str
    text: str
    title: str | None
    priority: str
    category: str
    topic: str
    key: str | None
    tier: str
    status: str  # current, expired or superseded
    agent: str | None
    guild: str | None
    scope: str | None
    source: str | None  # None also where the message it cites is not in this database
    path: str
    line: int
    superseded_by: str | None
    uses: int  # how often a search returned it
    stated: date | None
    valid_until: str | None


def list_facts(workspace: Workspace, wanted: FactFilter, as_of: date | None = None) -> list[ListedFact]:
    """`as_of` means the end of that day."""
    store = workspace.store
    now = store.now()
    at = Moment(as_of, time.max).milliseconds(store.zone) if as_of else now
    facts = []
    for *columns, stated_at, until in store.query(
        "notes/list_facts", workspace=workspace.name, at=at, now=now, **asdict(wanted)
    ):
        stated = None if stated_at is None else store.day_of(stated_at)
        columns += [stated, None if until is None else stamp(until)]
        fact = ListedFact(*columns)
        if fact.source and CITATION.fullmatch(fact.source):
            message_id = cited_message(store, fact.source, fact.text)
            fact.source = f"m{message_id}" if message_id else None
        facts.append(fact)
    return facts


def history_of(workspace: Workspace, ref: str) -> list[ListedFact]:
    """Every value that a fact has had, oldest first."""
    fact = get_fact(workspace, ref)
    if not fact.key:
        return list_facts(workspace, FactFilter(id=fact.id, include_history=True))
    same_key = list_facts(workspace, FactFilter(key=fact.key, include_history=True))
    return [each for each in same_key if each.guild == fact.guild]


def update_tiers(workspace: Workspace) -> int:
    """Age every fact. Returns how many changed their tier or decay."""
    with workspace.store.writing():
        return len(workspace.store.query("notes/update_tiers", now=workspace.store.now(), refs=None))
