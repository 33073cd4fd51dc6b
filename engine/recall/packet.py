"""Builds the packet for one prompt, and logs why it is what it is."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from engine.recall.query import Query
from engine.recall.ranking import Filter, Ranker
from engine.recall.render import Line, Section, one_line, render, speaker_of
from engine.settings import PacketSettings
from engine.store.audience import Viewer
from engine.text.prompts import is_small_talk


@dataclass(frozen=True)
class Window:
    """What the model can see without being told."""

    session: str | None = None
    since: int = 0  # the time of the first message still in it; a reset counts by itself
    refs: frozenset[str] = frozenset()  # those of the packets still in it
    memory_md_chars: int = 0  # how much of MEMORY.md the host puts in the system prompt


@dataclass(frozen=True)
class PacketRequest:
    viewer: Viewer
    prompt: str
    window: Window = Window()
    sections: Sequence[Section] = ()
    curate: Callable[[str, int], str] | None = None  # may shorten a packet of so many lines
    log: bool = True


@dataclass(frozen=True)
class Packet:
    ref: str
    text: str
    method: str
    refs: list[str] = field(default_factory=list)


def build_packet(ranker: Ranker, settings: PacketSettings, request: PacketRequest) -> Packet:
    started = time.perf_counter()
    store, viewer, window = ranker.store, request.viewer, request.window
    query = Query.parse(request.prompt)
    ref = f"p{secrets.token_hex(5)}"
    if not settings.enabled or not query.text or is_small_talk(query.text):
        return Packet(ref, "", "skipped: small talk")
    live = store.query(
        "recall/live_passages",
        agent=viewer.agent,
        session=window.session,
        audience=viewer.audience,
        since=window.since,
    )
    ranking = ranker.rank(viewer, query, Filter(hidden=live[0] if live else (0, 0)), 60)
    sections = [section for section in request.sections if section.ref not in window.refs]
    lines: list[Line] = []
    for c in ranking.candidates:
        day = "undated" if c.at is None else store.day_of(c.at)
        line = Line(c, f"### {c.path or day}", f"- [{c.ref}] {speaker_of(c)}: {one_line(c.text)}")
        if c.ref not in window.refs and len(render(sections, [*lines, line])) <= settings.max_chars:
            lines.append(line)
    text = render(sections, lines)
    if request.curate and lines:
        text = request.curate(text, len(lines))
    packet = Packet(
        ref, text, ranking.method, [s.ref for s in sections] + [line.candidate.ref for line in lines]
    )
    if request.log and not viewer.incognito:
        row = dict(
            ref=ref,
            agent=viewer.agent,
            audience=viewer.audience,
            session=window.session,
            at=store.now(),
            method=packet.method,
            elapsed_ms=(time.perf_counter() - started) * 1000,
            query=query.text,
            refs=packet.refs,
            text=text,
            candidates=[],
        )
        store.defer(lambda: store.query("recall/log_packet", **row))
    return packet
