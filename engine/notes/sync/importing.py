"""Stores new versions of files, and derives their passages and facts. A fact keeps its ref when it moves."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from msgspec import msgpack
from peewee import chunked

from engine.access import EVERY_AGENT, OWNER, PROJECT, Sender, SessionKey, audience_of
from engine.index.draft import Draft, ScopeKey
from engine.index.passages import passages_in, replace_document
from engine.notes.folder import Workspace, digest_of
from engine.notes.format import layout
from engine.notes.format.dating import moment_of_file, moment_of_item
from engine.notes.format.entries import Entry, read_json_lessons
from engine.notes.format.generated import Snapshot, blank_copies, own_text, read_snapshot
from engine.notes.format.page import Outline, read_lines, served_lines
from engine.notes.format.pieces import Piece, Reread, context_of, outline_of, read_pieces, reread, split_piece
from engine.notes.format.statement import DEFAULT_IMPORTANCE
from engine.store.citations import CITATION, cited_message
from engine.store.database import Store
from engine.store.models import Document, Fact
from engine.text.off_record import is_off_the_record
from engine.text.redact import redact

_BATCH = 5_000
_ARCHIVE_PRIOR = -0.2
_SNAPSHOT_PRIOR = -0.1
EVERY_LINE = 1 << 31
_TURN = re.compile(rf"\*\*(?P<speaker>User|Assistant):\*\* (?P<text>.*) \((?P<citation>{CITATION.pattern})\)")


@dataclass
class Version:
    path: str
    content: bytes | None  # None if the file is gone
    stamp: str = ""

    def __post_init__(self) -> None:
        self.digest = digest_of(self.content)


@dataclass
class Sighting:
    """An entry met in a file. `_reconcile` fills in the rest."""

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


def _known_facts(*conditions: object) -> list[Fact]:
    """Loads only what tells one fact from another."""
    columns = Fact.id, Fact.document_id, Fact.fingerprint, Fact.key, Fact.first_seen_at, Fact.category
    return list(Fact.select(*columns).where(*conditions).order_by(Fact.line).namedtuples())


def _reconcile(workspace: Workspace, before: list[Fact], sightings: Sequence[Sighting]) -> list[int]:
    """Put `sightings` in place of the facts `before`. Returns the ids of those added, moved or removed."""
    if not before and not sightings:
        return []
    unclaimed = _claim(sightings, before, lambda fact: (fact.document_id, fact.fingerprint))
    stayed = {sighting.known.id for sighting in sightings if sighting.known}
    unclaimed = _claim(sightings, unclaimed, lambda fact: fact.fingerprint)
    unclaimed = _claim(sightings, unclaimed, lambda it: it.key and (it.document_id, it.key))  # reworded
    for batch in chunked([sighting for sighting in sightings if sighting.known is None], _BATCH):
        same_words = Fact.fingerprint.in_([sighting.fingerprint for sighting in batch])
        earlier = _known_facts(Fact.workspace == workspace.name, same_words)
        taken = {sighting.known.id for sighting in sightings if sighting.known} if earlier else set()
        deleted = [fact for fact in earlier if fact.document_id is None and fact.id not in taken]
        _claim(batch, deleted, lambda fact: fact.fingerprint)
    for sighting in sightings:
        _save(workspace, sighting)
    gone = {"document_id": None, "superseded_by": None, "current_id": None, "text": "", "title": None}
    for fact in unclaimed:
        Fact.update(removed_at=workspace.store.now(), **gone).where(Fact.id == fact.id).execute()
    if keys := ({fact.key for fact in before} | {each.key for each in sightings}) - {None}:
        workspace.query("notes/link_corrections", keys=list(keys))
    moved = [sighting.fact_id for sighting in sightings if sighting.fact_id not in stayed]
    return moved + [fact.id for fact in unclaimed]


def _claim(sightings: Sequence[Sighting], facts: list[Fact], likeness: Callable[..., Hashable]) -> list[Fact]:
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


def import_versions(workspace: Workspace, versions: Sequence[Version]) -> list[int]:
    """Needs `store.writing()`. Returns the ids of the facts that were added, moved or removed.

    The files are taken together, so that a line cut from one and pasted in another is one fact.
    """
    readings = [_Reading(workspace, version) for version in versions]
    before = [fact for reading in readings for fact in reading.former_facts]
    sightings = [sighting for reading in readings for sighting in reading.sightings.values()]
    fact_ids = _reconcile(workspace, before, sightings)
    for reading in readings:
        replace_document(workspace.store, reading.document_id, reading.drafts(), reading.former_passages)
        if reading.version.content is None:
            Document.delete().where(Document.id == reading.document_id).execute()
    return fact_ids


def reindex(workspace: Workspace) -> int:
    """Derive every fact and passage again from the stored files, and tell how many files there were."""
    with workspace.store.writing():
        stamps = workspace.query("notes/document_stamps")
        for path, stamp, _ in stamps:
            import_versions(workspace, [Version(path, workspace.stored(path), stamp)])
    return len(stamps)


def stored_outline(workspace: Workspace, version: Version) -> Outline:
    """The outline of a file, if this version is what was last imported."""
    stored = workspace.query("notes/stored_outline", path=version.path)
    return next((msgpack.decode(outline) for digest, outline in stored if digest == version.digest), {})


def save_document(store: Store, name: str, version: Version, scope: ScopeKey) -> int:
    """One that is gone is stored as empty, until its passages have been removed."""
    columns = vars(version) | {"content": version.content or b"", "digest": version.digest or ""}
    readers = {"agent": scope.agent, "audience": scope.audience}
    return int(store.query("notes/save_document", workspace=name, **columns, **readers)[0][0])


def note_drafts(store: Store, piece: Piece, scope: ScopeKey, prior: float = 0) -> Iterator[Draft]:
    at = piece.moment.milliseconds(store.zone) if piece.moment else None
    for part in split_piece(piece):
        yield Draft(part.text, scope, "file", at=at, context=part.context, prior=prior, line=part.line + 1)


class _Reading:
    """One file, stored and parsed: only around the edit, where that is enough."""

    def __init__(self, workspace: Workspace, version: Version) -> None:
        self.workspace, self.version, store = workspace, version, workspace.store
        self.snapshot = _snapshot_in(version)
        self.scope = self._scope()
        old = workspace.stored(version.path)
        part = self._edited_part(old) or self._whole()
        self.document_id = document_id = save_document(store, workspace.name, version, self.scope)
        store.query("notes/save_outline", document_id=document_id, outline=msgpack.encode(part.outline))
        self.pieces, first, last = part.pieces, part.start + 1, part.old_end
        lines = (Fact.document_id == document_id) & Fact.line.between(first, last)
        self.former_facts = _known_facts(lines) if old else []
        self.former_passages = passages_in(store, document_id, first, last)
        if part.shift:
            store.query("notes/shift_lines", document_id=document_id, below=last, shift=part.shift)
        self.sightings = {
            piece.line: Sighting(document_id, version.path, piece, piece.entry)
            for piece in self.pieces
            if piece.entry
        }

    def drafts(self) -> Iterator[Draft]:
        if self.snapshot:
            yield from self._turn_drafts(self.snapshot)
        prior = _ARCHIVE_PRIOR if layout.is_archived(self.version.path) else 0.0
        for piece in self.pieces:
            if piece.entry:
                yield from self._fact_drafts(self.sightings[piece.line])
            else:
                yield from note_drafts(self.workspace.store, piece, self.scope, prior)

    def _edited_part(self, old: bytes) -> Reread | None:
        path, new = self.version.path, self.version.content
        if not new or self.snapshot or path == layout.JSON_LESSONS or layout.is_dream(path):
            return None
        outline = old != new and stored_outline(self.workspace, Version(path, old))  # a snapshot has none
        return reread(path, old, new, outline, self._pieces) if outline else None

    def _whole(self) -> Reread:
        lines = [] if self.snapshot else read_lines(self.version.content or b"")
        pieces = self._pieces(lines)
        outline = outline_of(self.version.path, lines, (piece.entry for piece in pieces if piece.entry))
        return Reread(0, EVERY_LINE, 0, pieces, outline)

    def _scope(self) -> ScopeKey:
        if not self.snapshot:
            project = layout.project_of(self.version.path)
            audience = PROJECT + project if project else OWNER
            return ScopeKey(EVERY_AGENT, self.workspace.name, audience, "notes")
        key = SessionKey.parse(self.snapshot.session_key)
        return ScopeKey(key.agent, self.workspace.name, audience_of(key, Sender()), "chat")

    def _pieces(self, lines: list[str]) -> list[Piece]:
        if self.version.path == layout.JSON_LESSONS:
            dated = ((each, moment_of_item(f"- {each}", None)) for each in read_json_lessons(lines))
            return [Piece(each.start, redact(str(each)), "Lessons", moment) for each, moment in dated]
        path, lines = self.version.path, own_text(lines)
        return read_pieces(path, lines) + list(_foreign_turns(self.workspace.store, path, lines))

    def _fact_drafts(self, sighting: Sighting) -> Iterator[Draft]:
        statement = sighting.entry.statement
        agent, audience = statement.readers
        readers = ScopeKey(agent, self.workspace.name, audience, "notes")
        # Others may read the fact, but its file's name and the headings above it are still the owner's.
        own_title = context_of(layout.MEMORY, [statement.title or ""])
        context = sighting.piece.context if audience == self.scope.audience or statement.circle else own_title
        fact = Draft("", readers, "file", sighting.stated_at, context, valid_until=sighting.valid_until)
        for number, part in enumerate(split_piece(sighting.piece)):
            yield replace(fact, text=part.text, part=number, line=part.line + 1, fact_id=sighting.fact_id)

    def _turn_drafts(self, snapshot: Snapshot) -> Iterator[Draft]:
        store = self.workspace.store
        is_recorded_in_part = store.query("chats/keeps_out_of", name=snapshot.session_id)
        if is_recorded_in_part or SessionKey.parse(snapshot.session_key).is_incognito:
            return
        path, user = self.version.path, "owner" if self.scope.audience == OWNER else "person"
        is_withheld = False
        for line, role, text in snapshot.turns:
            if is_withheld := is_off_the_record(text) if role == "user" else is_withheld:
                continue
            piece = Piece(line, text, context_of(path), moment_of_file(path))
            origin = user if role == "user" else "assistant"
            for number, draft in enumerate(note_drafts(store, piece, self.scope, _SNAPSHOT_PRIOR)):
                yield replace(draft, origin=origin, at=snapshot.at or draft.at, part=number)


def _snapshot_in(version: Version) -> Snapshot | None:
    lines = [] if version.path in layout.ROOT_FILES else read_lines(version.content or b"")
    return read_snapshot(lines) and read_snapshot(served_lines(lines))


def _foreign_turns(store: Store, path: str, lines: Sequence[str]) -> Iterator[Piece]:
    """A logged chat is a copy, and not indexed, unless this database lacks its messages."""
    turns = {number: turn for number, line in enumerate(lines) if (turn := _TURN.fullmatch(line))}
    outside_blocks = blank_copies(lines) if turns else []
    for number, turn in turns.items():
        if not outside_blocks[number] and cited_message(store, turn["citation"], turn["text"]) is None:
            text = served_lines([f"{turn['speaker']}: {turn['text']}"])[0]
            yield Piece(number, text, context_of(path), moment_of_file(path))
