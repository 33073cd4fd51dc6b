"""The daily log, memory/YYYY-MM-DD.md."""

from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.dating import stamp
from engine.notes.format.page import Page
from engine.notes.format.statement import as_item
from engine.store.audit import Cause
from engine.text.private import without_private
from engine.text.redact import redact

UPDATED = "Last updated (UTC):"

_SECTIONS = "Session Intent", "Files Modified", "Decisions Made", "Lessons Learned", "Patterns", "Open Items"
_STAMP_WITHIN_LINES = 10
_MAX_ERROR_CHARS = 500


def write_daily_log(
    workspace: Workspace, cause: Cause, tool_calls: int = 0, error: str = ""
) -> Changed[bool]:
    """Adds a run's summary, if there is anything to say. The result tells whether the file was created."""
    store = workspace.store
    summary = [f"- Ran {tool_calls} tool call(s)"] if tool_calls else []
    if error.strip():
        words = " ".join(redact(without_private(error)).split())
        summary += as_item(f"**Error**: {words[:_MAX_ERROR_CHARS]}")

    def edit(pages: Pages) -> bool:
        page, now = pages[layout.daily_file(store.today())], store.now()
        if page.original is None:
            title = f"# Daily Log — {store.today()} ({store.zone})"
            sections = [line for name in _SECTIONS for line in ("", f"## {name}", "- None")]
            page.titled(title, "", f"Created (UTC): {stamp(now)}", updated_line(now), *sections)
        if summary:
            page.start_block()
            page.append([f"### {stamp(now)}", *summary])
            restamp(page, now)
        return page.original is None

    changed = change(workspace, cause, edit)
    workspace.locate(layout.ARCHIVE).mkdir(parents=True, exist_ok=True)
    return changed


def updated_line(now: int) -> str:
    return f"{UPDATED} {stamp(now)}"


def restamp(page: Page, now: int) -> None:
    for number, line in enumerate(page.lines[:_STAMP_WITHIN_LINES]):
        if line.startswith(UPDATED) and len(line.removeprefix(UPDATED).split()) <= 1:
            page.replace(number, number + 1, [updated_line(now)], scaffolding=True)
            return
