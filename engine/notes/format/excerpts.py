"""Reading some lines of a file just as a reading of all of it would, without parsing the rest.

An outline has a level for each line that gives the file its structure: a heading's own, FACT for a bullet
that is one, and FRAME for front matter and our markers. Reading can begin at any heading or fact.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress, count
from operator import ne
from typing import NamedTuple

from engine.notes.format.blocks import HEADING, front_matter_end, read_blocks
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.generated import DISTILLED, blank_copies
from engine.notes.format.page import Outline, Page, read_lines
from engine.notes.format.pieces import Piece

FRAME, FACT = 0, 7

# A line with one of these can change how distant lines are read: a fence, a marker, front matter, a key.
_FAR_REACHING = re.compile(
    r"```|~~~|MOON_|openclaw:|relevant-memories|^\W{0,3}---|[<=>|]{7}"
    r"|<(?i:private)|excalidraw-plugin"
)
# And a file with one of these anywhere is read whole. The first is UTF-16.
_READ_WHOLE = (b"\0", b"<<<<<<<", b"<private", b"<Private", b"<PRIVATE", b"excalidraw-plugin")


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
