from typing import Annotated

from engine.access import SessionKey
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.sessions.record import delegate as record_delegation
from engine.store.pauses import begin_pause


@command("Sessions", only="rpc", guests=True, ordered=True)
def delegate(context: Context, child_key: Annotated[str, "The subagent's session key."]) -> Result:
    """Give a subagent the caller's audience. One started from an unrecorded chat is not recorded either."""
    child = SessionKey.parse(child_key, context.agent)
    record_delegation(context.store, child, context.viewer.audience)
    if context.is_off_record and not child.is_incognito:
        with context.store.writing():
            begin_pause(str(child), at=0)
    return Result()
