"""A turn, from the host's window to the plan that the plugin applies. Start at `prepare_turn`."""

import json
import logging
from dataclasses import dataclass, replace
from functools import partial

from engine.access import SessionKey
from engine.chats.compaction import window
from engine.chats.compaction.compactor import Compaction, Compactor, Request
from engine.chats.compaction.cut import Budget
from engine.chats.compaction.window import Anchored, Live, WindowKey, end_of
from engine.chats.record import find_session
from engine.chats.summary.outline import TITLE
from engine.context import Context
from engine.errors import EngineError, ProviderError
from engine.recall.curator import Curator
from engine.recall.packet import Packet, PacketRequest, packet_for
from engine.recall.visible import Window
from engine.store.models import ServedPacket, Session
from engine.turn.plan import CuratorOptions, PacketOptions, Placed, TurnPlan

log = logging.getLogger(__name__)

PACKETS_SHARE = 0.25  # of the window, which packets may fill before they are shed


@dataclass(frozen=True)
class TurnRequest:
    session_name: str
    prompt: str  # empty for a heartbeat, or a call only to compact
    sizing: Request  # the host's messages, and how full they make the window
    replayed_summary: str
    options: PacketOptions


def prepare_turn(context: Context, turn: TurnRequest) -> TurnPlan:
    store, viewer, messages = context.store, context.viewer, turn.sizing.window
    with store.reading():
        session = find_session(viewer.agent, turn.session_name)
    if messages is None:
        return _prepare_without_window(context, turn, session)

    # Compact, counting the packets that earlier turns put in the window.
    window_key = WindowKey(viewer.agent, turn.session_name, viewer.audience)
    earlier = window.load(store, window_key)
    is_new_chat = not messages and not turn.replayed_summary  # even if word of the reset has not arrived
    sizing = replace(turn.sizing, window=earlier.weighed(messages))
    compaction = _compact(context, None if is_new_chat else session, sizing)
    summary = compaction.summary.text if compaction.summary else turn.replayed_summary

    # Work out what the model still sees.
    live = Live.read(store, session, messages[compaction.kept_from :], summary)
    budget = Budget.of(context.settings.context, turn.sizing.max_tokens).window
    additions = earlier.carried_into(live, int(budget * PACKETS_SHARE))
    if session and session.audience != viewer.audience:
        # Thinking from someone else's turn may quote their packets.
        additions = replace(additions, thinking_stripped_through=live.end)

    # Build a packet of what it does not see, and fix its place for the turns to come.
    packet = _packet(context, turn, Window(turn.session_name, live.since, additions.refs, quoted=summary))
    additions = additions.adding(Anchored(packet.ref, packet.text, packet.refs, live.end))
    if not viewer.incognito:
        window.save(store, window_key, additions, compaction.tokens_after, budget)

    plan = TurnPlan.of(compaction, packet, summary_covers_all=_summary_covers_all(context, session))
    if not compaction.summary and live.forgotten and turn.replayed_summary.startswith(TITLE):
        plan.summary = ""  # we wrote it into the host's transcript, and have since erased it
    return replace(
        plan,
        summarised_through=end_of(messages[: compaction.kept_from]),
        packets=[Placed(anchored.text, anchored.after) for anchored in additions.packets],
        masked=live.masked,
        thinking_stripped_through=additions.thinking_stripped_through,
    )


def compactor_for(context: Context) -> Compactor:
    find_model = partial(context.runtime.language_model, "SUMMARY", context.agent)
    return Compactor(context.store, context.settings.context, find_model, context.runtime.serving)


def _prepare_without_window(context: Context, turn: TurnRequest, session: Session | None) -> TurnPlan:
    """Serves a caller that does not show its messages: the command line, a CLI backend, a compaction."""
    compaction = _compact(context, session, turn.sizing)
    visible = Window(turn.session_name)
    if summary := compaction.summary:
        visible = replace(visible, since=summary.first_kept_at, quoted=summary.text)
    packet = _packet(context, turn, visible)
    return TurnPlan.of(compaction, packet, summary_covers_all=_summary_covers_all(context, session))


def _compact(context: Context, session: Session | None, sizing: Request) -> Compaction:
    if session is None or context.viewer.incognito:  # our summary would lack what is not being recorded
        return Compaction("nothing-recorded", delegate=True)
    return compactor_for(context).run(session, context.viewer.audience, sizing)


def _summary_covers_all(context: Context, session: Session | None) -> bool:
    """A guest's summary of the shared main session covers only the guest's own turns."""
    return context.viewer.is_owner or not (session and SessionKey.parse(session.key).is_main)


def _packet(context: Context, turn: TurnRequest, visible: Window) -> Packet:
    """Builds the packet. A failure costs only that: without the rest of the plan the window may overflow."""
    if not turn.prompt:
        return Packet("", "", "skipped: no prompt")
    key, options = context.key, turn.options
    if not (key.is_group or key.is_cron or key.is_subagent):  # there the host leaves MEMORY.md out
        visible = replace(visible, memory_md_chars=options.bootstrap_chars)
    curator = _curator(context, options.curator) if options.curator else None
    try:
        return packet_for(
            context, PacketRequest(context.viewer, turn.prompt, visible, options.limits, curator)
        )
    except EngineError as error:
        log.warning("no packet could be built: %s", error)
        recovered = _last_packet(context, visible) if options.recover else None
        return recovered or Packet("", "", f"skipped: {error}")


def _curator(context: Context, options: CuratorOptions) -> Curator | None:
    try:
        model = context.runtime.language_model("CURATOR", context.agent, options.provider, options.model)
    except ProviderError as error:
        log.warning("the packet was not curated: %s", error)
        return None
    return Curator(model, options.max_tokens, options.candidate_threshold) if model else None


def _last_packet(context: Context, visible: Window) -> Packet | None:
    """Finds the session's last stored packet, unless the window still has it."""
    viewer = context.viewer
    with context.store.reading():
        served = ServedPacket.select().filter(
            agent=viewer.agent, session=visible.session, audience=viewer.audience
        )
        row = served.where(ServedPacket.text != "").order_by(ServedPacket.id.desc()).first()
    if row is None or visible.refs.issuperset(refs := json.loads(row.refs)):
        return None
    return Packet(row.ref, row.text, "recovered", refs)
