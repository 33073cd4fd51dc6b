"""SESSION-STATE.md: what the agent is doing now. An update keeps every section it does not name."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from engine.access import Viewer
from engine.notes.daily import UPDATED, restamp, updated_line
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.editing import add_under_heading, is_titled
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BULLET, BlockKind, plain_title, read_blocks, without_comments
from engine.notes.format.entries import is_placeholder, item_text
from engine.notes.format.page import Page, read_lines, served_lines, split_lines
from engine.notes.format.statement import as_item, given_text
from engine.settings import BriefingLimits
from engine.store.audit import Cause
from engine.text.redact import redact

FOCUS, NEXT_STEP, BLOCKERS, NOTES = SECTIONS = ("Current Focus", "Next Step", "Blockers", "Notes")
_EMPTY = ["- None"]
_TRUNCATED = "[truncated]"


def update_state(
    workspace: Workspace, cause: Cause, project: str | None, texts: Mapping[str, str], reset: bool
) -> str | None:
    """Replaces the sections that have a text, but adds to the notes. Returns the ref of the change."""
    bullets, now = {title: _bullets(text) for title, text in texts.items() if text}, workspace.store.now()

    def edit(pages: Pages) -> None:
        sections = [line for title in SECTIONS for line in ("", f"## {title}", *_EMPTY)]
        page = pages[layout.in_project(project, layout.SESSION_STATE)]
        page.titled("# SESSION-STATE.md", "", updated_line(now), *sections)
        for title in SECTIONS if reset else ():
            _write_section(page, title, _EMPTY, adds=False)
        for title, lines in bullets.items():
            _write_section(page, title, lines, adds=title == NOTES)
        restamp(page, now)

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
    return as_bullets(_state_lines(content), limits.state_chars)


def as_bullets(texts: Sequence[str], limit: int) -> str:
    """Lines that each open with `- `, so that none can pose as a heading of the packet."""
    text = "\n".join("- " + " ".join(redact(each).split()) for each in texts)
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
                if not is_placeholder(words) and not line.startswith(UPDATED):
                    sections.setdefault(title, []).append(words)
    return sections
