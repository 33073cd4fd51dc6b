"""Decides, remark by remark, which open plan each is about and what it does to it."""

import math
from datetime import date, timedelta
from typing import NamedTuple

from engine.learn.plans.remarks import RECENT, days_ahead, without_dates
from engine.store.database import Store
from engine.text.dates import Period
from engine.text.fingerprints import canonical
from engine.text.terms import terms

# The log-odds that a remark is about a plan, chosen on benchmarks/data/plans/development.tsv.
_BY_MEANING, _BY_WORDS, _JUST_SAID, _NAMES_ITS_DAY = 14, 2, 3, 2
_BASE = {"moved": -1.5, "cancelled": -4, "done": -4.5, "repeated": -8}
_UNLIKELY = -3
_CERTAIN = 30
_LINKED_FROM = 0.42  # the chance that both the effect and the plan are right
_PLAN_FROM = 0.5

_BATCH, _MOST_COMPARED, _MOST_WEIGHED = 100, 300, 8

Days = tuple[date, date]


class _Remark(NamedTuple):
    id: int
    text: str
    at: int | None
    box: str | None
    planned: float
    moved: float
    cancelled: float
    done: float


class _OpenPlan(NamedTuple):
    id: int
    origin_id: int
    is_event: bool
    first_day: str | None
    last_day: str | None
    in_same_note: bool
    cosine: float | None  # with the remark, or with what was said around it; None with no model
    was_just_said: bool
    words: str  # all that has been said of it, a remark a line

    @property
    def days(self) -> Days | None:
        first, last = self.first_day, self.last_day
        return (date.fromisoformat(first), date.fromisoformat(last)) if first and last else None

    def falls_in(self, named: Period) -> bool:
        return bool((days := self.days) and days[0] <= named.last and named.first <= days[1])


class _Link(NamedTuple):
    chance: float
    effect: str
    plan: _OpenPlan


def link_remarks(store: Store) -> None:
    if store.query("plans/pending")[0][1]:
        with store.writing():
            store.query("plans/unlink_later", horizon=store.start_of(store.today() - RECENT))
    while store.query("plans/pending")[0][1]:
        with store.writing():
            for row in store.query("plans/unlinked", limit=_BATCH):
                _link(store, _Remark(*row))


def _link(store: Store, remark: _Remark) -> None:
    said = None if remark.at is None else store.day_of(remark.at)
    named = days_ahead(remark.text, said, store.today())
    named = [each for each in named if each.last != said] or named  # "booked it today for Friday"
    rows = store.query("plans/open_before", id=remark.id, most=_MOST_COMPARED, limit=_MOST_WEIGHED)
    link = _likeliest(remark, [_OpenPlan(*row) for row in rows], named, said or store.today())
    if link and link.effect == "moved":
        days, is_item = _new_days(named, link.plan), True
    else:
        days = min(((each.first, each.last) for each in named), key=lambda d: d[1] - d[0], default=None)
        is_plan = remark.planned + remark.moved * bool(days) >= _PLAN_FROM
        is_item = not link and (is_plan or remark.box is not None)
    store.query(
        "plans/link",
        id=remark.id,
        is_item=is_item,
        first_day=days and str(days[0]),
        last_day=days and str(days[1]),
        effect=link and link.effect,
        plan_id=link and link.plan.id,
        origin_id=link.plan.origin_id if link else remark.id if is_item else None,
    )


def _likeliest(remark: _Remark, plans: list[_OpenPlan], named: list[Period], said: date) -> _Link | None:
    """The plans compete with each other, and with the chance that it is about none of them."""
    likeness = [_likeness(remark, plan, named, said) for plan in plans]
    links = []
    for effect in ("repeated", "moved", "done" if remark.done > remark.cancelled else "cancelled"):
        odds = [
            math.exp(_BASE[effect] + alike + _by_the_calendar(effect, plan, named, said))
            for plan, alike in zip(plans, likeness, strict=True)
        ]
        links += [
            _Link(_chance_of(effect, remark, plan, named) * each / (1 + sum(odds)), effect, plan)
            for plan, each in zip(plans, odds, strict=True)
        ]
    best = max(links, key=lambda link: link.chance, default=None)
    return best if best and best.chance >= _LINKED_FROM else None


def _chance_of(effect: str, remark: _Remark, plan: _OpenPlan, named: list[Period]) -> float:
    """That the remark says so, if it is about that plan. With another day, a faint sign of a move will do."""
    if effect == "repeated":
        return remark.planned + remark.moved * (not _names_other_days(plan, named))
    if effect == "moved":
        return remark.moved + min(remark.planned, 4 * remark.moved) * _names_other_days(plan, named)
    return remark.cancelled + remark.done


def _likeness(remark: _Remark, plan: _OpenPlan, named: list[Period], said: date) -> float:
    is_same = canonical(remark.text) in map(canonical, plan.words.split("\n"))
    if remark.box and (is_same or plan.in_same_note):  # a list says exactly which of its lines is which
        return _CERTAIN if is_same else -_CERTAIN
    own, its = ({*terms(without_dates(text, said))} for text in (remark.text, plan.words))
    shared = len(own & its) / (math.sqrt(len(own) * len(its)) or 1)
    return (
        _BY_MEANING * (shared if plan.cosine is None else plan.cosine)
        + _BY_WORDS * shared
        + _JUST_SAID * plan.was_just_said
        + _NAMES_ITS_DAY * any(each.first == each.last and plan.falls_in(each) for each in named)
    )


def _by_the_calendar(effect: str, plan: _OpenPlan, named: list[Period], said: date) -> float:
    days = plan.days if plan.is_event else None
    is_over = bool(days and days[1] < said - timedelta(days=1))
    if effect == "repeated":
        is_another = is_over or (plan.days and named and not any(map(plan.falls_in, named)))
        return -2 * _CERTAIN if is_another else 0
    if effect == "done":
        return 2 * _UNLIKELY * bool(days and days[0] > said)
    is_odd_move = effect == "moved" and not _names_other_days(plan, named)
    return _UNLIKELY * (is_over + is_odd_move)


def _names_other_days(plan: _OpenPlan, named: list[Period]) -> bool:
    return bool(plan.days) and not all(map(plan.falls_in, named))


def _new_days(named: list[Period], plan: _OpenPlan) -> Days | None:
    """Takes the last date that is not the old one. A bare "Thursday" is the one near the old day."""
    old = plan.days
    if not (others := [each for each in named if (each.first, each.last) != old]):
        return old if named else None
    new = others[-1]
    weeks = math.ceil(((old[0] - new.first).days - 2) / 7) if old and new.weekless else 0
    shift = timedelta(weeks=max(0, weeks))
    return new.first + shift, new.last + shift
