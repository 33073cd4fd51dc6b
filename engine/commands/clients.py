"""Claude Code and Codex: connecting them, and answering their hooks."""

from dataclasses import dataclass
from typing import Annotated

from engine.clients.events import CONTEXT_LIMITS, PROMPT, SESSION_START, STOP, Client, HookEvent
from engine.clients.sessions import client_key, client_message, is_machine_made
from engine.commands import DryRun
from engine.commands.notes import import_md
from engine.commands.recording import record, reset
from engine.commands.registry import command
from engine.common.report import Result
from engine.context import Context
from engine.errors import InputError
from engine.frontends.client import IS_SUPPORTED
from engine.recall.packet import PacketRequest, packet_for
from engine.recall.visible import Window
from engine.setup.clients.client_files import ClientFiles
from engine.setup.clients.connecting import plan_connect, plan_disconnect
from engine.setup.plan import SetupChanges
from engine.text.unicode import storable

_NEXT_STEP = {
    "claude-code": "Start a new Claude Code session, and it has your memory.",
    "codex": "Codex runs no hook until you approve it: start Codex, type /hooks, and trust these three.",
}


@command("Set-up", "connect claude-code", "connect codex --dry-run", arguments=("client",), only="cli")
def connect(context: Context, client: Client, *, dry_run: DryRun = False) -> SetupChanges:
    """Give Claude Code or Codex this memory: a packet for each prompt, recorded turns, and the tools."""
    if not IS_SUPPORTED:
        raise InputError("hooks need a Unix socket, which this system lacks; `engine mcp` works without")
    flags = ["--agent", context.agent] if context.agent != "main" else []
    flags += ["--workspace", str(context.workspace)] if context.caller.workspace else []
    if context.caller.workspace and not dry_run:
        import_md(context)  # which makes it the agent's workspace, for maintenance too
    result = SetupChanges(dry_run)
    result.follow(plan_connect(ClientFiles.of(client, context.settings.env), context.settings.home, flags))
    if not result.changes:
        result.details.append(f"{client} is already connected.")
    if not dry_run:
        result.details.append(_NEXT_STEP[client])
    return result


@command("Set-up", "disconnect codex", arguments=("client",), only="cli")
def disconnect(context: Context, client: Client, *, dry_run: DryRun = False) -> SetupChanges:
    """Take the hooks and tools out of Claude Code or Codex again. What was recorded is kept."""
    result = SetupChanges(dry_run)
    result.follow(plan_disconnect(ClientFiles.of(client, context.settings.env)))
    if not result.changes:
        result.details.append(f"{client} is not connected.")
    elif not dry_run:
        result.details.append(
            f"{client} is disconnected from its next session on. What was recorded is kept."
        )
    return result


@dataclass
class HookAnswer(Result):
    answer: str  # what the hook is to print


@command("Set-up", only="rpc")
def hook_answer(
    context: Context,
    client: Client,
    event: Annotated[str, "The hook's input, as JSON text."],
    at: Annotated[int, "When the hook ran, in milliseconds since 1970."],
) -> HookAnswer:
    """Give a coding client's prompt its packet, and a new or compacted session its unfinished work."""
    hook = HookEvent.parse(event)
    is_prompt = hook.hook_event_name == PROMPT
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


@command("Set-up", only="rpc", ordered=True)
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
