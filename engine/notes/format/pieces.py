"""Cuts a file into the pieces that become its passages: all of it, or only around an edit.

A fact stands alone. Other neighbours are grouped under their headings up to the size of a passage,
and cut between items, rows or paragraphs wherever that is possible.

An outline has a level for each line that gives the file its structure: a heading's own, FACT for a bullet
that is one, and FRAME for front matter and our markers. Reading can begin at any heading or fact.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, compress, count
from operator import ne
from pathlib import PurePosixPath
from typing import NamedTuple

from engine.notes.format import layout
from engine.notes.format.blocks import HEADING, Block, BlockKind, read_blocks, without_comments
from engine.notes.format.dating import Moment, moment_of_file, moment_of_heading, moment_of_item, parse_day
from engine.notes.format.entries import Entry, is_placeholder, read_entries
from engine.notes.format.front_matter import as_text, front_matter_end, read_fields, values_of
from engine.notes.format.generated import DISTILLED, blank_copies
from engine.notes.format.page import Outline, Page, public_lines, read_lines, served_lines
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
FRAME, FACT = 0, 7

# A line with one of these can change how distant lines are read: a fence, a marker, front matter, a key.
_FAR_REACHING = re.compile(r"(?i)```|~~~|MOON_|openclaw:|-memories|^\W{0,3}---|[<=>|]{7}|<private|excalidraw")
# And a file with one of these anywhere is read whole. The first is UTF-16.
_READ_WHOLE = (b"\0", b"<<<<<<<", b"<private", b"<Private", b"<PRIVATE", b"excalidraw-plugin")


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


def outline_of(path: str, lines: Sequence[str], entries: Iterable[Entry] | None = None) -> Outline:
    """`entries` spares finding them again."""
    lines = blank_copies(lines)
    blocks = read_blocks(lines)
    entries = list(read_entries(path, lines, blocks) if entries is None else entries)
    in_sections = {line for entry in entries if entry.is_section for line in range(entry.line + 1, entry.end)}
    frame = [*range(front_matter_end(lines)), *chain(*DISTILLED.markers_in(lines, blocks))]
    levels = dict.fromkeys(frame, FRAME) | {entry.line: FACT for entry in entries}
    levels |= {block.start: block.level for block in blocks if block.level and block.start not in in_sections}
    return dict(sorted(levels.items()))


def start_before(outline: Outline, line: int) -> int:
    return next((at for at, level in reversed(outline.items()) if level and at < line), 0)


def _start_from(outline: Outline, line: int, default: int) -> int:
    return next((at for at, level in outline.items() if level and at >= line), default)


def _headings_over(lines: Sequence[str], outline: Outline, line: int) -> dict[int, str]:
    """Each on one line, also if it is underlined in the file."""
    over, inner = {}, outline.get(line) or FACT
    for at, level in reversed(outline.items()):
        if FRAME < level < inner and at < line:
            over[at], inner = lines[at] if HEADING.match(lines[at]) else f"# {lines[at]}", level
    return over


def _excerpt(lines: Sequence[str], outline: Outline, start: int, end: int) -> tuple[list[str], int]:
    """Gives some lines within the frame and the headings above them, and what their numbers now lack."""
    frame = {at: lines[at] for at, level in outline.items() if level == FRAME}
    wanted = frame | _headings_over(lines, outline, start) | dict(enumerate(lines[start:end], start))
    kept, offset = list[str](), 0
    for at in sorted(wanted):
        kept += [wanted[at]] if at - 1 in wanted or not at else ["", wanted[at]]
        offset = start + 1 - len(kept) if at == start else offset
    return kept, offset


def _placed(entry: Entry, offset: int) -> Entry:
    return replace(entry, start=entry.start + offset, end=entry.end + offset, line=entry.line + offset)


def entries_around(page: Page, line: int) -> list[Entry]:
    """The entries at and beside a line. With no outline, all."""
    lines, outline = page.readable_lines(), page.outline
    start, end = start_before(outline, line), _start_from(outline, line + 1, len(lines))
    excerpt, offset = _excerpt(lines, outline, start, end)
    return [_placed(entry, offset) for entry in read_entries(page.path, excerpt)]


class Reread(NamedTuple):
    """The lines from `start` to `old_end`, counted from 0, have become `pieces`, in `shift` more lines."""

    start: int
    old_end: int
    shift: int
    pieces: list[Piece]
    outline: Outline  # of the whole new file


def reread(
    path: str, old: bytes, new: bytes, outline: Outline, cut: Callable[[list[str]], list[Piece]]
) -> Reread | None:
    """None if the edit may reach beyond its own lines. `outline` is the old file's; `cut` makes pieces."""
    if any(mark in new for mark in _READ_WHOLE):
        return None
    before, after = read_lines(old), read_lines(new)
    (first, stop), shift = _changed_span(before, after), len(after) - len(before)
    changed = before[first:stop] + after[first : stop + shift]
    if first < front_matter_end(before) or b"\0" in old or any(map(_reaches_far, changed)):
        return None

    # A whole unchanged fact or heading on either side shows that the readings part and meet there.
    start = start_before(outline, start_before(outline, first))
    old_end = _start_from(outline, stop, len(before))
    end, read_to = old_end + shift, _start_from(outline, old_end + 1, len(before)) + shift
    above = {at: level for at, level in outline.items() if at < first}
    below = {at + shift: level for at, level in outline.items() if at >= stop}
    lines, offset = _excerpt(after, above | below, start, read_to)
    pieces = cut(lines)
    local = outline_of(path, lines, (piece.entry for piece in pieces if piece.entry))
    if old_end < len(before):
        was_under = list(_headings_over(before, outline, old_end).values())
        if end - offset not in local or was_under != [*_headings_over(lines, local, end - offset).values()]:
            return None
    while above and next(reversed(above)) >= start:
        above.popitem()
    above |= {at + offset: level for at, level in local.items() if start <= at + offset < end}
    above |= {at: level for at, level in below.items() if at >= end}
    own = (piece for piece in pieces if start <= piece.line + offset < end)
    placed = [it._replace(line=it.line + offset, entry=it.entry and _placed(it.entry, offset)) for it in own]
    return Reread(start, old_end, shift, placed, above)


def _changed_span(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """The first line that differs, and the old line from which all is the same again."""
    shorter = min(len(old), len(new))
    same_above = next(compress(count(), map(ne, old, new)), shorter)
    same_below = next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    return same_above, len(old) - min(same_below, shorter - same_above)


def _reaches_far(line: str) -> bool:
    return bool(_FAR_REACHING.search(line)) or line.count("<!--") != line.count("-->")
