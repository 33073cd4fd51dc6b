"""One lesson: `- [2026-03-04][high][devops] Back up first`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from engine.notes.format.blocks import BlockKind, read_blocks
from engine.notes.format.dating import Moment, parse_day
from engine.notes.format.entries import item_text
from engine.notes.format.statement import unescape
from engine.text.unicode import storable

Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

_LESSON = re.compile(r"\[(\d{4}-\d\d-\d\d)\] ?\[ ?(\w++) ?\] ?\[([^\]\n]++)\]\s*+(.+)", re.DOTALL)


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
    def moment(self) -> Moment | None:
        day = parse_day(self.date)
        return Moment(day) if day else None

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
    match = _LESSON.match(text)
    severity = next((name for name in SEVERITIES if match and name == match[2].lower()), None)
    if not match or not severity:
        return None
    return Lesson(match[1], severity, match[3].strip(), unescape(match[4]), start, end)
