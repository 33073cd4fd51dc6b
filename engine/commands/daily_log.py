from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.declared import Count
from engine.registry import command
from engine.report import Result
from engine.workspace import layout
from engine.workspace.daily import write_daily_log


@dataclass
class DailyLog(Result):
    path: Path
    created: bool


@command("Markdown memory", "daily-log")
def daily_log(
    context: Context,
    *,
    tool_calls: Annotated[Count, "Add a run summary with this many tool calls."] = 0,
    error: Annotated[str, "Add a run summary with this error."] = "",
) -> DailyLog:
    """Create today's log in memory/ if it is absent."""
    notes = context.notes
    created = write_daily_log(notes, context.cause("daily-log"), tool_calls, error).result
    path = notes.root / layout.daily_file(context.store.today())
    return DailyLog(path, created, details=[f"{'created' if created else 'exists'}: {path}"])
