"""A packet's record: kept when it is built, and shown by `engine why`. No edit or rebuild changes it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.access import Viewer
from engine.common.report import Result, Table
from engine.errors import NotFound
from engine.recall.filling import Judged, Verdict
from engine.recall.ranking import Ground
from engine.recall.render import lines_of
from engine.store.database import Store
from engine.store.models import ServedPacket
from engine.text.split import on_one_line

_PREVIEW_CHARS = 80
_MOST_LEFT_OUT = 8
_ERASED = "skipped: forgotten"
_CITATION = re.compile(r"- \[([a-z]\w*(?::\d+)?)\]")


@dataclass(frozen=True)
class Reason:
    ref: str  # empty for a line that cites nothing
    is_kept: bool
    verdict: str
    probability: float | None  # None where the record has none
    reasons: list[str]
    section: str  # of the packet; empty for a line left out
    text: str  # the start of the passage
    passage: str  # a kept line as the model got it; one left out, if memory still has those words


class Explanation(Result):
    ref: str
    at: datetime
    session_id: str | None
    query: str
    method: str
    elapsed_ms: float
    packet: str
    candidates: list[Reason]  # every line of the packet in its order, then the likeliest of those left out
    is_erased: bool

    def show(self) -> Iterable[str | Table]:
        opening = f"Packet {self.ref} at {self.at:%Y-%m-%d %H:%M %Z}"
        if self.is_erased:
            yield f"{opening} was erased by a forget."
            return
        yield f"{opening}: {len(self.packet):,} characters in {self.elapsed_ms:.0f} ms ({self.method})"
        yield f"Query: {on_one_line(self.query)}"
        for title, is_kept in (("Kept", True), ("Left out", False)):
            if rows := [_row(reason) for reason in self.candidates if reason.is_kept == is_kept]:
                yield Table(["ref", "text", "probability", "because"], rows, title)


def _row(reason: Reason) -> tuple[str, str, str, str]:
    preview = reason.text if reason.text == reason.passage else f"{reason.text.rstrip()}…"
    probability = "" if reason.probability is None else f"{reason.probability:.1%}"
    return reason.ref, preview, probability, ", ".join(reason.reasons) if reason.is_kept else reason.verdict


def as_logged(judged: Sequence[Judged]) -> str:
    """Spells `packets.candidates`. It holds no words: they are in the packet, or in memory."""
    kept = sorted(((each.line, each) for each in judged if each.line), key=lambda pair: pair[0])
    left_out = sorted((each for each in judged if not each.line), key=lambda each: -each.probability)
    rows: list[list[object]] = [[round(1000 * each.probability), each.grounds] for _, each in kept]
    rows += [
        [each.ref, each.verdict.name, round(1000 * each.probability), each.grounds, each.digest]
        for each in left_out[:_MOST_LEFT_OUT]
    ]
    return json.dumps(rows, separators=(",", ":"))


def explain(store: Store, packet: ServedPacket) -> Explanation:
    logged = json.loads(packet.candidates)
    served = iter(row for row in logged if len(row) == 2)
    reasons = [_kept(section, line, *next(served, (None, 0))) for section, line in lines_of(packet.text)]
    texts = {
        (ref, digest): text for ref, digest, text in store.query("recall/left_out", judged=packet.candidates)
    }
    reasons += [
        _reason(ref, Verdict[verdict], thousandths, grounds, "", texts.get((ref, digest), ""))
        for ref, verdict, thousandths, grounds, digest in (row for row in logged if len(row) > 2)
    ]
    return Explanation(
        packet.ref,
        datetime.fromtimestamp(packet.at // 1000, store.zone),
        packet.session,
        packet.query,
        packet.method,
        packet.elapsed_ms,
        packet.text,
        reasons,
        is_erased=packet.method == _ERASED,
    )


def _kept(section: str, line: str, thousandths: int | None, grounds: int) -> Reason:
    cited = _CITATION.match(line)
    text = line[cited.end() :] if cited else line.removeprefix("- ")
    return _reason(cited[1] if cited else "", Verdict.KEPT, thousandths, grounds, section, text)


def _reason(
    ref: str, verdict: Verdict, thousandths: int | None, grounds: int, section: str, text: str
) -> Reason:
    probability, passage = None if thousandths is None else thousandths / 1000, on_one_line(text)
    is_kept, reasons = verdict is Verdict.KEPT, Ground(grounds).in_words()
    return Reason(
        ref, is_kept, verdict.value, probability, reasons, section, passage[:_PREVIEW_CHARS], passage
    )


def logged_packet(store: Store, viewer: Viewer, ref: str | None, session: str | None) -> ServedPacket:
    """Finds the one with this ref, or else the last."""
    packets = ServedPacket.select().where(ServedPacket.agent == viewer.agent).order_by(ServedPacket.id.desc())
    if not viewer.every_chat:
        packets = packets.where(ServedPacket.audience == viewer.audience)
    if ref:
        packets = packets.where(ServedPacket.ref == ref.strip("[] ").lower())
    if session:
        packets = packets.where(ServedPacket.session == session)
    store.flush(1)
    with store.reading():
        packet: ServedPacket | None = packets.first()
    if not packet:
        raise NotFound(f"there is no packet {ref}" if ref else "no packet has been built yet")
    return packet
