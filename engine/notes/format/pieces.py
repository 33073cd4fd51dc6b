"""Cut a file into the pieces that become its passages.

A fact stands alone. Other neighbours are grouped under their headings up to the size of a passage,
and cut between items, rows or paragraphs wherever that is possible.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from engine.notes.format import layout
from engine.notes.format.blocks import (
    Block,
    BlockKind,
    as_text,
    front_matter_end,
    read_blocks,
    read_fields,
    values_of,
    without_comments,
)
from engine.notes.format.dating import Moment, moment_of_file, moment_of_heading, moment_of_item, parse_day
from engine.notes.format.entries import Entry, is_placeholder, read_entries
from engine.notes.format.generated import blank_copies
from engine.notes.format.page import public_lines, served_lines
from engine.text.redact import redact
from engine.text.split import PASSAGE_CHARS, split_spans

_MAX_CONTEXT_CHARS = 200
_MAX_NAMES_CHARS = 80  # of the context, for the title, aliases and tags in the front matter
_MIN_BARE_HEADING_CHARS = 20  # a shorter heading with nothing under it is an empty slot, not a note
_BOILERPLATE = re.compile(
    r"(?:Created|Last updated) \(UTC\): \S++$|- Ran \d++ tool call\(s\)$|> Operational lessons - manually"
)
_GENERIC_TITLE = re.compile(
    r"(?:MEMORY|LESSONS|SESSION-STATE|Remembered)(?:\.md)?$|(?:Daily (?:Log|Memory)|Archive)\b"
)
_RECORD_ID = re.compile(r"\[(?:ERR|LRN|FRQ)-(\d{4})(\d\d)(\d\d)-")
_TABLE_RULE = re.compile(r"[\s|:-]++$")
_LABEL = re.compile(r"\*\*[^*\n]++\*\*[:：]?$")


class Piece(NamedTuple):
    line: int  # from 0
    text: str
    context: str
    moment: Moment | None
    entry: Entry | None = None

    @property
    def day(self) -> date | None:
        return self.moment.day if self.moment else None


def read_pieces(path: str, lines: Sequence[str]) -> list[Piece]:
    """In file order, without credentials and private parts. A fact is one piece however long it is."""
    if layout.is_dream(path):
        return []
    return list(_Cutter(path, blank_copies(lines)).pieces())


def split_piece(piece: Piece) -> Iterator[Piece]:
    line, counted_to = piece.line, 0
    for start, end in split_spans(piece.text):
        line += piece.text.count("\n", counted_to, start)
        counted_to = start
        yield piece._replace(line=line, text=piece.text[start:end])


def context_of(path: str, headings: Sequence[str] = ()) -> str:
    """Folders, file name and headings: the words that a note leaves unsaid."""
    path = layout.role_of(path)
    place = [] if path == layout.MEMORY else PurePosixPath(path).with_suffix("").parts
    names = [name for name in place if name not in (layout.FOLDER, "topics") and name.strip("0123456789-")]
    titles = [title[:_MAX_CONTEXT_CHARS] for title in headings if title and not _GENERIC_TITLE.match(title)]
    distinct = {name.casefold(): name for name in [*names, *titles]}
    return redact(" > ".join(distinct.values()))[-_MAX_CONTEXT_CHARS:]


class _Cutter:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self.path = path
        self.typed, self.lines, self.redacted = lines, public_lines(lines), served_lines(lines)
        self.blocks = read_blocks(self.lines)
        self.fields = read_fields(self.redacted[1 : end - 1]) if (end := front_matter_end(lines)) else {}
        day = parse_day("".join(values_of(self.fields, "date")))
        self.moment = Moment(day) if day else moment_of_file(path)
        self.moments = {0: self.moment}  # by heading level
        names = values_of(self.fields, "title", "aliases", "alias", "tags", "tag")
        self.names = [", ".join(names)[:_MAX_NAMES_CHARS]]
        self.context = context_of(path, self.names)

    def pieces(self) -> Iterator[Piece]:
        entries = {entry.line: entry for entry in read_entries(self.path, self.lines, self.blocks)}
        # A fact is known by its words as typed, private parts and all.
        typed = {} if self.lines == self.typed else {e.line: e for e in read_entries(self.path, self.typed)}
        group: list[Piece] = []
        read_to = 0
        for index, block in enumerate(self.blocks):
            if block.start < read_to:
                continue
            entry = entries.get(block.start)
            if entry or block.kind is BlockKind.HEADING or layout.role_of(self.path) == layout.LESSONS:
                yield from _grouped(group)
                group = []
            if block.kind is BlockKind.HEADING:
                self._enter(block)
            if entry:
                read_to = entry.end
                yield self._fact(entry)._replace(entry=typed.get(entry.line, entry))
            elif block.kind is not BlockKind.HEADING or self._is_bare(index):
                group += self._notes(block)
        yield from _grouped(group)

    def _enter(self, heading: Block) -> None:
        self.moments = {level: moment for level, moment in self.moments.items() if level < heading.level}
        title = _RECORD_ID.sub(r"\1-\2-\3 ", heading.headings[-1])
        self.moment = moment_of_heading(title, self.moments[max(self.moments)])
        self.moments[heading.level] = self.moment
        self.context = context_of(self.path, [*self.names, *heading.headings])

    def _is_bare(self, index: int) -> bool:
        heading = self.blocks[index]
        title = heading.headings[-1]
        has_body = index + 1 < len(self.blocks) and not 0 < self.blocks[index + 1].level <= heading.level
        is_note = len(title.encode()) >= _MIN_BARE_HEADING_CHARS and not _GENERIC_TITLE.match(title)
        return is_note and not has_body

    def _fact(self, entry: Entry) -> Piece:
        statement = entry.statement
        # An archive's names and dates tell when a fact was moved, not what it is about or when it was said.
        is_filed = entry.is_history or entry.is_promotion
        subject = [statement.title or statement.key or ""]
        context = context_of(layout.MEMORY, subject) if is_filed else self.context
        outer = None if entry.is_history else self.moment
        moment = Moment(entry.written) if entry.written else moment_of_item(self.lines[entry.line], outer)
        return Piece(entry.line, redact(statement.text), context, moment, entry)

    def _notes(self, block: Block) -> Iterator[Piece]:
        if block.kind is BlockKind.FRONT_MATTER and (fields := redact(as_text(self.fields))):
            yield Piece(block.start, fields, self.context, self.moment)
        if block.kind in (BlockKind.COMMENT, BlockKind.DIVIDER, BlockKind.FRONT_MATTER):
            return
        lines = self.redacted[block.start : block.end]
        if block.kind is BlockKind.FENCE:
            text = "\n".join(lines)
        else:
            text = without_comments("\n".join(line for line in lines if not _BOILERPLATE.match(line)))
        if is_placeholder(text):
            return
        moment = moment_of_item(lines[0], self.moment) if block.kind is BlockKind.ITEM else self.moment
        piece = Piece(block.start, text.strip(), self.context, moment)
        yield from _table_parts(piece) if block.kind is BlockKind.TABLE else [piece]


def _table_parts(table: Piece) -> Iterator[Piece]:
    """A row means nothing without its header, so each part repeats it."""
    header, *rows = table.text.split("\n")
    if len(table.text) <= PASSAGE_CHARS or len(header) > PASSAGE_CHARS // 2:
        yield table
        return
    line, text = table.line, header
    for number, row in enumerate(rows, table.line + 1):
        if text != header and len(text) + len(row) >= PASSAGE_CHARS:
            yield Piece(line, text, table.context, table.moment)
            line, text = number, header
        if not _TABLE_RULE.match(row):
            text += "\n" + row
    yield Piece(line, text, table.context, table.moment)


def _grouped(pieces: Sequence[Piece]) -> Iterator[Piece]:
    group: list[Piece] = []
    size = 0
    for piece in pieces:
        if group and (size + len(piece.text) > PASSAGE_CHARS or piece.day != group[0].day):
            label = [group.pop()] if _LABEL.match(group[-1].text) else []  # it goes with what follows
            yield from _joined(group)
            group, size = label, sum(len(part.text) + 1 for part in label)
        group.append(piece)
        size += len(piece.text) + 1
    yield from _joined(group)


def _joined(group: Sequence[Piece]) -> Iterator[Piece]:
    if group:
        text = "\n".join(piece.text for piece in group)
        yield Piece(group[0].line, text, group[0].context, group[-1].moment)
