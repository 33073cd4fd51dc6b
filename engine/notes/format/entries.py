"""Finds the facts and the lessons in a file.

A fact is a bullet of MEMORY.md, a bullet anywhere that carries our comment, a section that opens with
italic fields, or one of those after it was moved to the archive. A lesson is `- [2026-03-04][high][ci] …`.
"""

import json
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, get_args

from engine.notes.format import layout
from engine.notes.format.blocks import BULLET, Block, BlockKind, read_blocks, without_comments
from engine.notes.format.dating import parse_day, parse_stamp
from engine.notes.format.generated import DISTILLED
from engine.notes.format.statement import SECTION_FIELD, TAG, Statement, read_marks, read_statement, unescape
from engine.text.unicode import storable

_LIFETIME_DAYS = {"P1": 90, "P2": 30}
_EXACT_TAG = re.compile(r"- \[(P[12])\]\[(\d{4}-\d\d-\d\d)\]\s")
_ARCHIVE_HEADING = re.compile(r"(?:Archived from .{1,300} at|TTL moved on) (\d{4}-\S++)")
_PROMOTION_SCORES = re.compile(r"\[score=[\d.]++ [^\[\]]*+\]")
_PLACEHOLDER = re.compile(r"\W*+(?:none|n/a)?\W*+", re.IGNORECASE)
Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

_LESSON = re.compile(r"\[(\d{4}-\d\d-\d\d)\] ?\[ ?(\w++) ?\] ?\[([^\]\n]++)\]\s*+(.+)", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    statement: Statement
    start: int  # its lines, with its children and the host's comments that belong to it
    end: int
    line: int  # of the bullet or heading itself
    headings: tuple[str, ...]
    written: date | None
    superseded_at: int | None
    last_day: date | None = None  # the last on which a P1 or P2 entry holds
    archived_at: int | None = None  # when it was moved for having expired
    is_generated: bool = False  # it stands between the engine's markers

    def has_lapsed(self, today: date) -> bool:
        return self.last_day is not None and self.last_day < today

    @property
    def is_section(self) -> bool:
        return self.statement.title is not None

    @property
    def is_history(self) -> bool:
        return self.superseded_at is not None or self.archived_at is not None

    @property
    def is_promotion(self) -> bool:
        return any(title.startswith("Promoted From Short-Term Memory") for title in self.headings)


def read_entries(path: str, lines: Sequence[str], blocks: Sequence[Block] | None = None) -> list[Entry]:
    return list(_Finder(path, lines, read_blocks(lines) if blocks is None else blocks).entries())


def without_entries(path: str, lines: Sequence[str], goes: Callable[[Entry], bool] = bool) -> list[str]:
    """The same lines, with those of some facts emptied."""
    kept = list(lines)
    for entry in filter(goes, read_entries(path, lines)):
        kept[entry.start : entry.end] = [""] * (entry.end - entry.start)
    return kept


def item_text(lines: Sequence[str]) -> str:
    """An item's words and its children's, without its bullet or any comment."""
    first = BULLET.sub("", lines[0], count=1)
    children = textwrap.dedent("\n".join(lines[1:]))
    opening, _, rest = without_comments(f"{first}\n{children}").partition("\n")
    return f"{opening.rstrip()}\n{rest}".strip()


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


class _Finder:
    def __init__(self, path: str, lines: Sequence[str], blocks: Sequence[Block]) -> None:
        self.lines = lines
        self.blocks = blocks
        self.in_archive = layout.in_archive(path)
        self.is_all_facts = layout.role_of(path) == layout.MEMORY
        self.project = layout.project_of(path)
        self.generated = DISTILLED.span(lines, blocks)

    def entries(self) -> Iterator[Entry]:
        read_to = 0
        for index, block in enumerate(self.blocks):
            if block.start < read_to:
                continue
            entry = self._item(block) if block.kind is BlockKind.ITEM else self._section(index)
            if entry:
                read_to = entry.end
                yield entry

    def _item(self, block: Block) -> Entry | None:
        opening = self.lines[block.start]
        marks = read_marks(opening) if "<!--" in opening else {}
        archived_at = self._archived_at(block)
        if not self.is_all_facts and not marks and archived_at is None:
            return None
        text = _PROMOTION_SCORES.sub("", item_text(self.lines[block.start : block.end])).rstrip()
        tag = TAG.match(text)
        text = text[tag.end() :] if tag else text
        if is_placeholder(text):
            return None
        start = block.start
        while start and self.lines[start - 1].startswith("<!-- openclaw-memory-"):
            start -= 1
        return Entry(
            statement=read_statement(text, marks, self.project, priority=tag and tag[1]),
            start=start,
            end=block.end,
            line=block.start,
            headings=block.headings,
            written=parse_day((tag and tag[2]) or marks.get("on", "")),
            last_day=_last_day(opening),
            superseded_at=self._superseded_at(marks),
            archived_at=archived_at,
            is_generated=block.start in self.generated,
        )

    def _section(self, index: int) -> Entry | None:
        heading = self.blocks[index]
        if heading.level != 2 or index + 1 == len(self.blocks):
            return None
        body_start, marks = self._fields(self.blocks[index + 1].start)
        if not marks:
            return None
        body_end = end = self._body_end(index + 1)
        text = without_comments("\n".join(self.lines[body_start:body_end])).strip()
        while end < len(self.lines) and self.lines[end].startswith("<!-- moon "):
            marks |= read_marks(self.lines[end])
            end += 1
        if not text:
            return None
        return Entry(
            statement=read_statement(text, marks, self.project, title=unescape(heading.headings[-1])),
            start=heading.start,
            end=end,
            line=heading.start,
            headings=heading.headings,
            written=parse_day(marks.get("on", "")),
            superseded_at=self._superseded_at(marks),
        )

    def _fields(self, position: int) -> tuple[int, dict[str, str]]:
        fields = {}
        while position < len(self.lines) and (field := SECTION_FIELD.match(self.lines[position].strip())):
            fields[field[1].lower().removeprefix("stable_fact_").removesuffix("_id")] = field[2].strip()
            position += 1
        return position, fields

    def _body_end(self, first: int) -> int:
        """A section runs to the next one, to our comment, or to a tagged entry typed after it."""
        end = self.blocks[first].end
        for index in range(first + 1, len(self.blocks)):
            block = self.blocks[index]
            opening = self.lines[block.start]
            is_entry = block.kind is BlockKind.ITEM and TAG.match(opening, 2)
            if is_entry or 0 < block.level <= 2 or opening.startswith(("<!-- moon ", "<!-- MOON_")):
                break
            end = block.end
        return end

    def _archived_at(self, block: Block) -> int | None:
        heading = _ARCHIVE_HEADING.match(block.headings[-1]) if self.in_archive and block.headings else None
        return parse_stamp(heading[1]) if heading else None

    def _superseded_at(self, marks: dict[str, str]) -> int | None:
        # Only in the archive, so that pasting a line back into MEMORY.md revives it.
        return parse_stamp(marks.get("until", "")) if self.in_archive else None


def _last_day(line: str) -> date | None:
    tag = _EXACT_TAG.match(line)
    written = parse_day(tag[2]) if tag else None
    return written + timedelta(days=_LIFETIME_DAYS[tag[1]]) if tag and written else None


@dataclass(frozen=True)
class Lesson:
    date: str
    severity: Severity
    category: str
    text: str
    start: int = field(default=0, compare=False)  # its lines in the file, from 0
    end: int = field(default=0, compare=False)

    def __str__(self) -> str:
        return f"[{self.date}][{self.severity}][{self.category}] {self.text}"

    @property
    def gravity(self) -> int:
        return -SEVERITIES.index(self.severity)


def read_lessons(lines: Sequence[str]) -> list[Lesson]:
    items = [block for block in read_blocks(lines) if block.kind is BlockKind.ITEM]
    lessons = [_lesson(item_text(lines[item.start : item.end]), item.start, item.end) for item in items]
    return [lesson for lesson in lessons if lesson]


def read_json_lessons(lines: Sequence[str]) -> list[Lesson]:
    """An earlier form. A line that is no lesson is passed over."""
    lessons = []
    for number, line in enumerate(lines):
        try:
            text = "[{date}][{severity}][{category}] {lesson}".format_map(json.loads(line))
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
        lessons.append(_lesson(storable(text), number, number + 1))
    return [lesson for lesson in lessons if lesson]


def _lesson(text: str, start: int, end: int) -> Lesson | None:
    if (match := _LESSON.match(text)) and (severity := match[2].lower()) in SEVERITIES:
        return Lesson(match[1], severity, match[3].strip(), unescape(match[4]), start, end)
    return None
