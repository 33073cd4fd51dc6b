"""Reads a workspace's Markdown as items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from engine.access import EVERY_AGENT, OWNER, Viewer
from engine.errors import EngineError
from engine.forget.find.items import Author, NoteItem
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.blocks import BULLET, FENCE, HEADING, Block, BlockKind, read_blocks
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import blank_copies, read_snapshot
from engine.notes.format.page import Page, is_valid_text
from engine.notes.format.statement import SECTION_FIELD, TAG
from engine.store.audit import digests_of
from engine.store.citations import CITATION
from engine.store.models import Audit, Document, Fact

_LESSON_TAGS = r"(?:\[[^\[\]]*+\]){3} "
_SPEAKER = r"\*\*(?:User|Assistant):\*\* |user: |assistant: "
_PREFIX = rf"{TAG.pattern}|{_LESSON_TAGS}|{_SPEAKER}|\[[ xX]\] "
_OPENING = re.compile(f"{HEADING.pattern}|(?:> ?)*+(?:{BULLET.pattern})?(?:{_PREFIX})?")
_COMMENT_MARKUP = re.compile(r"<!-- (?:moon |MOON_|openclaw[:-])[^>]*+>|<!--|-->")
_CITED = re.compile(rf"\((?P<citation>{CITATION.pattern})\)\s*$")
_SOFT_WRAP = re.compile(r"(?<=[\w,])\n(?=[ \t]*+(\w))")
_AT_THE_TOP = re.compile(r"[^/]*\.md")
_EDITORS = re.compile(r"[^.].*\.md(?:~|\.(?:bak|backup|old|orig)\b.*)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class NoteFile:
    path: str
    lines: Sequence[str]
    items: list[NoteItem]
    document_id: int | None  # None for a file that is not imported, such as TOOLS.md
    session_name: str | None  # of the session that it is the host's snapshot of
    is_valid_text: bool

    def under(self, item: NoteItem) -> list[NoteItem]:
        """List an item's children, a heading's section, or the rest of a table or a code block."""
        position = self.items.index(item) + 1
        end = next((n for n in range(position, len(self.items)) if self.items[n].start >= item.reach), None)
        return self.items[position:end]

    def whole_fact(self, note: NoteItem) -> list[NoteItem]:
        return [item for item in self.items if item.entry is note.entry] if note.entry else [note]


def read_files(workspace: Workspace, viewer: Viewer) -> tuple[dict[str, NoteFile], list[str]]:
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
