"""Blanking a message: its words go and its identity stays, so that no backfill brings it back."""

import re
from collections.abc import Sequence

from engine.access import OWNER
from engine.index.passages import remove_messages
from engine.sessions.project import tool_calls
from engine.store.database import Store
from engine.store.models import Message, Session

FORGET_TOOL = "memory_forget"

_CONFIRMED = re.compile(r'"yes": (?:true|"true")')
_BY_COMMAND = re.compile(r"\b(?:engine|moon) (?:--json )?forget\b[^\n]{0,500}? --yes\b")
_COMMAND_TOOLS = ("exec", "bash")


def blank(store: Store, message_ids: Sequence[int]) -> None:
    """Needs `store.writing()`."""
    remove_messages(store, message_ids)
    store.query("forget/blank_messages", ids=list(message_ids))


def blank_requests(store: Store, session: Session, added: Sequence[Message]) -> list[Message]:
    """Blanks each new turn that carried out a `forget`, and returns the other messages.

    Such a turn is recorded after the erasure, and it names what was erased. Needs `store.writing()`.
    """
    moments = [message for message in added if _confirms_forget(message)]
    blanked = {id for message in moments for id in _turn_around(store, session, message)}
    if added and added[0].role != "user":  # the rest of a turn whose start came earlier
        opening, *_ = turn = _turn_around(store, session, added[0])
        if Message.get_by_id(opening).forgotten:
            blanked.update(id for id in turn if id >= added[0].id)
    if blanked:
        blank(store, sorted(blanked))
    return [message for message in added if message.id not in blanked]


def _turn_around(store: Store, session: Session, message: Message) -> list[int]:
    rows = store.query("forget/turn_around", session_id=session.id, at=message.at, id=message.id)
    return [id for (id,) in rows]


def _confirms_forget(message: Message) -> bool:
    if message.audience != OWNER or "forget" not in (message.blocks or ""):
        return False
    return any(_is_confirmed(tool, arguments) for tool, arguments in tool_calls(message))


def _is_confirmed(tool: str, arguments: str) -> bool:
    if tool in _COMMAND_TOOLS:
        return bool(_BY_COMMAND.search(arguments))
    # With tool search on, the host wraps the call in one named tool_call.
    is_forget = tool.endswith(FORGET_TOOL) or (tool == "tool_call" and FORGET_TOOL in arguments)
    return is_forget and bool(_CONFIRMED.search(arguments))
