"""Keep the facts table in step with the entries of the files, so that a fact keeps its ref when it moves."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from peewee import chunked

from engine.common.refs import RefKind, id_in
from engine.errors import NotFound
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.entries import Entry
from engine.notes.format.page import served_lines
from engine.notes.format.pieces import Piece
from engine.notes.format.statement import DEFAULT_IMPORTANCE
from engine.store.models import Fact

_BATCH = 5_000


@dataclass
class Sighting:
    """An entry met in a file. `reconcile` fills in the rest."""

    document_id: int
    path: str
    piece: Piece
    entry: Entry
    known: Fact | None = None
    fact_id: int = 0
    stated_at: int | None = None
    valid_until: int | None = None

    def __post_init__(self) -> None:
        self.fingerprint, self.key = self.entry.statement.fingerprint(), self.entry.statement.key


def known_facts(*conditions: object) -> list[Fact]:
    """Loads only what tells one fact from another."""
    columns = Fact.id, Fact.document_id, Fact.fingerprint, Fact.key, Fact.first_seen_at, Fact.category
    return list(Fact.select(*columns).where(*conditions).order_by(Fact.line).namedtuples())


def reconcile(workspace: Workspace, before: Sequence[Fact], sightings: Sequence[Sighting]) -> list[int]:
    """Put `sightings` in place of the facts `before`. Returns the ids of those added, moved or removed."""
    if not before and not sightings:
        return []
    unclaimed = _claim(sightings, before, lambda fact: (fact.document_id, fact.fingerprint))
    stayed = {sighting.known.id for sighting in sightings if sighting.known}
    unclaimed = _claim(sightings, unclaimed, lambda fact: fact.fingerprint)
    unclaimed = _claim(
        sightings, unclaimed, lambda fact: fact.key and (fact.document_id, fact.key)
    )  # reworded
    for batch in chunked([sighting for sighting in sightings if sighting.known is None], _BATCH):
        same_words = Fact.fingerprint.in_([sighting.fingerprint for sighting in batch])
        earlier = known_facts(Fact.workspace == workspace.name, same_words)
        taken = {sighting.known.id for sighting in sightings if sighting.known} if earlier else set()
        deleted = [fact for fact in earlier if fact.document_id is None and fact.id not in taken]
        _claim(batch, deleted, lambda fact: fact.fingerprint)
    for sighting in sightings:
        _save(workspace, sighting)
    gone = {"document_id": None, "superseded_by": None, "current_id": None, "text": "", "title": None}
    for fact in unclaimed:
        Fact.update(removed_at=workspace.store.now(), **gone).where(Fact.id == fact.id).execute()
    if keys := ({fact.key for fact in before} | {each.key for each in sightings}) - {None}:
        workspace.store.query("notes/link_corrections", workspace=workspace.name, keys=list(keys))
    moved = [sighting.fact_id for sighting in sightings if sighting.fact_id not in stayed]
    return moved + [fact.id for fact in unclaimed]


def get_fact(workspace: Workspace, ref: str) -> Fact:
    with workspace.store.reading():
        fact: Fact | None = Fact.get_or_none(id=id_in(ref, RefKind.FACT), workspace=workspace.name)
    if fact is None:
        raise NotFound(f"there is no fact {ref[:40]}; `engine facts` lists them")
    if fact.document_id is None:
        raise NotFound(f"{fact.ref} was deleted from its file")
    return fact


def _claim(
    sightings: Sequence[Sighting], facts: Sequence[Fact], likeness: Callable[[Fact | Sighting], Hashable]
) -> list[Fact]:
    """Gives each sighting that has no row yet the first that is like it. Returns the rows left over."""
    waiting: dict[Hashable, list[Fact]] = defaultdict(list)
    for fact in reversed(facts):
        waiting[likeness(fact)].append(fact)
    for sighting in sightings:
        if sighting.known is None and (mark := likeness(sighting)) and waiting[mark]:
            sighting.known = waiting[mark].pop()
    return [fact for group in waiting.values() for fact in reversed(group)]


def _save(workspace: Workspace, sighting: Sighting) -> None:
    store, entry, moment = workspace.store, sighting.entry, sighting.piece.moment
    statement = entry.statement
    known = sighting.known if sighting.known and sighting.known.fingerprint == sighting.fingerprint else None
    first_seen_at = sighting.known.first_seen_at if sighting.known else store.now()
    if moment and moment.day == store.day_of(first_seen_at):
        # A line gives only the day, and a correction must not seem older than that morning's messages.
        sighting.stated_at = first_seen_at
    elif moment:
        sighting.stated_at = moment.milliseconds(store.zone)
    lapses_at = store.start_of(entry.last_day + timedelta(days=1)) if entry.last_day else None
    expires_at = _earliest(lapses_at, entry.archived_at)
    sighting.valid_until = _earliest(expires_at, entry.superseded_at)
    row = vars(statement) | {
        "id": sighting.known.id if sighting.known else None,
        "workspace": workspace.name,
        "fingerprint": sighting.fingerprint,
        "document_id": sighting.document_id,
        "line": entry.line + 1,
        "archived": entry.is_history or layout.in_archive(sighting.path),
        "generated": entry.is_generated,
        "category": statement.category or (known and known.category) or statement.resolved_category(),
        "topic": statement.topic or layout.topic_of(sighting.path),
        "importance": DEFAULT_IMPORTANCE if statement.importance is None else statement.importance,
        "priority": statement.priority or "P0",
        "title": statement.title and served_lines([statement.title])[0],
        "text": sighting.piece.text,
    }
    times = {"first_seen_at": first_seen_at, "stated_at": sighting.stated_at, "expires_at": expires_at}
    [(sighting.fact_id,)] = store.query("notes/save_fact", **row, **times, superseded_at=entry.superseded_at)


def _earliest(*times: int | None) -> int | None:
    return min((at for at in times if at is not None), default=None)
