from dataclasses import replace
from typing import Annotated

from engine.commands import SessionId, SessionKeyText
from engine.context import Context
from engine.errors import InputError
from engine.recall.packet import PacketRequest, packet_for
from engine.recall.why import Explanation, explain, explain_trace
from engine.registry import command


@command(
    "Recall", "why", "why p3fa9c41b07", 'why --query "Who is my dentist?"', arguments=("ref",), guests=True
)
def why(
    context: Context,
    ref: Annotated[str | None, "A packet's ref. By default, the last packet."] = None,
    *,
    query: Annotated[str | None, "A prompt to try in a new chat. Its packet is not logged."] = None,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
) -> Explanation:
    """Show a packet's query, each candidate's score by signal, and why it was kept or dropped."""
    viewer = context.viewer
    if query is not None:
        packet = packet_for(context, PacketRequest(viewer, query, log=False))
        if not packet.trace:
            raise InputError(f"no packet would be built ({packet.method})")
        return explain_trace(context.store, packet.trace)
    is_operator = viewer.is_owner and not context.caller.session_key
    return explain(context.store, replace(viewer, every_chat=is_operator), ref, session_id)
