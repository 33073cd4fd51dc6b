"""The plan of a turn: what the plugin is to take out of the host's messages, and what to put in."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from engine.access import SessionKey, Viewer
from engine.recall.packet import Packet
from engine.recall.visible import Window
from engine.report import Result
from engine.sessions import window
from engine.sessions.compaction import Compaction, Compactor, Request
from engine.sessions.cut import Budget
from engine.sessions.live import Live, end_of
from engine.sessions.record import find_session
from engine.sessions.summary.outline import TITLE
from engine.sessions.window import Anchored, WindowKey
from engine.store.database import Store
from engine.store.models import ServedPacket, Session


@dataclass(frozen=True)
class Placed:
    text: str
    after: str | None


@dataclass(frozen=True)
class CompactionReport:
    """What was done about the window's size."""

    reason: str = "skipped"
    compacted: bool = False
    handed_back: bool = False  # the host is to compact instead
    tokens_before: int = 0
    tokens_after: int = 0
    first_kept_at: int | None = None  # given if the summary may go into the host's transcript


@dataclass
class Plan(Result):
    """Messages are named by their marks."""

    packet: str = ""
    ref: str = ""
    summary: str | None = None  # None keeps the host's own summary, and "" removes it
    summarised_through: str | None = None
    packets: list[Placed] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    thinking_stripped_through: str | None = None
    compaction: CompactionReport = field(default_factory=CompactionReport)

    def show(self) -> list[str]:
        return [*filter(None, [self.summary, self.packet]), *self.details]


@dataclass(frozen=True)
class Planner:
    store: Store
    compactor: Compactor
    viewer: Viewer
    session_name: str
    make_packet: Callable[[Window], Packet]
    packet_share: float

    def without_window(self, request: Request) -> Plan:
        """For a caller that does not show its messages: the command line, a CLI backend, a compaction."""
        session = self._session()
        compaction = self._compact(session, request)
        seen = Window(self.session_name)
        if summary := compaction.summary:
            seen = replace(seen, since=summary.first_kept_at, quoted=summary.text)
        return _plan(compaction, self.make_packet(seen), self._speaks_for_all(session))

    def for_window(self, request: Request, replayed_summary: str) -> Plan:
        messages, session = request.window or [], self._session()
        key = WindowKey(self.viewer.agent, self.session_name, self.viewer.audience)
        earlier = window.load(self.store, key)
        # An empty window is a new chat, even if word of the reset has not arrived yet.
        ongoing = session if messages or replayed_summary else None
        compaction = self._compact(ongoing, replace(request, window=earlier.weighed(messages)))
        summary = compaction.summary.text if compaction.summary else replayed_summary
        live = Live.read(self.store, session, messages[compaction.kept_from :], summary)

        budget = Budget.of(self.compactor.context, request.max_tokens).window
        additions = earlier.carried_into(live, int(budget * self.packet_share))
        if session and session.audience != self.viewer.audience:
            # Thinking from someone else's turn may quote their packets.
            additions = replace(additions, thinking_stripped_through=live.end)
        packet = self.make_packet(Window(self.session_name, live.since, additions.refs, quoted=summary))
        additions = additions.adding(Anchored(packet.ref, packet.text, packet.refs, live.end))
        if not self.viewer.incognito:
            window.save(self.store, key, additions, compaction.tokens_after, budget)

        plan = _plan(compaction, packet, self._speaks_for_all(session))
        if not compaction.summary and live.forgotten and replayed_summary.startswith(TITLE):
            plan.summary = ""  # we wrote it into the host's transcript, and have since erased it
        return replace(
            plan,
            summarised_through=end_of(messages[: compaction.kept_from]),
            packets=[Placed(anchored.text, anchored.after) for anchored in additions.packets],
            masked=live.masked,
            thinking_stripped_through=additions.thinking_stripped_through,
        )

    def _session(self) -> Session | None:
        with self.store.reading():
            return find_session(self.viewer.agent, self.session_name)

    def _speaks_for_all(self, session: Session | None) -> bool:
        """A guest's summary of the shared main session covers only the guest's own turns."""
        return self.viewer.is_owner or not (session and SessionKey.parse(session.key).is_main)

    def _compact(self, session: Session | None, request: Request) -> Compaction:
        if session is None:
            return Compaction("nothing-recorded", delegate=True)
        return self.compactor.run(session, self.viewer.audience, request)


def last_packet(store: Store, viewer: Viewer, seen: Window) -> Packet | None:
    """The session's last stored packet, unless the window still has it."""
    with store.reading():
        served = ServedPacket.select().filter(
            agent=viewer.agent, session=seen.session, audience=viewer.audience
        )
        row = served.where(ServedPacket.text != "").order_by(ServedPacket.id.desc()).first()
    if row is None or seen.refs.issuperset(refs := json.loads(row.refs)):
        return None
    return Packet(row.ref, row.text, "recovered", refs)


def _plan(compaction: Compaction, packet: Packet, speaks_for_all: bool) -> Plan:
    summary = compaction.summary
    pressure = CompactionReport(
        compaction.reason,
        compaction.compacted,
        compaction.delegate,
        compaction.tokens_before,
        compaction.tokens_after,
        summary.first_kept_at if summary and speaks_for_all else None,
    )
    reported = {
        "cleanse_reason": compaction.reason,
        "cleanse_summary_ref": summary.ref if summary else "none",
        "packet_ref": packet.ref if packet.text else "none",
        "packet_method": packet.method,
        "packet_candidate_count": len(packet.refs),
    }
    details = [f"context_engine.{name}={value}" for name, value in reported.items()]
    return Plan(
        packet.text, packet.ref, summary.text if summary else None, compaction=pressure, details=details
    )
