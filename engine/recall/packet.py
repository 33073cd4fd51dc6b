"""Builds the packet for one prompt."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.access import Viewer
from engine.chats.withholding import is_off_the_record
from engine.context import Context
from engine.notes.folder import Workspace
from engine.notes.sync.syncing import sync_before_turn
from engine.recall import about_owner
from engine.recall.corrections import outdated
from engine.recall.curator import Curator
from engine.recall.disputes import disputes
from engine.recall.due import falling_due
from engine.recall.gate import Need, judge
from engine.recall.later_word import with_later_word
from engine.recall.query import Query
from engine.recall.ranking import Candidate, Filter, Ranker, Ranking
from engine.recall.render import PREAMBLE, Line, Section, heading, naming_openclaw, render
from engine.recall.sections import briefing, resumed_work
from engine.recall.selection import Selection, Verdict
from engine.recall.size_limit import SizeLimit
from engine.recall.visible import VisibleContext, Window, quoted_as
from engine.recall.why import Trace, log_packet
from engine.settings import BriefingLimits, PacketSettings
from engine.store.database import Store
from engine.text.languages import Cue
from engine.text.private import without_private
from engine.text.prompts import asks_to_resume, is_small_talk, is_thin

NO_PACKET = "No packet: nothing in memory bears on this."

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
    resume: bool = False  # give the unfinished work whatever the prompt, which may be empty
    size: SizeLimit | None = None


@dataclass(frozen=True)
class Packet:
    ref: str
    text: str
    method: str
    refs: list[str] = field(default_factory=list)  # for `Window.refs`, while the packet stays in the window
    trace: Trace | None = field(default=None, compare=False)  # None where a setting rules packets out


def packet_for(context: Context, request: PacketRequest) -> Packet:
    """Reads in the latest hand edits to the Markdown, and builds the packet."""
    if context.leaves_out(context.key):
        return Packet("", "", "skipped: a setting leaves this chat out")
    is_logged = request.log and not is_off_the_record(request.prompt)
    request = replace(request, prompt=without_private(request.prompt), log=is_logged)
    notes = context.notes
    sync_before_turn(notes)
    ranker = Ranker(context.store, context.embedder)
    settings = context.settings.context_packet
    return PacketBuilder(ranker, notes, settings, request, catches_up=not context.runtime.serving).build()


@dataclass(frozen=True)
class PacketBuilder:
    ranker: Ranker
    workspace: Workspace
    settings: PacketSettings
    request: PacketRequest
    catches_up: bool = False  # no maintenance lane keeps the profile current

    @property
    def store(self) -> Store:
        return self.ranker.store

    def build(self) -> Packet:
        started = time.perf_counter()
        request, ref = self.request, f"p{secrets.token_hex(5)}"
        if not self.settings.enabled:
            return Packet(ref, "", "skipped: [context_packet] enabled is false")
        with self.store.reading():
            prompt = Query.parse(request.prompt, self.store)
            query, ranking, need = self._search(prompt)
            resumes = request.resume or ranking.intent.resumes_work or asks_to_resume(prompt.text)
            found = [*falling_due(self.ranker, prompt.text, ranking)]
            found += disputes(self.store, ranking) if need.share else []
            sections = self._sections(found, with_briefing=need.memory or resumes, with_work=resumes)
            lines, verdicts = self._select(query, ranking, need.share, sections)

        if request.viewer.is_owner and (ranking.intent.about_owner or Cue.ABOUT_OWNER.found_in(prompt.text)):
            ranked, (sections, lines) = lines, self._with_profile(sections, lines)
            verdicts |= {line.candidate.id: Verdict.NO_ROOM for line in ranked if line not in lines}
        chosen = lines
        if request.curator:
            chosen = request.curator.choose(request.prompt, lines, render(sections, lines))
            verdicts |= {line.candidate.id: Verdict.CURATED for line in lines if line not in chosen}
        if request.size:
            sections, fitting = _cut_to_size(sections, chosen, request.size)
            verdicts |= {line.candidate.id: Verdict.NO_ROOM for line in chosen[len(fitting) :]}
            chosen = fitting

        text = render(sections, chosen)
        refs = [ref for section in sections for ref in section.refs]
        refs += [quoted_as(line.candidate) for line in chosen]
        elapsed_ms = (time.perf_counter() - started) * 1000
        viewer, session = request.viewer, request.window.session
        trace = Trace(ref, viewer, session, prompt.text, ranking, verdicts, text, refs, elapsed_ms)
        if request.log and not viewer.incognito:
            log_packet(self.store, trace)
        return Packet(ref, text, ranking.method, refs, trace)

    def _search(self, prompt: Query) -> tuple[Query, Ranking, Need]:
        """Ranks what the live window lacks, and judges whether the prompt needs any of it."""
        if not prompt.text or is_small_talk(prompt.text):
            return prompt, Ranking([], "skipped: small talk"), Need(memory=False, share=0)
        viewer = self.request.viewer
        query = self._with_earlier_turn(prompt) if is_thin(prompt.text) else prompt
        live = VisibleContext(self.store, viewer, self.request.window).live_passages()
        limit = max(self.settings.max_chars // _CHARS_PER_CANDIDATE, _FEWEST_CANDIDATES)
        ranking = self.ranker.rank(viewer, query, Filter(hidden=live), limit)
        need = judge(query, ranking)
        ranking = with_later_word(self.ranker, ranking) if need.share else ranking
        if viewer.audience.startswith("project:"):  # elsewhere, a line that names no client is OpenClaw's
            candidates, later = (
                list(map(naming_openclaw, each)) for each in (ranking.candidates, ranking.later_word)
            )
            ranking = replace(ranking, candidates=candidates, later_word=later)
        return query, ranking, need

    def _sections(self, found: list[Section], *, with_briefing: bool, with_work: bool) -> list[Section]:
        """Gathers the sections that the window lacks, as far as they fit."""
        viewer, window = self.request.viewer, self.request.window
        offered: list[Section] = []
        if with_briefing and viewer.is_owner:
            offered += briefing(self.workspace, self.request.limits, self.settings.max_chars)
        if with_work:
            offered += resumed_work(self.store, viewer, window.session)
        offered += found
        sections, room = [], self.settings.max_chars - len(PREAMBLE)
        for section in offered:
            if not window.refs.issuperset(section.refs) and len(section.text) < room:
                sections.append(section)
                room -= len(section.text) + 1
        return sections

    def _with_profile(self, sections: list[Section], lines: list[Line]) -> tuple[list[Section], list[Line]]:
        """Puts the owner's profile first, and keeps the notes that still fit."""
        if self.catches_up:
            about_owner.catch_up(self.store, self.ranker.embedder)
        most = self.settings.max_chars
        room = most - len(render(sections, []) or PREAMBLE)
        profile = about_owner.profile_section(self.workspace, self.request.viewer.agent, room)
        if not profile or self.request.window.refs.issuperset(profile.refs):
            return sections, lines
        sections, lines = [profile, *sections], [line for line in lines if about_owner.adds_to(profile, line)]
        while len(render(sections, lines)) > most:
            lines.pop()
        return sections, lines

    def _select(
        self, query: Query, ranking: Ranking, share: float, sections: Sequence[Section]
    ) -> tuple[list[Line], dict[int, Verdict]]:
        """Fills `share` of the room that the sections leave. The lines come best first."""
        if not share:
            return [], {found.id: Verdict.IRRELEVANT for found in ranking.candidates}
        window = self.request.window
        quoted = "\n".join([window.quoted, *(section.body for section in sections)])
        visible = VisibleContext(self.store, self.request.viewer, replace(window, quoted=quoted))
        room = self.settings.max_chars - len(render(sections, []) or PREAMBLE)
        earned = min(room, max(int(share * room), _LEAST_ROOM))
        selection = Selection(
            query.text,
            ranking,
            room=earned,
            spare_room=room - earned,
            most_lines=self.settings.max_candidates,
            outdated=outdated(self.store, ranking.considered),
            is_in_window=visible.includes,
            heading_of=self._heading,
        )
        selection.fill()
        return selection.lines, selection.verdicts

    def _with_earlier_turn(self, query: Query) -> Query:
        """A prompt such as "and the other one?" borrows its subject from the last one that had any."""
        earlier = recent_prompts(self.store, self.request.viewer, self.request.window.session)
        subject = next((text for text in earlier if not is_thin(text) and not is_small_talk(text)), None)
        return Query.parse(f"{subject}\n{query.text}", self.store) if subject else query

    def _heading(self, found: Candidate) -> str:
        day = None if found.at is None else self.store.day_of(found.at)
        return heading(found.path if found.shelf == "notes" or not day else None, day)


def _cut_to_size(
    sections: list[Section], lines: list[Line], size: SizeLimit
) -> tuple[list[Section], list[Line]]:
    """Drops the weakest lines, and then the last sections, until the packet fits."""
    while not size.admits(render(sections, lines)):
        sections, lines = (sections, lines[:-1]) if lines else (sections[:-1], lines)
    return sections, lines


def last_prompt(store: Store, viewer: Viewer, session: str | None) -> str:
    return next(iter(recent_prompts(store, viewer, session)), "")


def recent_prompts(store: Store, viewer: Viewer, session: str | None) -> list[str]:
    """What the user last said in the chat under way, newest first."""
    rows = store.query(
        "recall/earlier_prompts", agent=viewer.agent, session=session, audience=viewer.audience, limit=3
    )
    return [text[:_LONGEST_PROMPT] for (text,) in rows]
