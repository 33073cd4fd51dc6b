"""Builds the packet for one prompt: search, gather the other offers, fill, and keep the record."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.access import Viewer
from engine.chats.antecedents import asks_to_resume
from engine.chats.withholding import not_kept, without_known_secrets
from engine.context import Context
from engine.learn.plans import serving as plans
from engine.notes.sync.syncing import sync_before_turn
from engine.recall import sections
from engine.recall.curator import Curator
from engine.recall.filling import LEAST_PROBABILITY, Filling, Judged, Verdict, has_more
from engine.recall.offer import Asked, Offer, Offering
from engine.recall.query import Query
from engine.recall.ranker import Ranker
from engine.recall.ranking import HYBRID, TELLING, Candidate, Filter, Ranking
from engine.recall.render import render
from engine.recall.size_limit import SizeLimit
from engine.recall.standing import as_served
from engine.recall.visible import VisibleContext, Window
from engine.recall.why import as_logged
from engine.settings import BriefingLimits
from engine.store.database import Store
from engine.store.models import ServedPacket
from engine.text.prompts import is_small_talk, is_thin
from engine.text.redact import without_private

NO_PACKET = "No packet: nothing in memory bears on this."

_OFFERINGS: tuple[Offering, ...] = (plans.offers, sections.profile, sections.resumed_work)
_CHARS_PER_CANDIDATE = 100  # fewer than most lines take, so that ranking offers enough to fill a packet
_FEWEST_CANDIDATES = 20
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
    offering: tuple[Offering, ...] = ()  # more, which only this caller knows of


@dataclass(frozen=True)
class Packet:
    ref: str
    text: str
    method: str
    refs: list[str] = field(default_factory=list)  # for `Window.refs`, while the packet stays in the window
    record: ServedPacket | None = field(default=None, compare=False)  # None where a setting rules packets out


def packet_for(context: Context, request: PacketRequest) -> Packet:
    """Reads in the latest hand edits to the Markdown, and builds the packet."""
    if context.access.leaves_out(context.key):
        return Packet("", "", "skipped: a setting leaves this chat out")
    if not context.settings.context_packet.enabled:
        return Packet("", "", "skipped: [context_packet] enabled is false")
    started = time.perf_counter()
    store, viewer, session = context.store, request.viewer, request.window.session
    [(forgets,)] = store.query("recall/forgets")
    prompt = Query.parse(without_private(request.prompt), store)
    visible = VisibleContext(store, viewer, request.window)
    ranker = _ranker(context, visible, prompt)

    # While the model reads the prompt, do all that can do without it.
    sync_before_turn(context.notes)
    notice = not_kept(context, session, request.prompt)
    logged_prompt = "" if notice else without_known_secrets(context, session, prompt.text)
    offers = [*sections.standing(context)] if ranker else []
    pinned = [*sections.pinned(context, request.limits)]

    ranking = _ranking(context, viewer, ranker) if ranker else Ranking([], "skipped: small talk")
    offers += _offers(context, request, prompt, ranking, pinned)
    settings = context.settings.context_packet
    with store.reading():
        filling = Filling(ranking, visible, settings.max_chars, request.size, settings.max_candidates)
        judged = filling.fill(offers, notice)
    if request.curator:
        _curate(request.curator, prompt.text, judged)

    text = render([each.line for each in judged if each.line], notice, has_more=has_more(judged))
    refs = [each.key for each in judged if each.line]
    row = {
        "ref": f"p{secrets.token_hex(5)}",
        "agent": viewer.agent,
        "audience": viewer.audience,
        "session": session,
        "at": store.now(),
        "method": ranking.method,
        "elapsed_ms": (time.perf_counter() - started) * 1000,
        "query": logged_prompt,
        "refs": json.dumps(refs, separators=(",", ":")),
        "text": text,
        "candidates": as_logged(judged),
    }
    if request.log and not notice and not viewer.incognito:
        store.defer(lambda: store.query("recall/log_packet", **row, forgets=forgets))  # the turn goes on
    record = ServedPacket(**row)
    return Packet(record.ref, text, ranking.method, refs, record)


def _ranker(context: Context, visible: VisibleContext, prompt: Query) -> Ranker | None:
    """For what the live window lacks."""
    if not prompt.text or is_small_talk(prompt.text):
        return None
    store = context.store
    if is_thin(prompt.text):  # "and the other one?" borrows its subject from the last prompt that had any
        earlier = recent_prompts(store, visible.viewer, visible.window.session)
        if subject := next((text for text in earlier if not is_thin(text) and not is_small_talk(text)), None):
            prompt = Query.parse(f"{subject}\n{prompt.text}", store)
    return Ranker(context, visible.viewer, prompt, Filter(hidden=visible.live_passages()))


def _ranking(context: Context, viewer: Viewer, ranker: Ranker) -> Ranking:
    limit = max(context.settings.context_packet.max_chars // _CHARS_PER_CANDIDATE, _FEWEST_CANDIDATES)
    ranking = as_served(context, viewer, ranker.rank(limit, LEAST_PROBABILITY))
    if not viewer.project:
        return ranking
    return replace(
        ranking, candidates=[_placed(each, context.key.client_label) for each in ranking.candidates]
    )


def _placed(found: Candidate, here: str | None) -> Candidate:
    """A line says where it was said only if that was somewhere else."""
    if found.shelf != "chat":
        return found
    return found._replace(context="" if found.context == here else found.context or "OpenClaw")


def _offers(
    context: Context, request: PacketRequest, prompt: Query, ranking: Ranking, pinned: list[Offer]
) -> list[Offer]:
    chances = ranking.chances
    is_on_agenda = chances.get("agenda", 0) > max(sections.SURE, chances.get("resume", 0))
    is_judged = "resume" in chances and not is_thin(prompt.text)  # a thin one was read with the prompt before
    sounds_so = chances["resume"] > sections.SURE if is_judged else asks_to_resume(prompt.text)
    resumes = request.resume or (sounds_so and not is_on_agenda)
    asked = Asked(
        context, request.window.session, prompt.text, chances, resumes, ranking.scopes, ranking.candidates
    )
    offerings = [*request.offering, *_OFFERINGS, *[sections.conflicts] * ranking.is_promising]
    offers = [offer for offering in offerings for offer in offering(asked)]
    # What is pinned goes with any packet, with any task of the person's own, and when they ask what is next.
    is_task = ranking.method != HYBRID and not prompt.is_question  # the model would tell what bears on it
    is_own_task = chances.get("memory", 0) > 0.6 and (is_task or chances.get("agenda", 0) > 0.3)
    only_tells = sum(chances.get(label, 0) for label in TELLING) > sections.SURE
    return pinned + offers if resumes or (is_own_task and not only_tells) or ranking.is_promising else offers


def _curate(curator: Curator, prompt: str, judged: Sequence[Judged]) -> None:
    found = [each.line for each in judged if each.line and each.digest is not None]
    chosen = curator.choose(prompt, found, render([each.line for each in judged if each.line]))
    for each in judged:
        if each.line in found and each.line not in chosen:
            each.verdict, each.line = Verdict.CURATED, None


def last_prompt(store: Store, viewer: Viewer, session: str | None) -> str:
    return next(iter(recent_prompts(store, viewer, session)), "")


def recent_prompts(store: Store, viewer: Viewer, session: str | None) -> list[str]:
    """What the user last said in the chat under way, newest first."""
    rows = store.query(
        "recall/earlier_prompts", agent=viewer.agent, session=session, audience=viewer.audience, limit=3
    )
    return [text[:_LONGEST_PROMPT] for (text,) in rows]
