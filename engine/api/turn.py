"""The whole turn lane in one call: record, sync, cleanse if needed, assemble."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from engine.api.base import SessionId, SessionKeyText
from engine.api.command import command
from engine.api.compaction import CompactionCommands
from engine.api.recording import Source
from engine.api.search import SearchCommands
from engine.declared import Count, Positive, Seconds
from engine.errors import EngineError, NotFound, ProviderError
from engine.recall.curator import Gate, curate
from engine.sessions.cut import WindowMessage
from engine.sessions.record import Recorded
from engine.settings import BriefingLimits

if TYPE_CHECKING:
    from engine.recall.packet import Packet, PacketRequest
    from engine.recall.visible import Window
    from engine.turn.plan import Plan

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Curator:
    provider: str | None = None
    model: str | None = None
    candidate_threshold: int = Gate.candidate_threshold
    max_tokens: int = Gate.max_tokens


@dataclass(frozen=True)
class PacketOptions:
    """What the plugin's settings, and its host's, say about the packet."""

    limits: BriefingLimits = field(default_factory=BriefingLimits)
    bootstrap_chars: int = 0  # the most of one workspace file that the host puts in the system prompt
    curator: Curator | None = None
    recover: bool = False  # serve the last stored packet when no new one can be built


class TurnCommands(CompactionCommands, SearchCommands):
    @command(
        "Sessions",
        "context-engine --source chat.jsonl --used-tokens 65000 --max-tokens 200000",
        not_flags=("window", "replayed_summary", "cleanse_wait_secs", "options"),
        guests=True,
    )
    def context_engine(
        self,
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
        replay_has_compaction_summary: Annotated[
            bool, "No effect: a packet never repeats the summary."
        ] = False,
        window: Annotated[list[WindowMessage] | None, "The host's messages before the prompt."] = None,
        replayed_summary: Annotated[str, "The summary that the host has put before them."] = "",
        cleanse_wait_secs: Annotated[Seconds | None, "The longest to wait for a model's summary."] = None,
        options: Annotated[PacketOptions | None, "The plugin's settings for the packet."] = None,
    ) -> "Plan":
        """Prepare a turn: record, import changed Markdown, compact if it is due, and build the packet."""
        from engine.recall.packet import PacketRequest
        from engine.sessions.compaction import Request
        from engine.turn.plan import Plan, Planner

        recorded = self._record_first(source, session_id, session_key, by_default=query is None)
        if sync_only:
            self.synced_notes(self.workspace_of(self.key(session_key).agent))
            return Plan(details=recorded.details, issues=recorded.issues)

        name = recorded.session_id or session_id or self.session(None, session_key).name
        session_key = self.key_of(name, session_key)
        viewer = self.viewer(session_key)
        prompt = self.last_prompt(name, session_key) if query is None else query
        make_packet = partial(self._packet, PacketRequest(viewer, prompt), options or PacketOptions())
        planner = Planner(
            self.store, self.compactor, viewer, name, make_packet, self.settings.context_packet.window_share
        )
        request = Request(window, used_tokens, max_tokens, force_cleanse, instructions, cleanse_wait_secs)
        plan = (
            planner.without_window(request)
            if window is None
            else planner.for_window(request, replayed_summary)
        )
        return replace(plan, details=recorded.details + plan.details, issues=recorded.issues)

    def _record_first(
        self, source: Path | None, session_id: str | None, session_key: str | None, by_default: bool
    ) -> Recorded:
        if source:
            return self.record(source, session_id=session_id, session_key=session_key)
        if by_default:
            with suppress(NotFound):  # today's host keeps no JSONL files
                return self.record(session_id=session_id, session_key=session_key)
        return Recorded()

    def _packet(self, request: "PacketRequest", options: PacketOptions, window: "Window") -> "Packet":
        from engine.recall.packet import Packet
        from engine.turn.plan import last_packet

        if not request.prompt:  # a heartbeat, or a call only to compact
            return Packet("", "", "skipped: no prompt")
        key = self.key()
        if not (key.is_group or key.is_cron or key.is_subagent):  # there the host leaves MEMORY.md out
            window = replace(window, memory_md_chars=options.bootstrap_chars)
        curator = self._curator(options.curator, request.prompt) if options.curator else None
        try:
            return self.packet_for(replace(request, window=window, limits=options.limits, curate=curator))
        except EngineError as error:
            # The rest of the plan still holds, and without it the window might overflow.
            log.warning("no packet could be built: %s", error)
            recovered = last_packet(self.store, request.viewer, window) if options.recover else None
            return recovered or Packet("", "", f"skipped: {error}")

    def _curator(self, curator: Curator, prompt: str) -> Callable[[str, int], str] | None:
        try:
            model = self.language_model("CURATOR", curator.provider, curator.model)
        except ProviderError as error:
            log.warning("the packet was not curated: %s", error)
            return None
        gate = Gate(curator.max_tokens, curator.candidate_threshold)
        return (lambda packet, lines: curate(packet, prompt, lines, model, gate)) if model else None
