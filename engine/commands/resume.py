from engine.commands import SessionKeyText
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.store.pauses import end_pause


@command("Sessions", "resume", guests=True, ordered=True)
def resume(context: Context, *, session_key: SessionKeyText = None) -> Result:
    """Record a paused chat again. What was said in the pause stays out."""
    if context.key.is_main:
        context.require_owner()
    with context.store.writing():
        was_paused = end_pause(str(context.key), context.store.now())
    if context.is_off_record:
        return Result(
            details=["This chat is not recorded, because it is incognito or a setting leaves it out."]
        )
    resumed = "Recording again. What was said in the pause was not kept."
    return Result(details=[resumed if was_paused else "Recording was not paused."])
