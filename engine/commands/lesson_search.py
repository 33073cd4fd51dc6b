from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.declared import Positive
from engine.registry import command
from engine.report import Result
from engine.workspace import layout
from engine.workspace.lesson_lines import Lesson
from engine.workspace.lessons import search_lessons
from engine.workspace.sync import sync


@dataclass
class Lessons(Result):
    lessons: list[Lesson]


@command("Markdown memory", "lesson search backup", name="lesson search", arguments=("query",))
def lesson_search(
    context: Context,
    query: Annotated[str, "Text to look for, in any letter case."] = "",
    *,
    category: Annotated[str | None, "Only those of this category."] = None,
    severity: Annotated[str | None, "Only those of this severity."] = None,
    limit: Annotated[Positive, "The most lessons to list."] = 20,
) -> Lessons:
    """List lessons in file order, the archived ones last."""
    notes = context.notes
    sync(notes)
    lessons = search_lessons(notes, query, category, severity)[:limit]
    nothing = "No matching lessons." if notes.stored(layout.LESSONS) else "No lessons found."
    return Lessons(lessons, details=[f"- {lesson}" for lesson in lessons] or [nothing])
