from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.declared import Count
from engine.registry import command
from engine.report import Result
from engine.workspace import layout
from engine.workspace.lessons import tidy_lessons


@dataclass
class LessonsRendered(Result):
    kept: int
    repeats: int
    archived: int
    audit: str | None


@command("Markdown memory", "lesson render --limit 100", name="lesson render")
def lesson_render(
    context: Context, *, limit: Annotated[Count, "How many to keep in LESSONS.md; 0 keeps all."] = 200
) -> LessonsRendered:
    """Sort LESSONS.md and drop repeats. Lessons past the limit are archived, unless critical."""
    changed = tidy_lessons(context.notes, context.cause("lesson render"), limit)
    done = changed.result
    details = [f"Kept {done.kept} lessons"]
    if done.archived:
        details.append(f"Moved {done.archived} to {layout.ARCHIVED_LESSONS}")
    return LessonsRendered(done.kept, done.repeats, done.archived, changed.audit, details=details)
