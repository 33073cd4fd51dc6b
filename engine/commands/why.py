from dataclasses import replace
from typing import Annotated

from engine.commands import SessionId, SessionKeyText
from engine.context import Context
from engine.recall.why import Explanation, explain
from engine.registry import command


@command("Recall", "why", "why p3fa9c41b07", arguments=("ref",), guests=True)
def why(
    context: Context,
    ref: Annotated[str | None, "A packet's ref. By default, the last packet."] = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
) -> Explanation:
    """Show a packet's query, each candidate's score by signal, and why it was kept or dropped."""
    viewer = context.viewer
    is_operator = viewer.is_owner and not context.caller.session_key
    return explain(context.store, replace(viewer, every_chat=is_operator), ref, session_id)
