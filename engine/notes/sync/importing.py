"""Store new versions of files, and derive their facts and passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from msgspec import msgpack

from engine.access import EVERY_AGENT, OWNER, PROJECT, Sender, SessionKey, audience_of
from engine.index.draft import Draft, ScopeKey
from engine.index.passages import passages_in, replace_document
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.dating import moment_of_file
from engine.notes.format.excerpts import Reread, outline_of, reread
from engine.notes.format.host_formats import Snapshot, blank_copies, own_text, read_snapshot
from engine.notes.format.lesson_lines import read_json_lessons
from engine.notes.format.page import Outline, read_lines, served_lines
from engine.notes.format.pieces import Piece, context_of, read_pieces, split_piece
from engine.notes.sync.facts import Sighting, known_facts, reconcile
from engine.notes.sync.mirror import Version as Version
from engine.store.citations import CITATION, cited_message
from engine.store.database import Store
from engine.store.models import Document, Fact
from engine.text.off_record import is_off_the_record
from engine.text.redact import redact

_ARCHIVE_PRIOR = -0.2
_SNAPSHOT_PRIOR = -0.1
EVERY_LINE = 1 << 31
_TURN = re.compile(rf"\*\*(?P<speaker>User|Assistant):\*\* (?P<text>.*) \((?P<citation>{CITATION.pattern})\)")


def import_versions(workspace: Workspace, versions: Sequence[Version]) -> list[int]:
    """Needs `store.writing()`. Returns the ids of the facts that were added, moved or removed.

    The files are taken together, so that a line cut from one and pasted in another is one fact.
    """
    readings = [_Reading(workspace, version) for version in versions]
    before = [fact for reading in readings for fact in reading.former_facts]
    sightings = [sighting for reading in readings for sighting in reading.sightings.values()]
    fact_ids = reconcile(workspace, before, sightings)
    for reading in readings:
        replace_document(workspace.store, reading.document_id, reading.drafts(), reading.former_passages)
        if reading.version.content is None:
            Document.delete().where(Document.id == reading.document_id).execute()
    return fact_ids


def reindex(workspace: Workspace) -> int:
    """Derive every fact and passage again from the stored files, and tell how many files there were."""
    with workspace.store.writing():
        stamps = workspace.store.query("notes/document_stamps", workspace=workspace.name)
        for path, stamp, _ in stamps:
            import_versions(workspace, [Version(path, workspace.stored(path), stamp)])
    return len(stamps)


def stored_outline(workspace: Workspace, version: Version) -> Outline:
    """The outline of a file, if this version is what was last imported."""
    stored = workspace.store.query("notes/stored_outline", workspace=workspace.name, path=version.path)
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
        part = self._edited_part() or self._whole()
        self.document_id = document_id = save_document(store, workspace.name, version, self.scope)
        store.query("notes/save_outline", document_id=document_id, outline=msgpack.encode(part.outline))
        self.pieces, first, last = part.pieces, part.start + 1, part.old_end
        self.former_facts = known_facts(Fact.document_id == document_id, Fact.line.between(first, last))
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

    def _edited_part(self) -> Reread | None:
        path, new = self.version.path, self.version.content
        if not new or self.snapshot or path == layout.JSON_LESSONS or layout.is_dream(path):
            return None
        old = self.workspace.stored(path)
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
            lessons = read_json_lessons(lines)
            return [Piece(lesson.start, redact(str(lesson)), "Lessons", lesson.moment) for lesson in lessons]
        path, lines = self.version.path, own_text(lines)
        return read_pieces(path, lines) + list(_foreign_turns(self.workspace.store, path, lines))

    def _fact_drafts(self, sighting: Sighting) -> Iterator[Draft]:
        statement = sighting.entry.statement
        agent, audience = statement.readers
        readers = ScopeKey(agent, self.workspace.name, audience, "notes")
        # Others may read the fact, but its file's name and the headings above it are still the owner's.
        own_title = context_of(layout.MEMORY, [statement.title or ""])
        context = sighting.piece.context if audience == self.scope.audience or statement.circle else own_title
        of_fact: dict[str, Any] = {
            "at": sighting.stated_at,
            "valid_until": sighting.valid_until,
            "fact_id": sighting.fact_id,
        }
        for number, part in enumerate(split_piece(sighting.piece)):
            yield Draft(
                part.text, readers, "file", context=context, part=number, line=part.line + 1, **of_fact
            )

    def _turn_drafts(self, snapshot: Snapshot) -> Iterator[Draft]:
        is_recorded_in_part = self.workspace.store.query("chats/keeps_out_of", name=snapshot.session_id)
        if is_recorded_in_part or SessionKey.parse(snapshot.session_key).is_incognito:
            return
        path, user = self.version.path, "owner" if self.scope.audience == OWNER else "person"
        is_withheld = False
        for line, role, text in snapshot.turns:
            if is_withheld := is_off_the_record(text) if role == "user" else is_withheld:
                continue
            piece = Piece(line, text, context_of(path), moment_of_file(path))
            for number, draft in enumerate(
                note_drafts(self.workspace.store, piece, self.scope, _SNAPSHOT_PRIOR)
            ):
                origin = user if role == "user" else "assistant"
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
