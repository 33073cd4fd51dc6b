"""Keep the facts table in step with the entries of the files, so that a fact keeps its ref when it moves."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple

from peewee import chunked

from engine.common.refs import RefKind, id_in
from engine.errors import NotFound
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.entries import Entry
from engine.notes.format.pieces import Piece
from engine.notes.format.statement import DEFAULT_IMPORTANCE, Statement
from engine.store.models import Fact
from engine.text.redact import redact

_BATCH = 5_000


class KnownFact(NamedTuple):
    id: int
    document_id: int | None
    fingerprint: str
    key: str | None
    first_seen_at: int


@dataclass
class Sighting:
    """An entry met in a file. `reconcile` fills in the rest."""

    document_id: int
    path: str
    piece: Piece
    entry: Entry
    fingerprint: str = field(init=False)
    known: KnownFact | None = None
    fact_id: int = 0
    stated_at: int | None = None
    valid_until: int | None = None

    def __post_init__(self) -> None:
        self.fingerprint = self.entry.statement.fingerprint()


def facts_in(document_id: int, first: int, last: int) -> list[KnownFact]:
    """Those of some lines of a document, counted from 1."""
    return _known((Fact.document_id == document_id) & Fact.line.between(first, last))


def reconcile(workspace: Workspace, before: Sequence[KnownFact], sightings: Sequence[Sighting]) -> list[int]:
    """Put `sightings` in place of the facts `before`. Returns the ids of those added, moved or removed."""
    if not before and not sightings:
        return []
    unclaimed = _claim(sightings, before, lambda fact: (fact.document_id, fact.fingerprint))
    stayed = {sighting.known.id for sighting in sightings if sighting.known}
    unclaimed = _claim(sightings, unclaimed, lambda fact: fact.fingerprint)
    unclaimed = _claim(sightings, unclaimed, _keyed_place)  # its words were edited by hand
    for batch in chunked([sighting for sighting in sightings if sighting.known is None], _BATCH):
        same_words = Fact.fingerprint.in_([sighting.fingerprint for sighting in batch])
        earlier = _known((Fact.workspace == workspace.name) & same_words)
        taken = {sighting.known.id for sighting in sightings if sighting.known} if earlier else set()
        deleted = [fact for fact in earlier if fact.document_id is None and fact.id not in taken]
        _claim(batch, deleted, lambda fact: fact.fingerprint)
    for sighting in sightings:
        _save(workspace, sighting)
    for fact in unclaimed:
        _bury(workspace, fact.id)
    if keys := {fact.key for fact in before} | {each.entry.statement.key for each in sightings} - {None}:
        workspace.store.query("notes/link_corrections", workspace=workspace.name, keys=list(keys))
    moved = [sighting.fact_id for sighting in sightings if sighting.fact_id not in stayed]
    return moved + [fact.id for fact in unclaimed]


def was_deleted(workspace: Workspace, statement: Statement) -> bool:
    """Whether these words were once a fact, and a person deleted the line or undid it."""
    with workspace.store.reading():
        same = Fact.select().filter(workspace=workspace.name, fingerprint=statement.fingerprint())
        places = [fact.document_id for fact in same]
    return bool(places) and not any(places)


def get_fact(workspace: Workspace, ref: str) -> Fact:
    with workspace.store.reading():
        fact: Fact | None = Fact.get_or_none(id=id_in(ref, RefKind.FACT), workspace=workspace.name)
    if fact is None:
        raise NotFound(f"there is no fact {ref[:40]}; `engine facts` lists them")
    if fact.document_id is None:
        raise NotFound(f"{fact.ref} was deleted from its file")
    return fact


def _known(condition: object) -> list[KnownFact]:
    columns = [getattr(Fact, name) for name in KnownFact._fields]
    rows: Any = Fact.select(*columns).where(condition).order_by(Fact.line).tuples()
    return [KnownFact(*row) for row in rows]


def _keyed_place(fact: KnownFact) -> Hashable:
    return (fact.document_id, fact.key) if fact.key else None


def _claim(
    sightings: Sequence[Sighting], candidates: Sequence[KnownFact], likeness: Callable[[KnownFact], Hashable]
) -> list[KnownFact]:
    """Give each sighting that has no row yet the first that is like it. Returns the rows left over."""
    waiting: dict[Hashable, list[KnownFact]] = defaultdict(list)
    for fact in reversed(candidates):
        waiting[likeness(fact)].append(fact)
    for sighting in sightings:
        if sighting.known is None:
            mark = likeness(
                KnownFact(0, sighting.document_id, sighting.fingerprint, sighting.entry.statement.key, 0)
            )
            if mark is not None and waiting[mark]:
                sighting.known = waiting[mark].pop()
    return [fact for group in waiting.values() for fact in reversed(group)]


def _save(workspace: Workspace, sighting: Sighting) -> None:
    store, entry, moment = workspace.store, sighting.entry, sighting.piece.moment
    statement = entry.statement
    first_seen_at = sighting.known.first_seen_at if sighting.known else store.now()
    if moment and moment.day == store.day_of(first_seen_at):
        # A line gives only the day, and a correction must not seem older than that morning's messages.
        sighting.stated_at = first_seen_at
    elif moment:
        sighting.stated_at = moment.milliseconds(store.zone)
    lapses_at = store.start_of(entry.last_day + timedelta(days=1)) if entry.last_day else None
    expires_at = _earliest(lapses_at, entry.archived_at)
    sighting.valid_until = _earliest(expires_at, entry.superseded_at)
    [(sighting.fact_id,)] = store.query(
        "notes/save_fact",
        id=sighting.known.id if sighting.known else None,
        workspace=workspace.name,
        fingerprint=sighting.fingerprint,
        document_id=sighting.document_id,
        line=entry.line + 1,
        archived=entry.is_history or layout.in_archive(sighting.path),
        generated=entry.is_generated,
        priority=statement.priority or "P0",
        category=statement.resolved_category(),
        topic=statement.topic or layout.topic_of(sighting.path),
        key=statement.key,
        agent=statement.agent,
        guild=statement.guild,
        scope=statement.scope,
        source=statement.source,
        importance=DEFAULT_IMPORTANCE if statement.importance is None else statement.importance,
        first_seen_at=first_seen_at,
        stated_at=sighting.stated_at,
        expires_at=expires_at,
        superseded_at=entry.superseded_at,
        title=statement.title and redact(statement.title),
        text=sighting.piece.text,
    )


def _bury(workspace: Workspace, fact_id: int) -> None:
    links = {"document_id": None, "superseded_by": None, "current_id": None}
    Fact.update(text="", title=None, removed_at=workspace.store.now(), **links).where(
        Fact.id == fact_id
    ).execute()


def _earliest(*times: int | None) -> int | None:
    return min((at for at in times if at is not None), default=None)
