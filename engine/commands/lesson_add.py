from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.text.redact import redaction_notice
from engine.workspace.lessons import add_lesson


@dataclass
class LessonAdded(Result):
    line: str
    audit: str | None


@command(
    "Markdown memory",
    'lesson add --category devops --severity high "Back up before an upgrade"',
    name="lesson add",
    arguments=("text",),
)
def lesson_add(
    context: Context,
    text: Annotated[str, "What was learned."],
    *,
    category: Annotated[str, "What it is about, such as devops."],
    severity: Annotated[str, "critical, high, medium or low. Packets carry the first two."] = "medium",
) -> LessonAdded:
    """Add a lesson to LESSONS.md."""
    changed = add_lesson(context.notes, context.cause("lesson add"), text, category, severity)
    line = f"- {changed.result}"
    return LessonAdded(line, changed.audit, details=[line, *redaction_notice(text)])
