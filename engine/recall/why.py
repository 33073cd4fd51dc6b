"""The reasons for a packet: kept when it is built, and shown by `engine why`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from engine.access import Viewer
from engine.errors import NotFound
from engine.recall.ranking import Ranking, Signals
from engine.recall.render import one_line
from engine.recall.selection import Verdict
from engine.report import Result, Table
from engine.store.database import Store
from engine.store.models import ServedPacket

_PREVIEW_CHARS = 80
_MOST_DETAILS = 8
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
    text: str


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

    def show(self) -> Iterable[str | Table]:
        yield from self.details[:2]
        kept = [reason for reason in self.candidates if reason.verdict == Verdict.KEPT]
        left_out = [reason for reason in self.candidates if reason.verdict != Verdict.KEPT]
        if kept:
            rows = [(r.ref, r.text, f"{r.score:.2f}", _sum_of(r.signals)) for r in kept]
            yield Table(["ref", "text", "score", "made of"], rows, "Kept")
        if left_out:
            rows = [(r.ref, r.text, f"{r.score:.2f}", r.verdict) for r in left_out]
            yield Table(["ref", "text", "score", "because"], rows, "Left out")


def log_packet(store: Store, trace: Trace) -> None:
    """The turn does not wait for this. Candidates are kept by id, so no copy of their text outlives them."""
    at = store.now()

    def write() -> None:
        judged = [(found, trace.verdicts[found.id]) for found in trace.ranking.considered]
        kept = {
            found.ref: found.score
            for found, verdict in judged
            if verdict in (Verdict.KEPT, Verdict.LATER_WORD)
        }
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
        Reason(
            found_ref,
            verdict,
            round(sum(_logged_signals(thousandths).values()), 3),
            _logged_signals(thousandths),
            one_line(texts.get((passage_id, found_ref), ""))[:_PREVIEW_CHARS],
        )
        for passage_id, found_ref, verdict, thousandths in logged
    ]
    at = datetime.fromtimestamp(packet.at // 1000, UTC)
    details = [
        f"Packet {packet.ref} at {at:%Y-%m-%d %H:%M} UTC: {len(packet.text):,} characters "
        f"in {packet.elapsed_ms:.0f} ms ({packet.method})",
        f"Query: {one_line(packet.query)}",
        *(f"{r.ref} {r.score:.2f} ({_sum_of(r.signals)}): {r.verdict}" for r in reasons[:_MOST_DETAILS]),
    ]
    return Explanation(
        packet.ref,
        at,
        packet.session,
        packet.query,
        packet.method,
        packet.elapsed_ms,
        packet.text,
        reasons,
        details=details,
    )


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


def _sum_of(signals: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:+.2f}" for name, value in signals.items() if abs(value) >= 0.005)
