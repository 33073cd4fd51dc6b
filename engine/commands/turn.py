"""A turn in OpenClaw: its packet, its window and its tool results."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from engine.chats.compaction.compactor import Request
from engine.chats.compaction.cut import WindowMessage
from engine.chats.compaction.trimming import keep_whole, limit_for, shorten
from engine.chats.record import Recorded
from engine.commands.recording import in_session, record, recorded_session
from engine.commands.registry import SessionId, SessionKeyText, Source, command
from engine.common import limits
from engine.common.declared import Count, Positive, Seconds
from engine.common.report import Result
from engine.context import Context
from engine.errors import NotFound
from engine.notes.sync.syncing import sync_briefly
from engine.recall.packet import last_prompt
from engine.text.unicode import storable
from engine.turn.plan import PacketOptions, TurnPlan
from engine.turn.prepare import TurnRequest, prepare_turn


@command(
    "context-engine --source chat.jsonl --used-tokens 65000 --max-tokens 200000",
    not_flags=("window", "replayed_summary", "compact_wait_secs", "options"),
    guests=True,
)
def context_engine(
    context: Context,
    source: Source = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    query: Annotated[str | None, "The prompt. By default, the session's last."] = None,
    used_tokens: Annotated[Count | None, "How full the window is."] = None,
    max_tokens: Annotated[Positive | None, "The model's window."] = None,
    compact: Annotated[bool, "Compact, however full the window is."] = False,
    instructions: Annotated[str, "What a model's summary should attend to."] = "",
    sync_only: Annotated[bool, "Record and import changed Markdown, and stop there."] = False,
    window: Annotated[list[WindowMessage] | None, "The host's messages before the prompt."] = None,
    replayed_summary: Annotated[str, "The summary that the host has put before them."] = "",
    compact_wait_secs: Annotated[Seconds | None, "The longest to wait for a model's summary."] = None,
    options: Annotated[PacketOptions | None, "The plugin's settings for the packet."] = None,
) -> TurnPlan:
    """Prepare a turn: record, import changed Markdown, compact if it is due, and build the packet."""
    recorded = Recorded()
    if source:
        recorded = record(context, source, session_id=session_id)
    elif query is None:
        with suppress(NotFound):  # today's host keeps no JSONL files
            recorded = record(context, session_id=session_id)
    if sync_only:
        sync_briefly(context.notes)
        return TurnPlan(details=recorded.details, issues=recorded.issues)

    name = recorded.session_id or session_id or recorded_session(context).name
    context = in_session(context, name)
    prompt = last_prompt(context.store, context.viewer, name) if query is None else query
    sizing = Request(window, used_tokens, max_tokens, compact, instructions, compact_wait_secs)
    plan = prepare_turn(
        context, TurnRequest(name, prompt, sizing, replayed_summary, options or PacketOptions())
    )
    return replace(plan, details=recorded.details + plan.details, issues=recorded.issues)


class Trimmed(Result):
    texts: list[str]
    trimmed: bool
    ref: str


@command(only="rpc", guests=True)
def trim(
    context: Context,
    tool: Annotated[str, "The tool's name, which decides the limits."],
    texts: Annotated[list[str], "The text blocks of its result."],
    *,
    tool_call_id: Annotated[str, "The host's id of the call."] = "",
    max_tokens: Annotated[Positive | None, "In place of the tool's limit for one block."] = None,
    max_chars: Annotated[Positive | None, "In place of the tool's limit for one block."] = None,
) -> Trimmed:
    """Shorten an oversized tool result before the model sees it, keeping the whole for `expand`."""
    limits.require_within(sum(map(len, texts)), limits.MESSAGE_CHARS, "the tool result")
    texts = [storable(text) for text in texts]
    limit = limit_for(tool, max_tokens, max_chars)
    if all(map(limit.admits, texts)):
        return Trimmed(texts, trimmed=False, ref="")
    viewer = context.viewer
    ref = "" if viewer.incognito else keep_whole(context.store, viewer, tool_call_id, "\n".join(texts))
    return Trimmed([shorten(tool, text, limit, ref) for text in texts], trimmed=True, ref=ref)
