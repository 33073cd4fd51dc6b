"""Markdown as a flat list of blocks, each with its lines and the headings above it.

This follows how memory files are really written, which is not quite CommonMark: `•` starts an item,
any indent nests, `---` under text is a divider, and unindented prose never continues an item.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress, count

from engine.notes.format.front_matter import front_matter_end
from engine.text.languages import Cue

BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,9}[.)])(?:\s++|$)")
FENCE = re.compile(r"\s*+(`{3,}+(?=[^`]*+$)|~{3,}+)")
HEADING = re.compile(r" {0,3}(#{1,6})(?:\s++|$)")
COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_DIVIDER = re.compile(r" {0,3}([-*_])(?: *+\1){2,}+\s*+$")
_UNDERLINE = re.compile(r"={3,}+\s*+$")
_DECORATION = re.compile(r"[\W\d_]*+")


class BlockKind(Enum):
    HEADING = auto()
    ITEM = auto()  # with everything indented under it
    PARAGRAPH = auto()
    TABLE = auto()
    FENCE = auto()
    COMMENT = auto()
    DIVIDER = auto()
    FRONT_MATTER = auto()


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    start: int  # counted from 0
    end: int  # one past the last line
    headings: tuple[str, ...]  # outermost first; a heading's own title is the last
    level: int = 0  # of a heading


def read_blocks(lines: Sequence[str]) -> list[Block]:
    end = front_matter_end(lines)
    blocks = [Block(BlockKind.FRONT_MATTER, 0, end, ())] if end else []
    titles: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    for start in compress(count(), lines):  # an excerpt is nearly all empty lines
        if start < end or lines[start].isspace():
            continue
        kind, end = _block_at(lines, start)
        level = 0
        if kind is BlockKind.HEADING:
            level, title = _read_heading(lines[start])
            titles = {outer: name for outer, name in titles.items() if outer < level} | {level: title}
            headings = tuple(titles.values())
        blocks.append(Block(kind, start, end, headings, level))
    return blocks


def plain_title(title: str) -> str:
    """A heading without its emoji, number, emphasis or letter case, for matching by name."""
    decoration = _DECORATION.match(title)
    name = Cue.HEADING_NUMBER.removed_from(title[decoration.end() if decoration else 0 :])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def without_comments(text: str) -> str:
    return COMMENT.sub("", text) if "<!--" in text else text


def missing_fence(lines: Sequence[str]) -> list[str]:
    """The line that would close a code fence left open, if there is one."""
    blocks = read_blocks(lines) if any(map(FENCE.match, lines)) else []
    if not blocks or blocks[-1].kind is not BlockKind.FENCE:
        return []
    first, *rest = lines[blocks[-1].start : blocks[-1].end]
    return [] if rest and _closes(rest[-1], _fence_marker(first)) else [_fence_marker(first)]


def _block_at(lines: Sequence[str], start: int) -> tuple[BlockKind, int]:
    kind = _kind_opened_by(lines[start])
    if kind is BlockKind.ITEM:
        return kind, _item_end(lines, start)
    if kind is BlockKind.FENCE:
        return kind, _fence_end(lines, start)
    if kind in (BlockKind.HEADING, BlockKind.DIVIDER):
        return kind, start + 1
    if kind is BlockKind.COMMENT:
        end = _comment_end(lines, start)
        return (kind, end) if end else (BlockKind.PARAGRAPH, start + 1)
    end = start + 1
    if kind is BlockKind.PARAGRAPH and end < len(lines) and _UNDERLINE.match(lines[end]):
        return BlockKind.HEADING, end + 1
    while end < len(lines) and lines[end].strip() and _kind_opened_by(lines[end]) is kind:
        end += 1
    return kind, end


def _kind_opened_by(line: str) -> BlockKind:
    text = line.lstrip()
    if text[0].isalpha():
        return BlockKind.PARAGRAPH
    if _DIVIDER.match(line):
        return BlockKind.DIVIDER
    if BULLET.match(line):
        return BlockKind.ITEM
    if HEADING.match(line):
        return BlockKind.HEADING
    if FENCE.match(line):
        return BlockKind.FENCE
    if text.startswith("<!--"):
        return BlockKind.COMMENT
    return BlockKind.TABLE if text.startswith("|") else BlockKind.PARAGRAPH


def _read_heading(line: str) -> tuple[int, str]:
    marks = HEADING.match(line)
    if not marks:
        return 1, line.strip()
    return len(marks[1]), without_comments(line[marks.end() :]).strip()


def _item_end(lines: Sequence[str], start: int) -> int:
    indent = _indent(lines[start])
    end = position = start + 1
    while position < len(lines):
        line = lines[position]
        if not line.strip():
            position += 1
        elif _indent(line) > indent:
            end = position = _nested_fence_end(lines, position) if FENCE.match(line) else position + 1
        else:
            break
    return end


def _nested_fence_end(lines: Sequence[str], start: int) -> int:
    """Code under an item may be unindented, but a fence left open must not take the rest of the file."""
    for position in range(start + 1, len(lines)):
        if FENCE.match(lines[position]):
            is_its_end = _indent(lines[position]) and _closes(lines[position], _fence_marker(lines[start]))
            return position + 1 if is_its_end else start + 1
        if BULLET.match(lines[position]) and not _indent(lines[position]):
            break
    return start + 1


def _fence_end(lines: Sequence[str], start: int) -> int:
    marker = _fence_marker(lines[start])
    return next((at + 1 for at in range(start + 1, len(lines)) if _closes(lines[at], marker)), len(lines))


def _fence_marker(line: str) -> str:
    return fence[1] if (fence := FENCE.match(line)) else ""


def _closes(line: str, marker: str) -> bool:
    text = line.strip()
    return text.startswith(marker) and not text.strip(marker[0])


def _comment_end(lines: Sequence[str], start: int) -> int | None:
    """None if the comment never closes, or shares its lines with text."""
    for position in range(start, len(lines)):
        if position > start and "<!--" in lines[position]:
            return None
        if "-->" in lines[position]:
            has_text = without_comments("\n".join(lines[start : position + 1])).strip()
            return None if has_text else position + 1
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
