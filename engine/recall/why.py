"""The reasons for a packet: kept when it is built, and shown by `engine why`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec

from engine.access import Viewer
from engine.common.report import Result, Table
from engine.errors import NotFound
from engine.recall.ranking import Ranking, Signals
from engine.recall.render import one_line
from engine.recall.selection import Verdict
from engine.store.database import Store
from engine.store.models import ServedPacket

_PREVIEW_CHARS = 80
_IN_THE_PACKET = (Verdict.KEPT, Verdict.LATER_WORD)
_MOST_DETAILS = 8
_IN_PLAIN_WORDS = {
    "keyword": "same words",
    "meaning": "similar meaning",
    "neighbours": "next to a match",
    "answer": "answers a matching question",
    "session": "in a matching chat",
    "voice": "not a person's words",
    "opening": "deep in a message",
    "statement": "is a question",
    "speaker": "by the person named",
    "date": "on the day named",
    "dated": "names a time",
    "taste": "states a taste",
    "standing": "archived or faded",
}
# Packets logged in format 5 list their signals in this order, without names.
_FORMAT_5_SIGNALS = (
    *("keyword", "meaning", "neighbours", "answer", "session", "voice"),
    *("opening", "statement", "speaker", "date", "dated", "standing"),
)


@dataclass(frozen=True)
class Trace:
    ref: str
    viewer: Viewer
    session: str | None
    query: str
    ranking: Ranking
    verdicts: dict[int, Verdict]  # by passage id
    text: str
    refs: list[str]
    elapsed_ms: float


@dataclass(frozen=True)
class Reason:
    ref: str
    verdict: str
    score: float
    signals: dict[str, float]
    text: str  # the start of the passage
    passage: str
    is_kept: bool


@dataclass
class Explanation(Result):
    ref: str
    at: datetime
    session_id: str | None
    query: str
    method: str
    elapsed_ms: float
    packet: str
    candidates: list[Reason]
    signal_labels: dict[str, str] = field(default_factory=_IN_PLAIN_WORDS.copy)

    def show(self) -> Iterable[str | Table]:
        yield from self.details[:2]
        kept = [reason for reason in self.candidates if reason.is_kept]
        left_out = [reason for reason in self.candidates if not reason.is_kept]
        if kept:
            rows = [(r.ref, _preview(r), f"{r.score:.2f}", _sum_of(r.signals)) for r in kept]
            yield Table(["ref", "text", "score", "made of"], rows, "Kept")
        if left_out:
            rows = [(r.ref, _preview(r), f"{r.score:.2f}", r.verdict) for r in left_out]
            yield Table(["ref", "text", "score", "because"], rows, "Left out")


def log_packet(store: Store, trace: Trace) -> None:
    """The turn does not wait for this. Candidates are kept by id, so no copy of their text outlives them."""
    at = store.now()

    def write() -> None:
        judged = [(found, trace.verdicts[found.id]) for found in trace.ranking.considered]
        kept = {found.ref: found.score for found, verdict in judged if verdict in _IN_THE_PACKET}
        candidates = [
            (found.id, found.ref, verdict, _in_thousandths(found.signals)) for found, verdict in judged
        ]
        store.query(
            "recall/log_packet",
            ref=trace.ref,
            agent=trace.viewer.agent,
            audience=trace.viewer.audience,
            session=trace.session,
            at=at,
            method=trace.ranking.method,
            elapsed_ms=trace.elapsed_ms,
            query=trace.query,
            refs=trace.refs,
            text=trace.text,
            candidates=candidates,
        )
        store.query("recall/log_access", at=at, route="packet", scores=kept)

    store.defer(write)


def _in_thousandths(signals: Signals) -> dict[str, int]:
    return {name: int(value * 1000) for name, value in zip(signals._fields, signals, strict=True) if value}


def _logged_signals(logged: dict[str, int] | list[int]) -> dict[str, float]:
    by_name = logged if isinstance(logged, dict) else dict(zip(_FORMAT_5_SIGNALS, logged, strict=True))
    return {
        name: by_name.get(name, 0) / 1000 for name in dict.fromkeys([*_FORMAT_5_SIGNALS, *Signals._fields])
    }


def explain(store: Store, viewer: Viewer, ref: str | None, session: str | None) -> Explanation:
    store.flush(1)
    with store.reading():
        packet = _find(viewer, ref, session)
        logged = msgspec.json.decode(packet.candidates)
        # A rebuild deals passage ids out afresh, so the ref must agree too.
        texts = {
            (i, r): text for i, r, text in store.query("recall/previews", ids=[row[0] for row in logged])
        }
    reasons = [
        _reason(found_ref, verdict, thousandths, texts.get((passage_id, found_ref), ""))
        for passage_id, found_ref, verdict, thousandths in logged
    ]
    at = datetime.fromtimestamp(packet.at // 1000, UTC)
    return _with_details(
        Explanation(
            packet.ref,
            at,
            packet.session,
            packet.query,
            packet.method,
            packet.elapsed_ms,
            packet.text,
            reasons,
        )
    )


def explain_trace(store: Store, trace: Trace) -> Explanation:
    """Explains a packet that has just been built, and need not have been logged."""
    reasons = [
        _reason(found.ref, trace.verdicts[found.id], _in_thousandths(found.signals), found.text)
        for found in trace.ranking.considered
    ]
    at, method = datetime.fromtimestamp(store.now() // 1000, UTC), trace.ranking.method
    return _with_details(
        Explanation(trace.ref, at, trace.session, trace.query, method, trace.elapsed_ms, trace.text, reasons)
    )


def _reason(ref: str, verdict: str, thousandths: dict[str, int] | list[int], text: str) -> Reason:
    signals, passage = _logged_signals(thousandths), one_line(text)
    score = round(sum(signals.values()), 3)
    return Reason(ref, verdict, score, signals, passage[:_PREVIEW_CHARS], passage, verdict in _IN_THE_PACKET)


def _with_details(why: Explanation) -> Explanation:
    why.details = [
        f"Packet {why.ref} at {why.at:%Y-%m-%d %H:%M} UTC: {len(why.packet):,} characters "
        f"in {why.elapsed_ms:.0f} ms ({why.method})",
        f"Query: {one_line(why.query)}",
        *(
            f"{r.ref} {r.score:.2f} ({_sum_of(r.signals)}): {r.verdict}"
            for r in why.candidates[:_MOST_DETAILS]
        ),
    ]
    return why


def _find(viewer: Viewer, ref: str | None, session: str | None) -> ServedPacket:
    packets = ServedPacket.select().where(ServedPacket.agent == viewer.agent).order_by(ServedPacket.id.desc())
    if not viewer.every_chat:
        packets = packets.where(ServedPacket.audience == viewer.audience)
    if ref:
        packets = packets.where(ServedPacket.ref == ref.strip("[] ").lower())
    if session:
        packets = packets.where(ServedPacket.session == session)
    packet: ServedPacket | None = packets.first()
    if not packet:
        raise NotFound(f"there is no packet {ref}" if ref else "no packet has been built yet")
    return packet


def _preview(reason: Reason) -> str:
    return reason.text if reason.text == reason.passage else f"{reason.text.rstrip()}…"


def _sum_of(signals: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:+.2f}" for name, value in signals.items() if abs(value) >= 0.005)
