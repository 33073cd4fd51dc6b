"""LESSONS.md: adding, searching and tidying it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.access import Viewer
from engine.errors import InputError
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.edit.placing import append_items
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, read_blocks
from engine.notes.format.lesson_lines import SEVERITIES, Lesson, read_json_lessons, read_lessons
from engine.notes.format.page import Page, read_lines, served_lines
from engine.notes.format.statement import as_item, given_name, given_text
from engine.notes.state import as_bullets
from engine.settings import BriefingLimits
from engine.store.audit import Cause

_HEADER = ["# LESSONS.md", "", "> Operational lessons - manually maintained.", ""]
_ARCHIVE_HEADER = ["# Archive — Lessons", ""]


@dataclass(frozen=True)
class Tidied:
    kept: int
    repeats: int
    archived: int


def add_lesson(
    workspace: Workspace, cause: Cause, text: str, category: str, severity: str, project: str | None
) -> Changed[Lesson]:
    category = given_name(category, "category")
    if "]" in category:
        raise InputError("category must not contain ]")
    day = str(workspace.store.today())
    lesson = Lesson(day, SEVERITIES[_severity_rank(severity)], category, given_text(text, "the lesson"))

    def edit(pages: Pages) -> Lesson:
        _append(pages[layout.in_project(project, layout.LESSONS)], _HEADER, as_item(str(lesson)))
        return lesson

    return change(workspace, cause, edit)


def lessons_for(workspace: Workspace, viewer: Viewer, limits: BriefingLimits) -> str:
    """For a packet: critical before high, and the newest first, so that one just added is seen."""
    grave = [each for each in _in_force(workspace, viewer) if each.severity in ("critical", "high")]
    ranked = sorted(dict.fromkeys(reversed(grave)), key=lambda each: (each.gravity, each.date), reverse=True)
    return as_bullets([str(each) for each in ranked[: limits.lessons]], limits.lesson_chars)


def search_lessons(
    workspace: Workspace, viewer: Viewer, query: str, category: str | None, severity: str | None
) -> list[Lesson]:
    lessons = _in_force(workspace, viewer)
    lessons += [
        each for file in workspace.own_files(viewer, layout.ARCHIVED_LESSONS) for each in _parsed(file)
    ]
    if category:
        lessons = [lesson for lesson in lessons if lesson.category.casefold() == category.strip().casefold()]
    if severity:
        wanted = SEVERITIES[_severity_rank(severity)]
        lessons = [lesson for lesson in lessons if lesson.severity == wanted]
    return [lesson for lesson in lessons if query.strip().casefold() in str(lesson).casefold()]


def tidy_lessons(workspace: Workspace, cause: Cause, limit: int) -> Changed[Tidied]:
    """Sort the lessons within each section and drop repeats. Prose stays where it is.

    Those past `limit` (0 for none) go to the archive, unless they are critical.
    """

    def edit(pages: Pages) -> Tidied:
        page = pages[layout.LESSONS]
        lessons = read_lessons(page.lines)
        distinct = _newest_first(list(dict.fromkeys(lessons)))
        surplus = [lesson for lesson in distinct[limit:] if limit and lesson.severity != "critical"]
        if surplus:
            _append(pages[layout.ARCHIVED_LESSONS], _ARCHIVE_HEADER, _lines_of(page, surplus))
        kept = {lesson.start for lesson in distinct} - {lesson.start for lesson in surplus}
        for run in reversed(_runs(page, lessons)):
            ordered = _newest_first([lesson for lesson in run if lesson.start in kept])
            _rewrite(page, run, ordered)
        return Tidied(len(kept), len(lessons) - len(distinct), len(surplus))

    return change(workspace, cause, edit)


def _in_force(workspace: Workspace, viewer: Viewer) -> list[Lesson]:
    """In file order, as last imported."""
    early = workspace.stored(layout.JSON_LESSONS) if viewer.is_owner else b""
    files = workspace.own_files(viewer, layout.LESSONS)
    return [*read_json_lessons(read_lines(early)), *(each for file in files for each in _parsed(file))]


@lru_cache(maxsize=8)
def _parsed(content: bytes) -> Sequence[Lesson]:
    return tuple(read_lessons(served_lines(read_lines(content))))


def _severity_rank(severity: str) -> int:
    for rank, name in enumerate(SEVERITIES):
        if name == severity.strip().lower():
            return rank
    raise InputError(f"severity must be one of {', '.join(SEVERITIES)}, not {severity!r:.40}")


def _append(page: Page, header: list[str], lines: list[str]) -> None:
    if not page.lines:
        page.append(header, scaffolding=True)
    append_items(page, lines)


def _newest_first(lessons: Sequence[Lesson]) -> list[Lesson]:
    return sorted(lessons, key=lambda lesson: (lesson.date, lesson.gravity), reverse=True)


def _lines_of(page: Page, lessons: Sequence[Lesson]) -> list[str]:
    """Unindented, or a lesson sorted below another would become its child."""
    lines = []
    for lesson in lessons:
        lines += [page.lines[lesson.start].lstrip(), *page.lines[lesson.start + 1 : lesson.end]]
    return lines


def _runs(page: Page, lessons: Sequence[Lesson]) -> list[list[Lesson]]:
    """The lessons of each section."""
    by_line = {lesson.start: lesson for lesson in lessons}
    runs: list[list[Lesson]] = [[]]
    for block in read_blocks(page.lines):
        if block.kind is BlockKind.HEADING:
            runs.append([])
        elif block.start in by_line:
            runs[-1].append(by_line[block.start])
    return [run for run in runs if run]


def _rewrite(page: Page, places: Sequence[Lesson], ordered: Sequence[Lesson]) -> None:
    """Put `ordered` where `places` stood, as one hunk, keeping whatever lay between them."""
    lines: list[str] = []
    position = places[0].start
    for number, place in enumerate(places):
        lines += page.lines[position : place.start] + _lines_of(page, ordered[number : number + 1])
        position = place.end
    page.replace(places[0].start, position, lines)
