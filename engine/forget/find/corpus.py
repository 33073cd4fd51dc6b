"""All that one agent's forget may touch, read once. The index would not do: it leaves out repeats."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from engine.access import EVERY_AGENT, OWNER, SessionKey, Viewer
from engine.chats.message import calls_in
from engine.errors import EngineError
from engine.forget.find.items import Author, Item, MessageItem, NoteFile, NoteItem, StoredTurn
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.blocks import BULLET, FENCE, HEADING, Block, BlockKind, read_blocks
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import blank_copies, read_snapshot
from engine.notes.format.page import Page, is_valid_text
from engine.notes.format.statement import SECTION_FIELD, TAG
from engine.store.audit import digests_of
from engine.store.citations import CITATION, cited_message
from engine.store.database import Store
from engine.store.models import Agent, Audit, Document, Fact, Message, Session
from engine.text.terms import terms
from engine.text.unicode import storable

_AUTHORS = {"owner": Author.OWNER, "person": Author.GUEST, "assistant": Author.ASSISTANT}
_LESSON_TAGS = r"(?:\[[^\[\]]*+\]){3} "
_SPEAKER = r"\*\*(?:User|Assistant):\*\* |user: |assistant: "
_PREFIX = rf"{TAG.pattern}|{_LESSON_TAGS}|{_SPEAKER}|\[[ xX]\] "
_OPENING = re.compile(f"{HEADING.pattern}|(?:> ?)*+(?:{BULLET.pattern})?(?:{_PREFIX})?")
_COMMENT_MARKUP = re.compile(r"<!-- (?:moon |MOON_|openclaw[:-])[^>]*+>|<!--|-->")
_CITED = re.compile(rf"\((?P<citation>{CITATION.pattern})\)\s*$")
_SOFT_WRAP = re.compile(r"(?<=[\w,])\n(?=[ \t]*+(\w))")
_AT_THE_TOP = re.compile(r"[^/]*\.md")
_EDITORS = re.compile(r"[^.].*\.md(?:~|\.(?:bak|backup|old|orig)\b.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Corpus:
    """Read it in one transaction, from a workspace that has just been imported."""

    workspace: Workspace
    viewer: Viewer
    previewed_to: int | None  # the last message's id when the preview that is being confirmed was made
    agents: list[str]  # all who read this workspace, and so may have repeated it
    chats: dict[tuple[str, str], list[StoredTurn]]  # by agent and session name
    files: dict[str, NoteFile]
    unreadable: list[str]
    last_message_id: int
    revision: str  # of the stored files and the audit trail
    _uses: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, workspace: Workspace, viewer: Viewer, previewed_to: int | None = None) -> "Corpus":
        store = workspace.store
        agents = sorted({viewer.agent, *Agent.select(Agent.name).filter(workspace=workspace.name).scalars()})
        sessions = Session.select().where(Session.agent.in_(agents)).order_by(Session.id)
        chats = {(each.agent, each.name): _read_turns(store, each, viewer) for each in sessions}
        files, unreadable = _read_files(workspace, viewer)
        [state] = workspace.query("forget/state")
        return cls(workspace, viewer, previewed_to, agents, chats, files, unreadable, *state)

    def reaches(self, audience: str) -> bool:
        """Tell whether the caller may erase from an audience. A coding client keeps to its project."""
        return self.viewer.may_change(self.agent, audience)

    def changes_since(self) -> tuple[bool, list[MessageItem]]:
        """Tell whether the Markdown has changed or another forget has run, and list what was recorded."""
        [(_, revision)] = self.workspace.query("forget/state")
        later = Message.select(Message.session_id).where(Message.id > self.last_message_id)
        sessions = Session.select().where(Session.agent.in_(self.agents), Session.id.in_(later))
        chats = (_read_turns(self.store, each, self.viewer, self.last_message_id) for each in sessions)
        recorded = [message for turns in chats for turn in turns for message in turn.messages]
        return revision != self.revision, recorded

    @property
    def agent(self) -> str:
        return self.viewer.agent

    @property
    def store(self) -> Store:
        return self.workspace.store

    @cached_property
    def turns(self) -> list[StoredTurn]:
        return [turn for turns in self.chats.values() for turn in turns]

    @cached_property
    def turn_of(self) -> dict[MessageItem, StoredTurn]:
        return {message: turn for turn in self.turns for message in turn.messages}

    @cached_property
    def messages(self) -> dict[int, MessageItem]:
        return {message.id: message for message in self.turn_of}

    @cached_property
    def items(self) -> list[Item]:
        return [*(item for file in self.files.values() for item in file.items), *self.turn_of]

    @cached_property
    def facts(self) -> dict[int, NoteItem]:
        """The item that opens each fact, by the fact's id."""
        notes = (item for file in self.files.values() for item in file.items)
        return {item.fact.id: item for item in notes if item.fact and item.ref == item.fact.ref}

    @cached_property
    def around_previews(self) -> set[Item]:
        """What was said around a preview of a forget, and so quotes what is to go.

        What the preview saw is judged as the preview judged it, or its token would not hold.
        """
        seen = self.previewed_to or self.last_message_id
        found: set[Item] = set()
        for turn in filter(lambda turn: turn.previews_a_forget, self.turns):
            calls = (call for each in turn.messages if each.id <= seen for call in each.calls)
            was_known = any(call.forget_mode for call in calls)
            found.update(each for each in turn.messages if was_known or each.id > seen)
        # A coding client's turn is recorded as it goes, and perhaps without its tool calls.
        for turns in self.coding_chats:
            asking = (each.messages for each in turns if each.messages[-1].id > seen)
            if any(first.id <= seen or self.turn_of[first].previews_a_forget for first, *_ in asking):
                later = (each for turn in turns for each in turn.messages if each.id > seen)
                found.update(each for each in later if each.role != "user" or each is turns[-1].prompt)
        return found

    @property
    def coding_chats(self) -> Iterator[list[StoredTurn]]:
        chats = filter(None, self.chats.values())
        return (turns for turns in chats if SessionKey.parse(turns[0].messages[0].session.key).project)

    def cited_by(self, note: NoteItem) -> MessageItem | None:
        """Find the message that a note cites, if the citation is this database's and can be trusted."""
        if not note.citation:
            return None
        text = note.entry.statement.text if note.entry else note.prose.strip()
        return self.messages.get(cited_message(self.store, note.citation, text) or 0)

    def holding(self, sought: Set[str]) -> Iterator[tuple[Item, set[str]]]:
        """Yield each item that has any of these terms, with the ones it has."""
        found: dict[int, set[str]] = defaultdict(set)
        for term in sought:
            for positions in self._postings.get(term, ()):
                for position in positions:
                    found[position].add(term)
        return ((self.items[position], found[position]) for position in sorted(found))

    def uses(self, term: str) -> int:
        """Count the items that have a term. A preview only quotes others."""
        if term not in self._uses:
            self._uses[term] = sum(item not in self.around_previews for item, _ in self.holding({term}))
        return self._uses[term]

    @cached_property
    def _postings(self) -> dict[str, list[list[int]]]:
        """Where each spelling of a term occurs. Stemming each once is cheaper than stemming every text."""
        by_token = defaultdict(list)
        for position, item in enumerate(self.items):
            for token in set(item.prose.split()):
                by_token[token].append(position)
        by_term = defaultdict(list)
        for token, positions in by_token.items():
            for term in set(terms(token)):
                by_term[term].append(positions)
        return by_term


def _read_turns(store: Store, session: Session, viewer: Viewer, after: int = 0) -> list[StoredTurn]:
    """Read one session, leaving out what is already forgotten, and what is beyond the caller's reach."""
    turns = [StoredTurn()]
    for row in store.query("forget/session_messages", session_id=session.id, after=after):
        id, at, role, origin, audience, speaker, is_forgotten, tool_call_id, is_error, blocks, spoken = row
        if role == "user":
            turns.append(StoredTurn())
        if is_forgotten or not viewer.may_change(viewer.agent, audience):
            continue
        text = "\n".join([spoken, *_unspoken(blocks)]) if blocks else spoken
        message = MessageItem(
            ref=f"m{id}",
            place=f"m{id}",
            text=text,
            prose=text,
            author=_AUTHORS.get(origin, Author.PROGRAM),
            audience=audience,
            is_foreign=session.agent != viewer.agent,
            id=id,
            at=at,
            role=role,
            session=session,
            speaker=speaker,
            spoken_chars=len(spoken),
            calls=calls_in(blocks) if blocks else (),
            tool_call_id=tool_call_id,
            is_error=bool(is_error),
        )
        turns[-1].messages.append(message)
    return [turn for turn in turns if turn.messages]


def _unspoken(blocks: str) -> Iterator[str]:
    """Yield thinking, tool arguments, and what is known of attachments."""
    for block in json.loads(blocks):
        labels = ("type", "id", "name") if block.get("type") == "toolCall" else ("type", "mimeType")
        if block.get("branch") not in ("main", "master"):  # these say nothing, and would only be listed
            yield from _strings_in([value for name, value in block.items() if name not in labels])


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(part)
    elif value is not None and not isinstance(value, bool):
        yield storable(str(value))


def _read_files(workspace: Workspace, viewer: Viewer) -> tuple[dict[str, NoteFile], list[str]]:
    """Read every file that a forget may edit. Also gives the reason for each that could not be read."""
    files, unreadable = {}, []
    for path in editable_paths(workspace):
        try:
            files[path] = _FileReader(workspace, Page(path, workspace.read(path)), viewer).read()
        except EngineError as error:
            unreadable.append(str(error))
    return files, unreadable if viewer.sees_personal else []


def editable_paths(workspace: Workspace) -> list[str]:
    """List memory files, the host's files beside them, editors' backups, and what the engine has written.

    A file that links lead to is listed once.
    """
    rows = Audit.select(Audit.files).filter(workspace=workspace.name)
    written = {path for row in rows.iterator() for path in digests_of(row)}
    nearby = nearby_paths(workspace)
    beside = {path for path in nearby if _AT_THE_TOP.fullmatch(path) or _EDITORS.fullmatch(Path(path).name)}
    others = sorted(written | beside, key=lambda path: ((workspace.root / path).is_symlink(), path))
    by_file: dict[Path, str] = {}
    for path in [*sorted(list_files(workspace).files), *others]:
        if (workspace.root / path).exists():
            by_file.setdefault((workspace.root / path).resolve(), path)
    return list(by_file.values())


def nearby_paths(workspace: Workspace) -> list[str]:
    """List the files of any kind at the workspace's top and under memory/."""
    files = [*workspace.root.glob("*"), *(workspace.root / layout.FOLDER).rglob("*")]
    paths = (file.relative_to(workspace.root).as_posix() for file in files if file.is_file())
    return sorted(path for path in paths if path.isprintable() and "/.git/" not in path)


class _FileReader:
    def __init__(self, workspace: Workspace, page: Page, viewer: Viewer) -> None:
        self.path, self.lines, self.viewer = page.path, page.lines, viewer
        self.is_valid_text = is_valid_text(page.original or b"")
        readable = page.readable_lines()
        self.blocks = read_blocks(readable)
        entries = read_entries(page.path, readable, self.blocks)
        self.entries = {line: entry for entry in entries for line in range(entry.start, entry.end)}
        readers = Document.select(Document.id, Document.agent, Document.audience)
        self.document = readers.filter(workspace=workspace.name, path=page.path).first()
        facts = Fact.select().filter(document_id=self.document.id) if self.document else []
        self.facts = {fact.line - 1: fact for fact in facts}
        self.snapshot = read_snapshot(readable)
        is_copy = self.snapshot or layout.is_dream(page.path) or page.path.startswith("skills/")
        self.original = [""] * len(readable) if is_copy else blank_copies(readable)

    def read(self) -> NoteFile:
        items = [self._item(*unit) for unit in self._units()]
        session = self.snapshot.session_id if self.snapshot else None
        document_id = self.document and self.document.id
        return NoteFile(self.path, self.lines, items, document_id, session, self.is_valid_text)

    def _units(self) -> Iterator[tuple[Block, BlockKind, range, int]]:
        """Yield the block, kind, lines and reach of each item."""
        for position, block in enumerate(self.blocks):
            kind = BlockKind.FENCE if self.path == layout.JSON_LESSONS else block.kind
            starts = [line for line in range(block.start, block.end) if self._opens_item(block, kind, line)]
            for start, end in pairwise([*starts, block.end]):
                while end - start > 1 and not self.lines[end - 1].strip():
                    end -= 1
                yield block, kind, range(start, end), self._reach(position, start, end)

    def _opens_item(self, block: Block, kind: BlockKind, line: int) -> bool:
        text = self.lines[line]
        if line == block.start:
            return True
        if kind is BlockKind.ITEM:
            return bool(BULLET.match(text))
        if kind is BlockKind.PARAGRAPH:
            is_field = SECTION_FIELD.match(text) or SECTION_FIELD.match(self.lines[line - 1])
            return bool(is_field or re.match(_SPEAKER, text))
        return kind not in (BlockKind.HEADING, BlockKind.COMMENT) and bool(text.strip())

    def _reach(self, position: int, start: int, end: int) -> int:
        block = self.blocks[position]
        if block.kind is BlockKind.HEADING:
            later = (self.blocks[n] for n in range(position + 1, len(self.blocks)))
            return next((each.start for each in later if 0 < each.level <= block.level), len(self.lines))
        if block.kind is BlockKind.ITEM:
            depth = _indent(self.lines[start])
            outdents = (n for n in range(end, block.end) if 0 <= _indent(self.lines[n]) <= depth)
            return block.end if start == block.start else next(outdents, block.end)
        return block.end if start == block.start and block.kind in (BlockKind.TABLE, BlockKind.FENCE) else end

    def _item(self, block: Block, kind: BlockKind, lines: range, reach: int) -> NoteItem:
        text = "\n".join(self.lines[lines.start : lines.stop])
        entry = self.entries.get(lines.start)
        fact = self.facts.get(entry.line) if entry else None
        place = f"{self.path}:{lines.start + 1}"
        ref = f"d{document.id}:{lines.start + 1}" if (document := self.document) else place
        is_copy = not self.original[lines.start] or self.path == layout.JSON_LESSONS
        cited = _CITED.search(text) if is_copy else None
        agent, audience = (document.agent, document.audience) if document else (EVERY_AGENT, OWNER)
        if entry and entry.statement.scope:
            agent, audience = entry.statement.readers
        return NoteItem(
            ref=fact.ref if fact and entry and entry.line == lines.start else ref,
            place=place,
            text=text,
            prose=_prose(text[: cited.start()].ljust(len(text)) if cited else text, kind),
            author=Author.PROGRAM if is_copy else Author.OWNER,
            audience=audience,
            is_foreign=not self.viewer.may_change(agent, audience),
            is_quotation=bool(cited),
            path=self.path,
            kind=kind,
            start=lines.start,
            end=lines.stop,
            reach=reach,
            headings=block.headings,
            entry=entry,
            fact=fact,
            citation=cited["citation"] if cited else entry.statement.source if entry else None,
        )


def _prose(text: str, kind: BlockKind) -> str:
    """Blank out the markup with line breaks, each of which ends a sentence."""
    if (
        kind is BlockKind.DIVIDER
        or SECTION_FIELD.match(text)
        or (kind is BlockKind.FENCE and FENCE.match(text))
    ):
        return "\n" * len(text)
    if kind in (BlockKind.FENCE, BlockKind.FRONT_MATTER):
        return text
    opening = _OPENING.match(text)
    skipped = opening.end() if opening else 0
    prose = _SOFT_WRAP.sub(lambda wrap: " " if wrap[1].islower() else "\n", text[skipped:])
    prose = _COMMENT_MARKUP.sub(lambda markup: "\n" * len(markup[0]), prose)
    return "\n" * skipped + (prose.replace("|", "\n") if kind is BlockKind.TABLE else prose)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else -1
