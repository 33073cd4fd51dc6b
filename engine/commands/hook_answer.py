from dataclasses import dataclass
from typing import Annotated

from engine.clients.events import CONTEXT_LIMITS, PROMPT, SESSION_START, Client, HookEvent
from engine.context import Context
from engine.recall.packet import PacketRequest, packet_for
from engine.recall.visible import Window
from engine.registry import command
from engine.report import Result
from engine.sessions.clients import client_key, is_machine_made
from engine.spool import deliver_spool
from engine.text.unicode import storable


@dataclass
class HookAnswer(Result):
    answer: str  # what the hook is to print


@command("Sessions", only="rpc")
def hook_answer(
    context: Context,
    client: Client,
    event: Annotated[str, "The hook's input, as JSON text."],
    at: Annotated[int, "When the hook ran, in milliseconds since 1970."],
) -> HookAnswer:
    """Give a coding client's prompt its packet, and a new or compacted session its unfinished work."""
    hook = HookEvent.parse(event)
    is_prompt = hook.hook_event_name == PROMPT
    if not is_prompt:
        deliver_spool(context)  # only a prompt must not wait for the write lock
    prompt = storable(hook.prompt or "")
    starts_afresh = hook.hook_event_name == SESSION_START and hook.source in ("startup", "clear", "compact")
    if not starts_afresh and (not is_prompt or hook.by_machine or is_machine_made(prompt)):
        return HookAnswer("")

    context = context.as_caller(session_key=str(client_key(context.agent, client, hook.cwd)))
    # The client keeps each packet in its history until it compacts.
    served = context.store.query("recall/refs_served", agent=context.agent, session=hook.session_id, at=at)
    window = Window(hook.session_id, refs=frozenset(ref for (ref,) in served))
    request = PacketRequest(context.viewer, prompt, window, resume=starts_afresh, size=CONTEXT_LIMITS[client])
    return HookAnswer(hook.answer(packet_for(context, request).text))
