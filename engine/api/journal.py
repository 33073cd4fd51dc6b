"""The memory bridge's scripts as commands: lessons, the session state and the daily log."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from engine.api.command import command
from engine.api.markdown import MarkdownCommands
from engine.declared import Count, Positive
from engine.report import Result
from engine.settings import BriefingLimits
from engine.workspace import layout

if TYPE_CHECKING:
    from engine.workspace.lesson_lines import Lesson


@dataclass
class LessonAdded(Result):
    line: str
    audit: str | None


@dataclass
class Lessons(Result):
    lessons: list["Lesson"]


@dataclass
class LessonsRendered(Result):
    kept: int
    repeats: int
    archived: int
    audit: str | None


@dataclass
class SessionState(Result):
    path: Path
    state: str  # as a packet would carry it
    audit: str | None


@dataclass
class DailyLog(Result):
    path: Path
    created: bool


class JournalCommands(MarkdownCommands):
    @command(
        "Markdown memory",
        'lesson add --category devops --severity high "Back up before an upgrade"',
        name="lesson add",
        arguments=("text",),
    )
    def lesson_add(
        self,
        text: Annotated[str, "What was learned."],
        *,
        category: Annotated[str, "What it is about, such as devops."],
        severity: Annotated[str, "critical, high, medium or low. Packets carry the first two."] = "medium",
    ) -> LessonAdded:
        """Add a lesson to LESSONS.md."""
        from engine.workspace.lessons import add_lesson

        changed = add_lesson(self.notes, self.cause("lesson add"), text, category, severity)
        line = f"- {changed.result}"
        return LessonAdded(line, changed.audit, details=[line])

    @command("Markdown memory", "lesson search backup", name="lesson search", arguments=("query",))
    def lesson_search(
        self,
        query: Annotated[str, "Text to look for, in any letter case."] = "",
        *,
        category: Annotated[str | None, "Only those of this category."] = None,
        severity: Annotated[str | None, "Only those of this severity."] = None,
        limit: Annotated[Positive, "The most lessons to list."] = 20,
    ) -> Lessons:
        """List lessons in file order, the archived ones last."""
        from engine.workspace.lessons import search_lessons
        from engine.workspace.sync import sync

        notes = self.notes
        sync(notes)
        lessons = search_lessons(notes, query, category, severity)[:limit]
        nothing = "No matching lessons." if notes.stored(layout.LESSONS) else "No lessons found."
        return Lessons(lessons, details=[f"- {lesson}" for lesson in lessons] or [nothing])

    @command("Markdown memory", "lesson render --limit 100", name="lesson render")
    def lesson_render(
        self, *, limit: Annotated[Count, "How many to keep in LESSONS.md; 0 keeps all."] = 200
    ) -> LessonsRendered:
        """Sort LESSONS.md and drop repeats. Lessons past the limit are archived, unless critical."""
        from engine.workspace.lessons import tidy_lessons

        changed = tidy_lessons(self.notes, self.cause("lesson render"), limit)
        done = changed.result
        details = [f"Kept {done.kept} lessons"]
        if done.archived:
            details.append(f"Moved {done.archived} to {layout.ARCHIVED_LESSONS}")
        return LessonsRendered(done.kept, done.repeats, done.archived, changed.audit, details=details)

    @command("Markdown memory", 'state --focus "deploy v2" --next "run the tests"', "state")
    def state(
        self,
        *,
        focus: Annotated[str, "Replaces Current Focus; each line becomes a bullet."] = "",
        next: Annotated[str, "Replaces Next Step."] = "",
        blockers: Annotated[str, "Replaces Blockers. `None` clears it."] = "",
        note: Annotated[list[str] | None, "Added to Notes. May be repeated."] = None,
        reset: Annotated[bool, "Empty those four sections first."] = False,
        touch: Annotated[bool, "Only bring the time stamp up to date."] = False,
    ) -> SessionState:
        """Update SESSION-STATE.md, or with no flags show it. Sections of your own are kept."""
        from engine.workspace.briefing import state_text
        from engine.workspace.state import StateUpdate, update_state
        from engine.workspace.sync import sync

        notes, audit = self.notes, None
        update = StateUpdate(focus, next, blockers, tuple(note or ()), reset)
        if touch or update != StateUpdate():
            audit = update_state(notes, self.cause("state"), update).audit
        else:
            sync(notes)
        path, text = notes.root / layout.SESSION_STATE, state_text(notes, BriefingLimits())
        return SessionState(path, text, audit, details=[str(path), *text.splitlines()])

    @command("Markdown memory", "daily-log")
    def daily_log(
        self,
        *,
        tool_calls: Annotated[Count, "Add a run summary with this many tool calls."] = 0,
        error: Annotated[str, "Add a run summary with this error."] = "",
    ) -> DailyLog:
        """Create today's log in memory/ if it is absent."""
        from engine.workspace.daily import write_daily_log

        notes = self.notes
        created = write_daily_log(notes, self.cause("daily-log"), tool_calls, error).result
        path = notes.root / layout.daily_file(self.store.today())
        return DailyLog(path, created, details=[f"{'created' if created else 'exists'}: {path}"])
