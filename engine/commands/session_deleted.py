from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.sessions.withdrawing import withdraw_chat


@command("Sessions", only="rpc", guests=True, ordered=True)
def session_deleted(context: Context) -> Result:
    """Stop serving the caller's chat, which was deleted on the host. `forget --session-id` erases it."""
    if context.key.is_subagent or context.key.is_cron:
        return Result(details=["session_deleted.kept=the host clears such sessions away by itself"])
    return Result(details=[f"session_deleted.withdrawn={withdraw_chat(context.store, context.key)}"])
