"""LESSONS.md: adding, searching and tidying it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, zip_longest

from engine.access import Viewer
from engine.errors import InputError
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import read_blocks
from engine.notes.format.lesson_lines import SEVERITIES, Lesson, Severity, read_json_lessons, read_lessons
from engine.notes.format.page import Page, read_lines, served_lines
from engine.notes.format.statement import as_item, given_name, given_text
from engine.notes.state import as_bullets
from engine.settings import BriefingLimits
from engine.store.audit import Cause

_HEADER = ["# LESSONS.md", "", "> Operational lessons - manually maintained.", ""]


def add_lesson(
    workspace: Workspace, cause: Cause, text: str, category: str, severity: str, project: str | None
) -> Changed[Lesson]:
    category = given_name(category, "category")
    if "]" in category:
        raise InputError("category must not contain ]")
    day = str(workspace.store.today())
    lesson = Lesson(day, _severity(severity), category, given_text(text, "the lesson"))

    def edit(pages: Pages) -> Lesson:
        pages[layout.in_project(project, layout.LESSONS)].titled(*_HEADER).append_items(as_item(str(lesson)))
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
    archived = (
        each for file in workspace.own_files(viewer, layout.ARCHIVED_LESSONS) for each in _parsed(file)
    )
    wanted = [_severity(severity)] if severity else SEVERITIES
    return [
        lesson
        for lesson in (*_in_force(workspace, viewer), *archived)
        if lesson.severity in wanted
        and (not category or lesson.category.casefold() == category.strip().casefold())
        and query.strip().casefold() in str(lesson).casefold()
    ]


def _severity(given: str) -> Severity:
    for name in SEVERITIES:
        if name == given.strip().lower():
            return name
    raise InputError(f"severity must be one of {', '.join(SEVERITIES)}, not {given!r:.40}")


def tidy_lessons(pages: Pages, limit: int) -> tuple[int, int, int]:
    """Sorts the lessons within each section. Tells how many were kept, dropped as repeats, and archived."""
    page = pages[layout.LESSONS]
    lessons = read_lessons(page.lines)
    distinct = _newest_first(list(dict.fromkeys(lessons)))
    surplus = [lesson for lesson in distinct[limit:] if limit and lesson.severity != "critical"]
    if surplus:
        pages[layout.ARCHIVED_LESSONS].titled("# Archive — Lessons", "").append_items(
            _lines_of(page, surplus)
        )
    kept = {lesson.start for lesson in distinct} - {lesson.start for lesson in surplus}
    edges = [0, *(block.start for block in read_blocks(page.lines) if block.level), len(page.lines)]
    for start, end in reversed(list(pairwise(edges))):
        places = [lesson for lesson in lessons if start <= lesson.start < end]
        ordered, lines = _newest_first([lesson for lesson in places if lesson.start in kept]), []
        for number, (place, following) in enumerate(zip_longest(places, places[1:])):
            between = page.lines[place.end : following.start] if following else []  # prose stays where it is
            lines += _lines_of(page, ordered[number : number + 1]) + between
        if places:
            page.replace(places[0].start, places[-1].end, lines)
    return len(kept), len(lessons) - len(distinct), len(surplus)


def _in_force(workspace: Workspace, viewer: Viewer) -> list[Lesson]:
    """In file order, as last imported."""
    early = workspace.stored(layout.JSON_LESSONS) if viewer.is_owner else b""
    files = workspace.own_files(viewer, layout.LESSONS)
    return [*read_json_lessons(read_lines(early)), *(each for file in files for each in _parsed(file))]


@lru_cache(maxsize=8)
def _parsed(content: bytes) -> Sequence[Lesson]:
    return tuple(read_lessons(served_lines(read_lines(content))))


def _newest_first(lessons: Sequence[Lesson]) -> list[Lesson]:
    return sorted(lessons, key=lambda lesson: (lesson.date, lesson.gravity), reverse=True)


def _lines_of(page: Page, lessons: Sequence[Lesson]) -> list[str]:
    """Unindented, or a lesson sorted below another would become its child."""
    lines = []
    for lesson in lessons:
        lines += [page.lines[lesson.start].lstrip(), *page.lines[lesson.start + 1 : lesson.end]]
    return lines
