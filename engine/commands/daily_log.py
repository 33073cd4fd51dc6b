from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.declared import Count
from engine.registry import command
from engine.report import Result
from engine.workspace import layout
from engine.workspace.daily import write_daily_log
from engine.workspace.unasked import keeps_transcripts


@dataclass
class DailyLog(Result):
    path: Path
    created: bool


@command("Markdown memory", "daily-log", not_flags=("unasked",))
def daily_log(
    context: Context,
    *,
    tool_calls: Annotated[Count, "Add a run summary with this many tool calls."] = 0,
    error: Annotated[str, "Add a run summary with this error."] = "",
    unasked: Annotated[
        bool, "From the plugin: write only a summary, and only if [workspace] allows."
    ] = False,
) -> DailyLog:
    """Create today's log in memory/ if it is absent."""
    notes = context.notes
    path = notes.root / layout.daily_file(context.store.today())
    if unasked and not ((tool_calls or error) and keeps_transcripts(context.store, context.settings)):
        return DailyLog(path, created=False, details=["skipped: not asked for"])
    if unasked and context.is_off_record:
        return DailyLog(path, created=False, details=["skipped: this chat is not recorded"])
    created = write_daily_log(notes, context.cause("daily-log"), tool_calls, error).result
    return DailyLog(path, created, details=[f"{'created' if created else 'exists'}: {path}"])
