"""What an agent notes as it works: the daily log, SESSION-STATE.md and LESSONS.md."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise, takewhile, zip_longest

from engine.access import Viewer
from engine.errors import InputError
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.edit.editing import add_section, add_under_heading, is_titled
from engine.notes.folder import Workspace
from engine.notes.format import entries, layout
from engine.notes.format.blocks import BULLET, BlockKind, plain_title, read_blocks, without_comments
from engine.notes.format.dating import stamp
from engine.notes.format.entries import SEVERITIES, Lesson, Severity, is_placeholder, item_text, read_lessons
from engine.notes.format.page import Page, read_lines, served_lines, split_lines
from engine.notes.format.statement import as_item, given_name, given_text
from engine.settings import BriefingLimits
from engine.store.audit import Cause
from engine.text.redact import redact, without_private
from engine.text.split import on_one_line

_UPDATED = "Last updated (UTC):"

_OF_A_DAY = "Session Intent", "Files Modified", "Decisions Made", "Lessons Learned", "Patterns", "Open Items"
_STAMP_WITHIN_LINES = 10
_MAX_ERROR_CHARS = 500
FOCUS, NEXT_STEP, BLOCKERS, NOTES = SECTIONS = ("Current Focus", "Next Step", "Blockers", "Notes")
_EMPTY = ["- None"]
_TRUNCATED = "[truncated]"
_HEADER = ["# LESSONS.md", "", "> Operational lessons - manually maintained.", ""]


def write_daily_log(
    workspace: Workspace, cause: Cause, tool_calls: int = 0, error: str = ""
) -> Changed[bool]:
    """Adds a run's summary, if there is anything to say. The result tells whether the file was created."""
    store = workspace.store
    summary = [f"- Ran {tool_calls} tool call(s)"] if tool_calls else []
    if error.strip():
        words = on_one_line(redact(without_private(error)))
        summary += as_item(f"**Error**: {words[:_MAX_ERROR_CHARS]}")

    def edit(pages: Pages) -> bool:
        page, now = pages[layout.daily_file(store.today())], store.now()
        if page.original is None:
            title = f"# Daily Log — {store.today()} ({store.zone})"
            sections = [line for name in _OF_A_DAY for line in ("", f"## {name}", "- None")]
            page.titled(title, "", f"Created (UTC): {stamp(now)}", f"{_UPDATED} {stamp(now)}", *sections)
        if summary:
            add_section(page, [f"### {stamp(now)}", *summary])
            _restamp(page, now)
        return page.original is None

    changed = change(workspace, cause, edit)
    workspace.locate(layout.ARCHIVE).mkdir(parents=True, exist_ok=True)
    return changed


def _restamp(page: Page, now: int) -> None:
    for number, line in enumerate(page.lines[:_STAMP_WITHIN_LINES]):
        if line.startswith(_UPDATED) and len(line.removeprefix(_UPDATED).split()) <= 1:
            page.replace(number, number + 1, [f"{_UPDATED} {stamp(now)}"], scaffolding=True)
            return


def update_state(
    workspace: Workspace, cause: Cause, project: str | None, texts: Mapping[str, str], reset: bool
) -> str | None:
    """Replaces the sections that have a text, but adds to the notes. Returns the ref of the change."""
    bullets, now = {title: _bullets(text) for title, text in texts.items() if text}, workspace.store.now()

    def edit(pages: Pages) -> None:
        sections = [line for title in SECTIONS for line in ("", f"## {title}", *_EMPTY)]
        page = pages[layout.in_project(project, layout.SESSION_STATE)]
        page.titled("# SESSION-STATE.md", "", f"{_UPDATED} {stamp(now)}", *sections)
        for title in SECTIONS if reset else ():
            _write_section(page, title, _EMPTY, adds=False)
        for title, lines in bullets.items():
            _write_section(page, title, lines, adds=title == NOTES)
        _restamp(page, now)

    return change(workspace, cause, edit).audit


def _write_section(page: Page, title: str, lines: list[str], *, adds: bool) -> None:
    """Its text is what stands under its heading before any subsection or divider."""
    blocks = read_blocks(page.lines)
    headings = (at for at, each in enumerate(blocks, 1) if each.level and is_titled(each.headings[-1], title))
    below = blocks[next(headings, len(blocks)) :]
    own = takewhile(lambda block: block.kind not in (BlockKind.HEADING, BlockKind.DIVIDER), below)
    body = [block for block in own if block.kind is not BlockKind.COMMENT]
    if not body or (adds and not all(is_placeholder(item_text(page.lines[b.start : b.end])) for b in body)):
        add_under_heading(page, title, lines)
        return
    for block in reversed(body[1:]):
        page.delete(block.start, block.end)
    page.replace(body[0].start, body[0].end, lines)


def _bullets(text: str) -> list[str]:
    lines = [line.strip() for line in split_lines(given_text(text, "the state"))]
    words = [BULLET.sub("", line, count=1) if line.startswith(("- ", "* ")) else line for line in lines]
    return [as_item(line)[0] for line in words if line]


def state_for(workspace: Workspace, viewer: Viewer, limits: BriefingLimits) -> str:
    """The caller's state as a packet carries it."""
    content = next(filter(None, workspace.own_files(viewer, layout.SESSION_STATE)), b"")
    return _as_bullets(_state_lines(content), limits.state_chars)


def _as_bullets(texts: Sequence[str], limit: int) -> str:
    """Lines that each open with `- `, so that none can pose as a heading of the packet."""
    text = "\n".join("- " + on_one_line(redact(each)) for each in texts)
    if len(text) <= limit:
        return text
    if limit < len(_TRUNCATED):
        return ""
    return f"{text[: max(limit - len(_TRUNCATED) - 1, 0)].rstrip()}\n{_TRUNCATED}".lstrip()


@lru_cache(maxsize=8)
def _state_lines(content: bytes) -> Sequence[str]:
    """Our three sections if any is filled in, or else the file's own. Notes are never sent."""
    sections = _sections(served_lines(read_lines(content)))
    known = {plain_title(title) for title in (FOCUS, NEXT_STEP, BLOCKERS)}
    chosen = [title for title in sections if plain_title(title) in known]
    chosen = chosen or [title for title in sections if plain_title(title) != plain_title(NOTES)]
    return [f"**{title}:** " * bool(title) + "; ".join(sections[title]) for title in chosen]


def _sections(lines: Sequence[str]) -> dict[str, list[str]]:
    """What each section says. A subsection counts as part of it, and "" stands for the file's opening."""
    sections: dict[str, list[str]] = {}
    title, level = "", 6
    for block in read_blocks(lines):
        if block.kind is BlockKind.HEADING and block.level <= level:
            is_file_title = block.level == 1 and not sections and not title
            title, level = ("", 6) if is_file_title else (block.headings[-1], block.level)
        elif block.kind not in (BlockKind.COMMENT, BlockKind.DIVIDER, BlockKind.FRONT_MATTER):
            for line in without_comments("\n".join(lines[block.start : block.end])).split("\n"):
                bullet = BULLET.match(line)
                words = line[bullet.end() :] if bullet else line.lstrip("# ")
                if not is_placeholder(words) and not line.startswith(_UPDATED):
                    sections.setdefault(title, []).append(words)
    return sections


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
    return _as_bullets([str(each) for each in ranked[: limits.lessons]], limits.lesson_chars)


def search_lessons(
    workspace: Workspace, viewer: Viewer, query: str, category: str | None, severity: str | None
) -> list[Lesson]:
    archived = chain(*map(_parsed, workspace.own_files(viewer, layout.ARCHIVED_LESSONS)))
    wanted = [_severity(severity)] if severity else SEVERITIES
    return [
        lesson
        for lesson in (*_in_force(workspace, viewer), *archived)
        if lesson.severity in wanted
        and (not category or lesson.category.casefold() == category.strip().casefold())
        and query.strip().casefold() in str(lesson).casefold()
    ]


def _severity(given: str) -> Severity:
    if (name := given.strip().lower()) in SEVERITIES:
        return name
    raise InputError(f"severity must be one of {', '.join(SEVERITIES)}, not {given!r:.40}")


def tidy_lessons(pages: Pages, limit: int) -> tuple[int, int, int]:
    """Sorts the lessons within each section. Tells how many were kept, dropped as repeats, and archived."""
    page = pages[layout.LESSONS]
    lessons = read_lessons(page.lines)
    distinct = _newest_first(list(dict.fromkeys(lessons)))
    surplus = [lesson for lesson in distinct[limit:] if limit and lesson.severity != "critical"]
    if surplus:
        archive = pages[layout.ARCHIVED_LESSONS].titled("# Archive — Lessons", "")
        archive.append_items(_lines_of(page, surplus))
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
    return [
        *entries.read_json_lessons(read_lines(early)),
        *(each for file in files for each in _parsed(file)),
    ]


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
