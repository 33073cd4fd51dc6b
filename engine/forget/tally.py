"""Counts a plan, and quotes it for a preview."""

from collections.abc import Iterator
from itertools import islice

from engine.forget.outcome import Excerpt, Forgotten
from engine.forget.plan import ForgetPlan
from engine.forget.target import all_text
from engine.store.models import Message, Session
from engine.text.redact import redact

_MOST_LISTED = 50
_EXCERPT_CHARS = 160


def tally(plan: ForgetPlan, *, erased: bool) -> Forgotten:
    return Forgotten(
        erased,
        facts=len(plan.facts),
        lines=sum(len(sweep.cuts) for sweep in plan.sweeps),
        messages=len(plan.messages),
        summaries=len(plan.summaries),
        tool_results=len(plan.trimmed),
        packets=len(plan.packets),
        changes=len(plan.changes),
        kept=plan.kept[:_MOST_LISTED],
        excerpts=[] if erased else [*islice(_lines(plan), _MOST_LISTED), *_messages(plan)],
        issues=[f"not searched: {why}" for why in plan.unreadable],
    )


def _lines(plan: ForgetPlan) -> Iterator[Excerpt]:
    for sweep in plan.sweeps:
        lines = redact("\n".join(sweep.page.readable_lines())).split("\n")  # a key may span lines
        for number in sorted(sweep.cuts):
            if lines[number].strip():
                yield _excerpt(f"{sweep.page.path}:{number + 1}", lines[number])


def _messages(plan: ForgetPlan) -> Iterator[Excerpt]:
    for message in map(Message.get_by_id, sorted(plan.messages)[:_MOST_LISTED]):
        agent = Session.get_by_id(message.session_id).agent
        text = all_text(message) if agent == plan.target.agent else f"(an echo by agent {agent})"
        yield _excerpt(f"m{message.id}", text)


def _excerpt(place: str, text: str) -> Excerpt:
    line = " ".join(text.split())
    return Excerpt(place, line if len(line) <= _EXCERPT_CHARS else f"{line[:_EXCERPT_CHARS]}…")
