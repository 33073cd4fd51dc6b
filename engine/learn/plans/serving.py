"""Plans in a packet: the answer to "What's on next week?", and what ended a plan that a search has found."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from datetime import date, timedelta

from engine.access import Viewer
from engine.context import Context
from engine.index.vectors import model_in_use
from engine.learn.plans.agenda import AgendaItem, Evidence, PlanEntry, entries
from engine.learn.plans.linking import update_plans
from engine.models import in_background
from engine.models.classifier import classifier_for
from engine.recall.offer import Asked, Offer
from engine.text.dates import periods
from engine.text.split import on_one_line

SECTION = "Agenda"

_SURE, _ALL_BUT_SURE = 0.7, 0.999
# How long a turn waits for what is unread, in query timeouts. With no server, nothing else reads it.
_BRIEFLY, _ALONE = 1 / 3, 3
_FEW_UNREAD = 40  # an ordinary prompt waits for no more
_WEEK, _SOON = timedelta(days=7), timedelta(days=31)
_MOST_LINES = 15
_QUOTED_CHARS = 200


def offers(asked: Asked) -> Iterator[Offer]:
    """Offers what is live on the days that a prompt asks about, or wants to book."""
    chances, context = asked.chances, asked.context
    is_asked = chances.get("agenda", 0) > _SURE
    if not (is_asked or chances.get("booking", 0) > _SURE):
        return
    today = context.store.today()
    days = _days_named(asked.prompt, today)
    if (days and days[1] < today) or not (days or is_asked):
        return
    _catch_up(context, _BRIEFLY if context.runtime.serving else _ALONE)
    known = entries(context.store, context.viewer)
    live = [each for each in known if each.item.state == "open" and each.is_current(today)]
    wants_tasks = is_asked and chances["todo"] > _SURE
    first, last = days or (today, date.max if wants_tasks else today + _SOON)
    ahead = [each for each in live if each.item.when and each.falls_in(max(first, today), last)]
    waiting = [each for each in live if wants_tasks and _is_waiting(each, today)]
    shown = [*ahead[: _MOST_LINES - min(len(waiting), _MOST_LINES // 3)], *waiting][:_MOST_LINES]
    chance = min(1 - (1 - chances["agenda"]) ** 3, _ALL_BUT_SURE) if is_asked else chances["booking"]
    # Whoever asks what is on wants no other plan, dead or alive.
    replaces = tuple(passage for each in known if is_asked or each in shown for passage in each.passages)
    for entry in (each for each in live if each in shown):
        item = entry.item
        text = f"{item.text} [the new time of {_quoted(item.about)}]" if item.about else item.text
        label = f"{item.due}, said {item.said}" if item.said else item.due
        if item.ref != item.source:
            label = f"{label} (item {item.ref})"
        yield Offer(SECTION, item.source, label, text, chance, replaces, answers=is_asked)
    if left_out := len(ahead) + len(waiting) - len(shown):
        yield Offer(SECTION, "", "", f"And {left_out} more in the full agenda.", chance)
    if is_asked and context.store.query("plans/pending")[0][0] > _FEW_UNREAD:
        yield Offer(SECTION, "", "", "Older messages are still being read, so there may be more.", chance)


def ended(context: Context, viewer: Viewer, passage_ids: Sequence[int]) -> dict[int, str]:
    """Says what became of the plans in these passages that no longer stand. Call it outside a transaction."""
    [(has_plans, is_behind)] = context.store.query(
        "plans/may_have_changed", passages=passage_ids, few=_FEW_UNREAD
    )
    if is_behind:
        _catch_up(context, _BRIEFLY)
    elif not has_plans:
        return {}
    marks: dict[int, list[str]] = {}
    for entry in entries(context.store, viewer, passage_ids):
        if entry.item.ended_by or (entry.item.ruled and entry.item.state != "open"):
            for passage_id in set(entry.passages).intersection(passage_ids):
                marks.setdefault(passage_id, []).append(_ending(entry.item))
    return {passage_id: f"[{'; '.join(each)}]" for passage_id, each in marks.items()}


def _catch_up(context: Context, patience: float) -> None:
    """On a thread of its own, so that neither a stalled model nor another writer can hold up the turn."""
    store, runtime = context.store, context.runtime
    if runtime.catching_up and not runtime.catching_up.done():
        return  # it has outlasted one turn's patience already
    if (identity := model_in_use(store)) and not classifier_for(identity, "plans"):
        return  # fitting takes a minute, so maintenance does it
    seconds = context.settings.embed.query_timeout_secs * patience
    deadline = time.monotonic() + seconds * 2 / 3  # the rest is for linking
    runtime.catching_up = in_background(
        lambda: update_plans(store, context.embedder, lambda: time.monotonic() > deadline)
    )
    wait([runtime.catching_up], seconds)


def _ending(item: AgendaItem) -> str:
    cause = f"see {_quoted(item.ended_by)}" if item.ended_by else "says the user"
    return f'"{on_one_line(item.text, 40)}" is {item.state}, {cause}'


def _quoted(evidence: Evidence) -> str:
    return f"{evidence.ref}: {evidence.text[:_QUOTED_CHARS]}"


def _is_waiting(entry: PlanEntry, today: date) -> bool:
    """It has no date, or is overdue."""
    return (entry.item.until or entry.item.when or date.min) < today


def _days_named(prompt: str, today: date) -> tuple[date, date] | None:
    """Gives the first and last day. Late in a week, "this week" still means seven days."""
    if not (named := periods(prompt, today, looking_back=False, looking_ahead=True)):
        return None
    first, last = min(period.first for period in named), max(period.last for period in named)
    is_under_way = first <= today <= last and last - first >= _WEEK - timedelta(days=1)
    return first, max(last, today + _WEEK) if is_under_way else last
