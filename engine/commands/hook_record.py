from typing import Annotated

from engine.clients.events import PROMPT, SESSION_START, STOP, Client, HookEvent
from engine.commands.record import record
from engine.commands.reset import reset
from engine.context import Context
from engine.errors import InputError
from engine.registry import command
from engine.report import Result
from engine.sessions.clients import client_key, client_message


@command("Sessions", only="rpc", ordered=True)
def hook_record(
    context: Context,
    client: Client,
    event: Annotated[str, "The hook's input, as JSON text."],
    at: Annotated[int, "When the hook ran, in milliseconds since 1970."],
) -> Result:
    """Record the prompt, the reply or the compaction that a coding client's hook reports."""
    try:
        hook = HookEvent.parse(event)
    except InputError as error:
        return Result(issues=[str(error)])  # not raised, or the spool would keep it for another try
    context = context.as_caller(session_key=str(client_key(context.agent, client, hook.cwd)))
    turn = hook.prompt_id or hook.turn_id
    if hook.hook_event_name == SESSION_START and hook.source in ("compact", "clear"):
        return reset(context, hook.session_id, at)
    if hook.hook_event_name == PROMPT and hook.prompt:
        message = client_message("user", hook.prompt, at, turn, by_machine=hook.by_machine)
    elif hook.hook_event_name == STOP and hook.last_assistant_message:
        message = client_message("assistant", hook.last_assistant_message, at, turn)
    else:
        return Result()
    return record(context, session_id=hook.session_id, messages=[message])
