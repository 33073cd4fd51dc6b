"""The lines that a packet is offered besides what search finds: what is pinned, asked for, or in dispute."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter

from engine.context import Context
from engine.learn.profile.entries import profile_entries, standing_orders, update_profile
from engine.notes.logbook import lessons_for, state_for
from engine.recall.excerpt import Bearing, excerpt
from engine.recall.offer import Asked, Offer
from engine.settings import BriefingLimits

SURE = 0.8  # the classifier weighs yes and no alike, so a rare label must be this likely
_CATCH_UP_SECS = 2
_DISPUTED_AMONG = 6  # the likeliest candidates
_MOST_DISPUTES = 4


def pinned(context: Context, limits: BriefingLimits) -> Iterator[Offer]:
    """The session state and the gravest lessons, within their limits and a share of the packet."""
    room = context.settings.context_packet.max_chars
    limits = replace(
        limits,
        state_chars=min(limits.state_chars, room * 2 // 3),
        lesson_chars=min(limits.lesson_chars, room // 5),
    )
    for section, read in (("Session State", state_for), ("Lessons", lessons_for)):
        for line in read(context.notes, context.viewer, limits).splitlines():
            yield Offer(section, "", "", line, 1)


def standing(context: Context) -> Iterator[Offer]:
    """What the owner has told the assistant to do from now on. A coding client has its project's briefing."""
    for order in standing_orders(context) if context.viewer.is_owner else ():
        yield Offer("Standing Orders", order.ref, str(order.date), order.text, 1)


def profile(asked: Asked) -> Iterator[Offer]:
    """Answers "what do you know about me?". Each subject's newest entry is the likeliest to be needed."""
    context, chance = asked.context, asked.chances.get("about_owner", 0)
    has_its_answer = any(
        found.probability * found.coverage > 0.5 and found.origin != "assistant" for found in asked.candidates
    )
    if chance < SURE or has_its_answer or not context.viewer.is_owner:
        return
    if not context.runtime.serving:  # then nothing else keeps the profile current
        deadline = time.monotonic() + _CATCH_UP_SECS
        update_profile(context.store, context.embedder, lambda: time.monotonic() > deadline)
    newer: Counter[str] = Counter()
    for entry in profile_entries(context.notes, context.agent):
        label, probability = f"{entry.date or 'undated'} {entry.subject}", chance / (1 + newer[entry.subject])
        yield Offer("About the User", entry.ref, label, entry.text, probability, answers=True)
        newer[entry.subject] += 1


def resumed_work(asked: Asked) -> Iterator[Offer]:
    """The last chat's unfinished work. A coding client has its project's briefing instead."""
    if not asked.resumes or asked.context.viewer.project:
        return
    from engine.chats.compaction.resume import unfinished_work  # its patterns are slow to compile

    store = asked.context.store
    for line in unfinished_work(store, asked.context.viewer, asked.session):
        yield Offer(
            line.section, line.ref, f"{store.day_of(line.at)} {line.speaker}", line.text, SURE, answers=True
        )


def conflicts(asked: Asked) -> Iterator[Offer]:
    """Both sides of an open conflict, each as likely to be needed as the side that was found."""
    store = asked.context.store
    likeliest = reversed(asked.candidates[:_DISPUTED_AMONG])
    facts = {found.fact_id: found for found in likeliest if found.fact_id and found.is_related}
    rows = (
        store.query("recall/conflicts", facts=list(facts), scopes=asked.scopes, now=store.now())
        if facts
        else []
    )
    for ref, group in islice(groupby(rows, itemgetter(0)), _MOST_DISPUTES):
        sides = [side for _, *side in group]
        found = [facts[fact] for fact, _, _ in sides if fact in facts]
        for fact, at, text in sides:
            yield Offer(
                f"Possible Conflict {ref}, Not Yet Settled",
                f"f{fact}",
                "undated" if at is None else str(store.day_of(at)),
                excerpt(text, Bearing()),
                max(each.probability for each in found),
                replaces=tuple(each.id for each in found),
            )
