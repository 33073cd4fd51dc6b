"""Builds the packet for one prompt."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.access import Viewer
from engine.context import Context
from engine.recall.corrections import outdated
from engine.recall.curator import Curator
from engine.recall.query import Query
from engine.recall.ranking import Candidate, Filter, Ranker, Ranking
from engine.recall.relevance import share_earned
from engine.recall.render import PREAMBLE, Line, Section, heading, render
from engine.recall.sections import briefing, resumed_work
from engine.recall.selection import Selection, Verdict
from engine.recall.visible import Sight, Window, quoted_as
from engine.recall.why import Trace, log_packet
from engine.settings import BriefingLimits, PacketSettings
from engine.store.database import Store
from engine.text.prompts import is_small_talk, is_thin
from engine.workspace.folder import Workspace
from engine.workspace.sync import sync_before_turn

_CHARS_PER_CANDIDATE = 90  # fewer than most lines take, so that ranking offers enough to fill a packet
_FEWEST_CANDIDATES = 20
_LEAST_ROOM = 1_200  # two whole passages
_LONGEST_PROMPT = 20_000


@dataclass(frozen=True)
class PacketRequest:
    viewer: Viewer
    prompt: str
    window: Window = field(default_factory=Window)
    limits: BriefingLimits = field(default_factory=BriefingLimits)
    curator: Curator | None = None
    log: bool = True


@dataclass(frozen=True)
class Packet:
    ref: str
    text: str
    method: str
    refs: list[str] = field(default_factory=list)  # for `Window.refs`, while the packet stays in the window


def packet_for(context: Context, request: PacketRequest) -> Packet:
    """Reads in the latest hand edits to the Markdown, and builds the packet."""
    notes = context.notes
    sync_before_turn(notes)
    ranker = Ranker(context.store, context.embedder)
    return PacketBuilder(ranker, notes, context.settings.context_packet, request).build()


@dataclass(frozen=True)
class PacketBuilder:
    ranker: Ranker
    workspace: Workspace
    settings: PacketSettings
    request: PacketRequest

    @property
    def store(self) -> Store:
        return self.ranker.store

    def build(self) -> Packet:
        started = time.perf_counter()
        request, ref = self.request, f"p{secrets.token_hex(5)}"
        if not self.settings.enabled:
            return Packet(ref, "", "skipped: [context_packet] enabled is false")
        with self.store.reading():
            query = Query.parse(request.prompt, self.store)
            sections = self._sections(query)
            ranking, lines, verdicts = self._search(query, sections)
        text = render(sections, lines)
        if request.curator:
            offered, lines = lines, request.curator.choose(request.prompt, lines, text)
            dropped = {line.candidate.id for line in offered if line not in lines}
            text = render(sections, lines)
            verdicts = [
                Verdict.CURATED if c.id in dropped else v
                for c, v in zip(ranking.candidates, verdicts, strict=True)
            ]
        refs = [ref for section in sections for ref in section.refs] + [
            quoted_as(line.candidate) for line in lines
        ]
        if request.log and not request.viewer.incognito:
            elapsed_ms = (time.perf_counter() - started) * 1000
            trace = Trace(
                ref,
                request.viewer,
                request.window.session,
                query.text,
                ranking,
                verdicts,
                text,
                refs,
                elapsed_ms,
            )
            log_packet(self.store, trace)
        return Packet(ref, text, ranking.method, refs)

    def _sections(self, query: Query) -> list[Section]:
        """Those that the window lacks, as far as they fit."""
        viewer, window = self.request.viewer, self.request.window
        room = self.settings.max_chars - len(PREAMBLE)
        offered = list(resumed_work(self.store, viewer, window.session, query.text))
        if viewer.is_owner and query.text and not is_small_talk(query.text):
            offered[:0] = briefing(self.workspace, self.request.limits, self.settings.max_chars)
        sections = []
        for section in offered:
            if not window.refs.issuperset(section.refs) and len(section.text) < room:
                sections.append(section)
                room -= len(section.text) + 1
        return sections

    def _search(self, query: Query, sections: Sequence[Section]) -> tuple[Ranking, list[Line], list[Verdict]]:
        if not query.text or is_small_talk(query.text):
            return Ranking([], "skipped: small talk"), [], []
        viewer, window = self.request.viewer, self.request.window
        quoted = "\n".join([window.quoted, *(section.body for section in sections)])
        sight = Sight(self.store, viewer, replace(window, quoted=quoted))
        query = self._with_earlier_turn(query) if is_thin(query.text) else query
        limit = max(self.settings.max_chars // _CHARS_PER_CANDIDATE, _FEWEST_CANDIDATES)
        ranking = self.ranker.rank(viewer, query, Filter(hidden=sight.live_passages()), limit)
        if not (share := share_earned(query, ranking)):
            return ranking, [], [Verdict.IRRELEVANT] * len(ranking.candidates)
        room = self.settings.max_chars - len(render(sections, []) or PREAMBLE)
        selection = Selection(
            ranking,
            room=min(room, max(int(share * room), _LEAST_ROOM)),
            most_lines=self.settings.max_candidates,
            outdated=outdated(self.store, ranking.candidates),
            is_in_window=sight.includes,
            heading_of=self._heading,
        )
        selection.fill()
        return ranking, selection.lines, selection.verdicts

    def _with_earlier_turn(self, query: Query) -> Query:
        """A prompt such as "and the other one?" borrows its subject from the last one that had any."""
        earlier = recent_prompts(self.store, self.request.viewer, self.request.window.session)
        subject = next((text for text in earlier if not is_thin(text) and not is_small_talk(text)), None)
        return Query.parse(f"{subject}\n{query.text}", self.store) if subject else query

    def _heading(self, found: Candidate) -> str:
        day = None if found.at is None else self.store.day_of(found.at)
        return heading(found.path if found.shelf == "notes" or not day else None, day)


def last_prompt(store: Store, viewer: Viewer, session: str | None) -> str:
    return next(iter(recent_prompts(store, viewer, session)), "")


def recent_prompts(store: Store, viewer: Viewer, session: str | None) -> list[str]:
    """What the user last said in the chat under way, newest first."""
    rows = store.query(
        "recall/earlier_prompts", agent=viewer.agent, session=session, audience=viewer.audience, limit=3
    )
    return [text[:_LONGEST_PROMPT] for (text,) in rows]
