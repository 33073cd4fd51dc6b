from typing import Annotated

from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.sessions.record import add_reset, find_session


@command("Sessions", only="rpc", guests=True, ordered=True)
def reset(
    context: Context,
    session_id: Annotated[str, "The host's id of the session."],
    at: Annotated[int | None, "When, in milliseconds since 1970. By default, now."] = None,
) -> Result:
    """Note a /new or /reset: what came before has left the model's window."""
    with context.store.writing():
        if session := find_session(context.agent, session_id):
            add_reset(context.store, session, at or context.store.now())
    return Result()
