from typing import Annotated

from engine.access import SessionKey
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.sessions.record import delegate as record_delegation


@command("Sessions", only="rpc", guests=True, ordered=True)
def delegate(context: Context, child_key: Annotated[str, "The subagent's session key."]) -> Result:
    """Give a subagent the caller's audience."""
    record_delegation(context.store, SessionKey.parse(child_key, context.agent), context.viewer.audience)
    return Result()
