from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.settings import BriefingLimits
from engine.text.redact import redaction_notice
from engine.workspace import layout
from engine.workspace.briefing import state_text
from engine.workspace.state import StateUpdate, update_state
from engine.workspace.sync import sync


@dataclass
class SessionState(Result):
    path: Path
    state: str  # as a packet would carry it
    audit: str | None


@command("Markdown memory", 'state --focus "deploy v2" --next "run the tests"', "state")
def state(
    context: Context,
    *,
    focus: Annotated[str, "Replaces Current Focus; each line becomes a bullet."] = "",
    next: Annotated[str, "Replaces Next Step."] = "",
    blockers: Annotated[str, "Replaces Blockers. `None` clears it."] = "",
    note: Annotated[list[str] | None, "Added to Notes. May be repeated."] = None,
    reset: Annotated[bool, "Empty those four sections first."] = False,
    touch: Annotated[bool, "Only bring the time stamp up to date."] = False,
) -> SessionState:
    """Update SESSION-STATE.md, or with no flags show it. Sections of your own are kept."""
    notes, audit = context.notes, None
    update = StateUpdate(focus, next, blockers, tuple(note or ()), reset)
    if touch or update != StateUpdate():
        audit = update_state(notes, context.cause("state"), update).audit
    else:
        sync(notes)
    path, text = notes.root / layout.SESSION_STATE, state_text(notes, BriefingLimits())
    return SessionState(
        path,
        text,
        audit,
        details=[str(path), *text.splitlines(), *redaction_notice(focus, next, blockers, *(note or ()))],
    )
