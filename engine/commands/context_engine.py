from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from engine.commands import SessionId, SessionKeyText, Source
from engine.commands.record import record
from engine.context import Context
from engine.declared import Count, Positive, Seconds
from engine.errors import NotFound
from engine.recall.packet import last_prompt
from engine.registry import command
from engine.sessions.compaction import Request
from engine.sessions.cut import WindowMessage
from engine.sessions.record import Recorded
from engine.turn.options import PacketOptions
from engine.turn.plan import TurnPlan
from engine.turn.prepare import TurnRequest, prepare_turn
from engine.workspace.sync import sync_briefly


@command(
    "Sessions",
    "context-engine --source chat.jsonl --used-tokens 65000 --max-tokens 200000",
    not_flags=("window", "replayed_summary", "cleanse_wait_secs", "options"),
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
    force_cleanse: Annotated[bool, "Compact, however full the window is."] = False,
    instructions: Annotated[str, "What a model's summary should attend to."] = "",
    sync_only: Annotated[bool, "Record and import changed Markdown, and stop there."] = False,
    replay_has_compaction_summary: Annotated[bool, "No effect: a packet never repeats the summary."] = False,
    window: Annotated[list[WindowMessage] | None, "The host's messages before the prompt."] = None,
    replayed_summary: Annotated[str, "The summary that the host has put before them."] = "",
    cleanse_wait_secs: Annotated[Seconds | None, "The longest to wait for a model's summary."] = None,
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

    name = recorded.session_id or session_id or context.session().name
    context = context.in_session(name)
    prompt = last_prompt(context.store, context.viewer, name) if query is None else query
    sizing = Request(window, used_tokens, max_tokens, force_cleanse, instructions, cleanse_wait_secs)
    plan = prepare_turn(
        context, TurnRequest(name, prompt, sizing, replayed_summary, options or PacketOptions())
    )
    return replace(plan, details=recorded.details + plan.details, issues=recorded.issues)
