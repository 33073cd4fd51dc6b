"""Store new versions of files, and derive their facts and passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.access import EVERY_AGENT, OWNER, PROJECT, Sender, SessionKey, audience_of
from engine.index.draft import Draft, ScopeKey
from engine.index.passages import passages_in, replace_document
from engine.notes.folder import UNSETTLED, Workspace, digest_of
from engine.notes.format import layout
from engine.notes.format.dating import moment_of_file
from engine.notes.format.excerpts import Reread, outline_of, reread
from engine.notes.format.host_formats import (
    Snapshot,
    blank_copies,
    first_side_only,
    read_snapshot,
    without_drawing,
)
from engine.notes.format.lesson_lines import read_json_lessons
from engine.notes.format.page import Outline, read_lines, served_lines
from engine.notes.format.pieces import Piece, context_of, read_pieces, split_piece
from engine.notes.sync.facts import Sighting, facts_in, reconcile
from engine.store.citations import CITATION, cited_message
from engine.store.database import Store
from engine.store.models import Document
from engine.text.redact import redact

_ARCHIVE_PRIOR = -0.2
_SNAPSHOT_PRIOR = -0.1
_HEAD_BYTES = 8_192  # enough to hold a snapshot's header
EVERY_LINE = 1 << 31
_TURN = re.compile(rf"\*\*(?P<speaker>User|Assistant):\*\* (?P<text>.*) \((?P<citation>{CITATION.pattern})\)")


@dataclass(frozen=True)
class Version:
    path: str
    content: bytes | None  # None if the file is gone
    stamp: str = UNSETTLED

    @cached_property
    def digest(self) -> str:
        return digest_of(self.content or b"")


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


def stored_digests(workspace: Workspace, paths: Sequence[str]) -> dict[str, str]:
    rows = Document.select(Document.path, Document.digest).where(Document.workspace == workspace.name)
    return {row.path: row.digest for row in rows.where(Document.path.in_(paths))}


def stored_outline(workspace: Workspace, version: Version) -> Outline | None:
    """The outline of a file, if this version is what was last imported."""
    stored = workspace.store.query("notes/stored_outline", workspace=workspace.name, path=version.path)
    for digest, outline in stored:
        if outline and version.content and digest == version.digest:
            return Outline.decode(outline)
    return None


class _Reading:
    """One file, stored and parsed: only around the edit, where that is enough."""

    def __init__(self, workspace: Workspace, version: Version) -> None:
        self.workspace = workspace
        self.version = version
        content = version.content or b""
        self.snapshot = (
            read_snapshot(served_lines(read_lines(content))) if self._is_snapshot(content) else None
        )
        self.scope = self._scope()
        part = self._edited_part() or self._whole()
        self.document_id = self._store(part.outline)
        self.pieces = part.pieces
        self.former_facts = facts_in(self.document_id, part.start + 1, part.old_end)
        self.former_passages = passages_in(workspace.store, self.document_id, part.start + 1, part.old_end)
        if part.shift:
            workspace.store.query(
                "notes/shift_lines", document_id=self.document_id, below=part.old_end, shift=part.shift
            )
        self.sightings = {
            piece.line: Sighting(self.document_id, version.path, piece, piece.entry)
            for piece in self.pieces
            if piece.entry
        }

    def drafts(self) -> Iterator[Draft]:
        if self.snapshot:
            yield from self._turn_drafts(self.snapshot)
        for piece in self.pieces:
            yield from (
                self._fact_drafts(self.sightings[piece.line]) if piece.entry else self._note_drafts(piece)
            )

    def _is_snapshot(self, content: bytes) -> bool:
        return self.version.path not in layout.ROOT_FILES and bool(
            read_snapshot(read_lines(content[:_HEAD_BYTES]))
        )

    def _edited_part(self) -> Reread | None:
        store, path, new = self.workspace.store, self.version.path, self.version.content
        if not new or self.snapshot or path == layout.JSON_LESSONS or layout.is_dream(path):
            return None
        old = self.workspace.stored(path)
        if not old or old == new or self._is_snapshot(old):  # the same content is being derived again
            return None
        [(_, stored)] = store.query("notes/stored_outline", workspace=self.workspace.name, path=path)
        outline = Outline.decode(stored) if stored else outline_of(path, read_lines(old))
        return reread(path, old, new, outline, self._pieces)

    def _whole(self) -> Reread:
        lines = [] if self.snapshot else read_lines(self.version.content or b"")
        pieces = self._pieces(lines)
        outline = outline_of(self.version.path, lines, (piece.entry for piece in pieces if piece.entry))
        return Reread(0, EVERY_LINE, 0, pieces, outline)

    def _scope(self) -> ScopeKey:
        if not self.snapshot:
            project = layout.project_of(self.version.path)
            return ScopeKey(
                EVERY_AGENT, self.workspace.name, PROJECT + project if project else OWNER, "notes"
            )
        key = SessionKey.parse(self.snapshot.session_key)
        return ScopeKey(key.agent, self.workspace.name, audience_of(key, Sender()), "chat")

    def _store(self, outline: Outline) -> int:
        [(document_id,)] = self.workspace.store.query(
            "notes/save_document",
            workspace=self.workspace.name,
            path=self.version.path,
            stamp=self.version.stamp,
            digest=self.version.digest,
            agent=self.scope.agent,
            audience=self.scope.audience,
            content=self.version.content or b"",
        )
        self.workspace.store.query("notes/save_outline", document_id=document_id, outline=outline.encode())
        return int(document_id)

    def _pieces(self, lines: list[str]) -> list[Piece]:
        if self.version.path == layout.JSON_LESSONS:
            lessons = read_json_lessons(lines)
            return [Piece(lesson.start, redact(str(lesson)), "Lessons", lesson.moment) for lesson in lessons]
        path, lines = self.version.path, without_drawing(first_side_only(lines))
        return read_pieces(path, lines) + list(_foreign_turns(self.workspace.store, path, lines))

    def _fact_drafts(self, sighting: Sighting) -> Iterator[Draft]:
        statement = sighting.entry.statement
        agent, audience = statement.readers
        readers = ScopeKey(agent, self.workspace.name, audience, "notes")
        # Others may read the fact, but its file's name and the headings above it are still the owner's.
        own_title = context_of(layout.MEMORY, [statement.title or ""])
        for number, part in enumerate(split_piece(sighting.piece)):
            yield Draft(
                part.text,
                readers,
                "file",
                at=sighting.stated_at,
                context=part.context if audience == self.scope.audience or statement.guild else own_title,
                valid_until=sighting.valid_until,
                part=number,
                fact_id=sighting.fact_id,
                line=part.line + 1,
            )

    def _note_drafts(self, piece: Piece) -> Iterator[Draft]:
        at = piece.moment.milliseconds(self.workspace.store.zone) if piece.moment else None
        prior = _ARCHIVE_PRIOR if layout.is_archived(self.version.path) else 0.0
        for part in split_piece(piece):
            yield Draft(
                part.text, self.scope, "file", at=at, context=part.context, prior=prior, line=part.line + 1
            )

    def _turn_drafts(self, snapshot: Snapshot) -> Iterator[Draft]:
        if SessionKey.parse(snapshot.session_key).is_incognito:
            return
        named = moment_of_file(self.version.path)
        at = snapshot.at or (named.milliseconds(self.workspace.store.zone) if named else None)
        user = "owner" if self.scope.audience == OWNER else "person"
        context = context_of(self.version.path)
        for turn in snapshot.turns:
            for number, part in enumerate(split_piece(Piece(turn.line, turn.text, context, None))):
                yield Draft(
                    part.text,
                    self.scope,
                    user if turn.role == "user" else "assistant",
                    at=at,
                    context=context,
                    prior=_SNAPSHOT_PRIOR,
                    part=number,
                    line=part.line + 1,
                )


def _foreign_turns(store: Store, path: str, lines: Sequence[str]) -> Iterator[Piece]:
    """A logged chat is a copy, and not indexed, unless this database lacks its messages."""
    turns = {number: turn for number, line in enumerate(lines) if (turn := _TURN.fullmatch(line))}
    outside_blocks = blank_copies(lines) if turns else []
    for number, turn in turns.items():
        if not outside_blocks[number] and cited_message(store, turn["citation"], turn["text"]) is None:
            text = redact(f"{turn['speaker']}: {turn['text']}")
            yield Piece(number, text, context_of(path), moment_of_file(path))
