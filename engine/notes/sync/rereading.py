"""Reading only the part of a file that an edit touched, so that one more fact costs the same in any file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import ne

from msgspec.structs import replace

from engine.notes.format.excerpts import FileExcerpt, LineReader, heading_lines, outline_of
from engine.notes.format.outline import Outline
from engine.notes.format.page import read_lines
from engine.notes.format.pieces import Piece

# A line with one of these can change how distant lines are read: a fence, a marker, front matter, a key.
_FAR_REACHING = re.compile(rb"```|~~~|MOON_|openclaw:|relevant-memories|^\W{0,3}---|^[<=>|]{7}")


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
    if b"\0" in new or b"\0" in old or b"<<<<<<<" in new:  # UTF-16, or a merge's conflict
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
    moved = replace(outline, generated=(begin_marker, end_marker) if outline.generated[1] else (0, 0))
    excerpt = FileExcerpt(_reader(new_lines), moved, start, read_to)
    pieces = cut(excerpt.lines)
    local = outline_of(path, excerpt.lines, (piece.entry for piece in pieces if piece.entry))
    if old_end < len(old_lines):
        over_before = heading_lines(_reader(old_lines), outline.headings_over(old_end))
        over_now = heading_lines(lambda a, b: excerpt.lines[a:b], local.headings_over(end - excerpt.offset))
        if end - excerpt.offset not in local.starts or over_now != over_before:
            return None
    inner = replace(_within(local, excerpt, end), generated=moved.generated)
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
    return replace(
        local,
        starts=[line + excerpt.offset for line in local.starts if line in own],
        headings=[line + excerpt.offset for line in local.headings if line in own],
        levels=[level for line, level in zip(local.headings, local.levels, strict=True) if line in own],
    )
