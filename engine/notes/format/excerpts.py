"""Reading some lines of a file just as a reading of all of it would, at a cost that ignores the rest."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from operator import ne

from msgspec import structs

from engine.notes.format.blocks import HEADING, BlockKind, read_blocks
from engine.notes.format.entries import Entry, generated_span, read_entries
from engine.notes.format.host_formats import blank_copies
from engine.notes.format.page import Outline, Page, read_lines
from engine.notes.format.pieces import Piece

LineReader = Callable[[int, int], list[str]]  # from, and up to

# A line with one of these can change how distant lines are read: a fence, a marker, front matter, a key.
_FAR_REACHING = re.compile(rb"```|~~~|MOON_|openclaw:|relevant-memories|^\W{0,3}---|^[<=>|]{7}")
# And a file with one of these anywhere is read whole. The first is UTF-16.
_READ_WHOLE = (b"\0", b"<<<<<<<", b"<private", b"<Private", b"<PRIVATE", b"excalidraw-plugin")


def outline_of(path: str, lines: Sequence[str], entries: Iterable[Entry] | None = None) -> Outline:
    """Reads every line. `entries` spares finding them again."""
    lines = blank_copies(lines)
    blocks = read_blocks(lines)
    entries = list(read_entries(path, lines, blocks) if entries is None else entries)
    in_sections = {line for entry in entries if entry.is_section for line in range(entry.line + 1, entry.end)}
    headings = [block for block in blocks if block.level and block.start not in in_sections]
    generated = generated_span(lines, blocks)
    return Outline(
        starts=sorted({*(entry.line for entry in entries), *(block.start for block in headings)}),
        headings=[block.start for block in headings],
        levels=[block.level for block in headings],
        generated=(generated.start, generated.stop),
        front_matter_end=blocks[0].end if blocks and blocks[0].kind is BlockKind.FRONT_MATTER else 0,
    )


def outline_of_page(page: Page) -> Outline:
    """The stored outline while the page is unedited."""
    return page.outline if page.outline and not page.hunks else outline_of(page.path, page.readable_lines())


def _heading_lines(read: LineReader, headings: Iterable[int]) -> list[str]:
    """Each on one line, also if it is underlined in the file."""
    texts = (read(line, line + 1)[0] for line in headings)
    return [text if HEADING.match(text) else f"# {text}" for text in texts]


class FileExcerpt:
    """The lines from one of an outline's starts, below the front matter and headings they stand under."""

    def __init__(self, read: LineReader, outline: Outline, start: int, end: int) -> None:
        above = read(0, outline.front_matter_end) + _heading_lines(read, outline.headings_over(start))
        above = above if start else []
        self.lines = above + read(start, end)
        self.start = start
        self.offset = start - len(above)  # from a line of ours to the file's
        self._generated = range(*outline.generated)

    def entries(self, path: str) -> list[Entry]:
        found = (self._in_file(entry) for entry in read_entries(path, self.lines))
        return [entry for entry in found if entry.line >= self.start]

    def placed(self, pieces: Iterable[Piece], end: int) -> list[Piece]:
        """Of the pieces cut from our lines, those of the excerpt itself up to `end`, as the file has them."""
        return [
            replace(piece, line=piece.line + self.offset, entry=piece.entry and self._in_file(piece.entry))
            for piece in pieces
            if self.start <= piece.line + self.offset < end
        ]

    def _in_file(self, entry: Entry) -> Entry:
        line = entry.line + self.offset
        return replace(
            entry,
            start=entry.start + self.offset,
            end=entry.end + self.offset,
            line=line,
            is_generated=not entry.is_section and line in self._generated,
        )


def entries_around(page: Page, line: int) -> list[Entry]:
    """The entries at and beside a line of an unedited page; of any other page, all."""
    outline = page.outline
    if not outline or page.hunks:
        return read_entries(page.path, page.readable_lines())
    end = outline.start_from(line + 1, len(page.lines))
    return FileExcerpt(page.readable_lines, outline, outline.start_before(line), end).entries(page.path)


def entries_edited(page: Page) -> list[Entry]:
    """The entries that a page's edits may have made."""
    outline = page.outline
    if not outline or not page.hunks:
        return read_entries(page.path, page.readable_lines())
    first, last = min(hunk.line for hunk in page.hunks), max(hunk.line for hunk in page.hunks)
    slack = sum(len(hunk.added.splitlines()) + len(hunk.removed.splitlines()) for hunk in page.hunks)
    end = outline.start_from(last + slack, len(page.lines)) + slack
    return FileExcerpt(page.readable_lines, outline, outline.start_before(first), end).entries(page.path)


@dataclass(frozen=True)
class Reread:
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
    if any(mark in content for mark in _READ_WHOLE for content in (old, new)):
        return None
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    first, old_stop = _changed_span(old_lines, new_lines)
    shift = len(new_lines) - len(old_lines)
    changed = old_lines[first:old_stop] + new_lines[first : old_stop + shift]
    if first < outline.front_matter_end or any(map(_reaches_far, changed)):
        return None

    # A whole unchanged fact or heading on either side shows that the readings part and meet there.
    start = outline.start_before(outline.start_before(first))
    old_end = outline.start_from(old_stop, len(old_lines))
    end, read_to = old_end + shift, outline.start_from(old_end + 1, len(old_lines)) + shift
    begin_marker, end_marker = (line + shift * (line >= old_stop) for line in outline.generated)
    moved = structs.replace(outline, generated=(begin_marker, end_marker) if outline.generated[1] else (0, 0))
    excerpt = FileExcerpt(_reader(new_lines), moved, start, read_to)
    pieces = cut(excerpt.lines)
    local = outline_of(path, excerpt.lines, (piece.entry for piece in pieces if piece.entry))
    if old_end < len(old_lines):
        over_before = _heading_lines(_reader(old_lines), outline.headings_over(old_end))
        over_now = _heading_lines(lambda a, b: excerpt.lines[a:b], local.headings_over(end - excerpt.offset))
        if end - excerpt.offset not in local.starts or over_now != over_before:
            return None
    inner = structs.replace(_within(local, excerpt, end), generated=moved.generated)
    whole = outline.spliced(start, old_end, inner, shift)
    return Reread(start, old_end, shift, excerpt.placed(pieces, end), whole)


def _changed_span(old: Sequence[bytes], new: Sequence[bytes]) -> tuple[int, int]:
    """The first line that differs, and the old line from which all is the same again."""
    shorter = min(len(old), len(new))
    same_above = next(compress(count(), map(ne, old, new)), shorter)
    same_below = next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    return same_above, len(old) - min(same_below, shorter - same_above)


def _reaches_far(line: bytes) -> bool:
    return bool(_FAR_REACHING.search(line)) or line.count(b"<!--") != line.count(b"-->")


def _reader(lines: Sequence[bytes]) -> LineReader:
    return lambda start, end: read_lines(b"".join(lines[start:end]))


def _within(local: Outline, excerpt: FileExcerpt, end: int) -> Outline:
    """The excerpt's own starts and headings, by the file's line numbers."""
    own = range(excerpt.start - excerpt.offset, end - excerpt.offset)
    return structs.replace(
        local,
        starts=[line + excerpt.offset for line in local.starts if line in own],
        headings=[line + excerpt.offset for line in local.headings if line in own],
        levels=[level for line, level in zip(local.headings, local.levels, strict=True) if line in own],
    )
