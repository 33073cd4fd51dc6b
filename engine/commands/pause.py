from engine.commands import SessionKeyText
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.store.pauses import begin_pause


@command("Sessions", "pause", "pause --session-key agent:main:telegram:group:-42", guests=True, ordered=True)
def pause(context: Context, *, session_key: SessionKeyText = None) -> Result:
    """Stop recording a chat until `resume`; by default, the main one. Memory is still recalled in it."""
    if context.key.is_main:  # guests may share it, and have no say over the owner's turns
        context.require_owner()
    if context.key.is_incognito:
        return Result(details=["An incognito chat is never recorded."])
    with context.store.writing():
        is_new = begin_pause(str(context.key), context.store.now())
    return Result(details=["Recording is paused in this chat." if is_new else "Recording is already paused."])
