"""The session state and the gravest lessons, as the packet carries them. Cheap enough for every turn."""

from collections.abc import Sequence
from functools import lru_cache

from engine.notes.daily import UPDATED
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BULLET, BlockKind, plain_title, read_blocks, without_comments
from engine.notes.format.entries import is_placeholder
from engine.notes.format.page import read_lines
from engine.notes.format.pieces import redacted_lines
from engine.notes.lessons import stored_lessons
from engine.notes.state import BLOCKERS, FOCUS, NEXT_STEP, NOTES
from engine.settings import BriefingLimits
from engine.text.redact import redact

TRUNCATED = "[truncated]"


def state_text(workspace: Workspace, limits: BriefingLimits) -> str:
    """Lines that each open with `- `, so that none can pose as a heading of the packet."""
    return _within(_state_lines(workspace.stored(layout.SESSION_STATE)), limits.state_chars)


def lessons_text(workspace: Workspace, limits: BriefingLimits) -> str:
    """Critical before high, and the newest first, so that a lesson just added is seen."""
    grave = [lesson for lesson in stored_lessons(workspace) if lesson.severity in ("critical", "high")]
    ranked = sorted(
        dict.fromkeys(reversed(grave)), key=lambda lesson: (lesson.gravity, lesson.date), reverse=True
    )
    return _within([_line(str(lesson)) for lesson in ranked[: limits.lessons]], limits.lesson_chars)


@lru_cache(maxsize=8)
def _state_lines(content: bytes) -> Sequence[str]:
    """The bridge's three sections if any is filled in, or else the file's own. Notes are never sent."""
    sections = _sections(redacted_lines(read_lines(content)))
    known = {plain_title(title) for title in (FOCUS, NEXT_STEP, BLOCKERS)}
    chosen = [title for title in sections if plain_title(title) in known]
    chosen = chosen or [title for title in sections if plain_title(title) != plain_title(NOTES)]
    return [_line(f"**{title}:** " * bool(title) + "; ".join(sections[title])) for title in chosen]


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


def _line(text: str) -> str:
    return "- " + " ".join(redact(text).split())


def _within(lines: Sequence[str], limit: int) -> str:
    text = "\n".join(lines)
    if len(text) <= limit:
        return text
    if limit < len(TRUNCATED):
        return ""
    kept = text[: max(limit - len(TRUNCATED) - 1, 0)].rstrip()
    return f"{kept}\n{TRUNCATED}".lstrip()
