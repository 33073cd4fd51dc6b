"""Reads what is new for remarks, and decides which open plan each is about and what it does to it.

The readings of a remark compete: it says nothing, it makes a plan, or it has some effect on some open plan.
A reading's log-odds are a weighted sum of signs, and `python -m benchmarks.plan_weights` fits the weights.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from engine.common.progress import progress
from engine.learn.plans.remarks import RECENT, RemarkFinder, Signs, Unread, days_ahead, without_dates
from engine.learn.profile.reader import reader_for
from engine.models.embedding.embedder import Embedder
from engine.store.database import Store, read_state, write_state
from engine.text.dates import Period, time_of_day
from engine.text.fingerprints import canonical, exact_fingerprint
from engine.text.terms import terms

WEIGHTS = Path(__file__).with_name("weights.json")
EFFECTS = ("repeated", "moved", "cancelled", "done")
NEW = "new"

_LINKED_FROM, _PLAN_FROM = 0.43, 0.4
_ALIKE = 0.55  # beyond this cosine, the subject is plain and only the effect is in doubt
_BATCH, _MOST_COMPARED = 25, 300
_FEWEST_BATCHES = 8  # reading may have taken all the time, and counts for nothing until it is linked
_WEIGHED_BY_MEANING, _WEIGHED_BY_WORDING = 8, 60  # the most alike, or else the latest
_COMPANY = re.compile(r"\b(?:with|w/|mit|met|avec|con|com(?: [ao])?|z|со?) ([A-ZÀ-ÞА-Я]\w\w)")

Days = tuple[date, date]
_READ_BY = "plans_read_by"


class _Remark(NamedTuple):
    id: int
    text: str
    at: int | None
    box: str | None
    signs: str
    by_meaning: bool
    said_before: str  # in the message before its own


class OpenPlan(NamedTuple):
    id: int
    origin_id: int
    event: float  # the chance that it is one, and no task
    first_day: str | None
    last_day: str | None
    is_box: bool
    in_same_passage: bool
    was_just_said: bool
    cosine: float  # with the remark; 0 with no model
    cosine_around: float  # of the messages that hold the two
    words: str  # all that has been said of it, a remark a line

    @property
    def days(self) -> Days | None:
        first, last = self.first_day, self.last_day
        return (date.fromisoformat(first), date.fromisoformat(last)) if first and last else None

    def falls_in(self, named: Period) -> bool:
        return bool((days := self.days) and days[0] <= named.last and named.first <= days[1])


Reading = tuple[str | None, OpenPlan | None]  # NEW, or an effect on a plan, or neither


class Case(NamedTuple):
    """A remark, with all that is weighed to read it."""

    text: str
    signs: Signs
    plans: list[tuple[OpenPlan, Signs]]  # the signs are those of the remark and the pair
    by_meaning: bool
    prior: float  # log-odds, from where it stands


def _link_remarks(store: Store, should_stop: Callable[[], bool]) -> None:
    for batches in count(1):
        if not store.query("plans/pending")[0][1]:
            break
        with store.writing():
            store.query("plans/unlink_later", horizon=store.start_of(store.today() - RECENT))
            for row in store.query("plans/unlinked", limit=_BATCH):
                _link(store, _Remark(*row))
        _words_of.cache_clear()  # words that are forgotten later must not linger here
        if batches >= _FEWEST_BATCHES and should_stop():
            break


def _link(store: Store, remark: _Remark) -> None:
    said = None if remark.at is None else store.day_of(remark.at)
    ahead = days_ahead(remark.text, said, store.today())
    named = [each for each in ahead if each.last != said] or ahead  # "booked it today for Friday"
    limit = _WEIGHED_BY_MEANING if remark.by_meaning else _WEIGHED_BY_WORDING
    rows = store.query("plans/open_before", id=remark.id, most=_MOST_COMPARED, limit=limit)
    effect, plan = _read(remark, [OpenPlan(*row) for row in rows], named, said or store.today())
    if plan and effect == "moved":
        days = _new_days(remark, named, plan)
    else:
        days = min(((each.first, each.last) for each in named), key=lambda d: d[1] - d[0], default=None)
    is_item = effect in (NEW, "moved") or (remark.box is not None and not plan)
    first, last = map(str, days) if days else (None, None)
    origin_id = plan.origin_id if plan else remark.id if is_item else None
    link = {"effect": plan and effect, "plan_id": plan and plan.id, "origin_id": origin_id}
    store.query("plans/link", id=remark.id, is_item=is_item, first_day=first, last_day=last, **link)


def _read(remark: _Remark, plans: list[OpenPlan], named: list[Period], said: date) -> Reading:
    """The same words for the same days are the same plan. Between lines of lists, nothing is guessed."""
    for plan in plans:
        is_same = canonical(remark.text) in map(canonical, plan.words.split("\n"))
        if is_same and (remark.box or not named or any(map(plan.falls_in, named))):
            return remark.box if remark.box in EFFECTS else "repeated", plan
    plans = [plan for plan in plans if not (remark.box and plan.is_box)]
    return choose(_case(remark, plans, named, said))


def choose(case: Case) -> Reading:
    weights = _weights()["by_meaning" if case.by_meaning else "by_wording"]

    def odds(reading: str, signs: Signs) -> float:
        return math.exp(sum(weight * signs.get(name, 0) for name, weight in weights[reading].items()))

    new = odds(NEW, case.signs) * math.exp(max(case.prior, case.prior / 2))
    links = Counter({(e, plan): odds(e, its) for plan, its in case.plans for e in possible_effects(its)})
    # A prior against a plan counts by half against the other effects too.
    total = math.exp(-min(case.prior, 0) / 2) + new + links.total()
    for (effect, plan), _ in links.most_common(3):
        akin = ("cancelled", "done") if effect in ("cancelled", "done") else (effect,)
        if sum(links[each, plan] for each in akin) / total >= _LINKED_FROM:
            return effect, plan
    # If it is not clear which plan has moved, the new time is a plan all the same.
    moved = sum(each for (effect, _), each in links.items() if effect == "moved")
    return NEW if (new + moved) / total >= _PLAN_FROM else None, None


def possible_effects(signs: Signs) -> tuple[str, ...]:
    """Dinner with Tom is not dinner with Priya, nor is next month's haircut this month's."""
    if signs["other_company"]:
        return ()
    is_same = signs["alike"] and not signs["another_day"] and signs["event_over"] < 1 / 2
    return EFFECTS if is_same else EFFECTS[1:]


@cache
def _weights() -> dict[str, dict[str, Signs]]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def _case(remark: _Remark, plans: list[OpenPlan], named: list[Period], said: date) -> Case:
    signs = json.loads(remark.signs)
    prior = signs.pop("prior", 0)
    is_later = any(each.last != said for each in named)
    signs |= {
        "bias": 1,
        "day_ahead": is_later and any((each.last - each.first).days < 7 for each in named),
        "anything_ahead": is_later,
        "today": bool(named) and not is_later,
        "time": time_of_day(remark.text) is not None,
        "undated_event": signs["event"] * (not named),
        "short": len(terms(remark.text)) < 3,
    }
    words, before = _words_of(remark.text), _words_of(remark.said_before)[0]
    pairs = [(plan, signs | _likeness(plan, *words, before) | _calendar(plan, named, said)) for plan in plans]
    return Case(remark.text, signs, pairs, remark.by_meaning, prior)


@lru_cache(maxsize=256)
def _words_of(text: str) -> tuple[set[str], set[str]]:
    """The starts of its keywords, which outlast the endings of any language, and of whom it is with."""
    return {term[:5] for term in terms(without_dates(text))}, set(_COMPANY.findall(text))


def _likeness(plan: OpenPlan, own: set[str], own_names: set[str], before: set[str]) -> Signs:
    its, its_names = _words_of(plan.words)
    cosine = plan.cosine if plan.in_same_passage else plan.cosine_around
    vague = 1 / max(len(own), 1)
    is_topic = plan.was_just_said or len(before & its) > len(its) / 4
    return {
        "cosine": 10 * plan.cosine,
        "cosine_around": 10 * min(cosine, _ALIKE),
        "shared_words": 5 * len(own & its) / (math.sqrt(len(own) * len(its)) or 1),
        "a_shared_word": any(len(term) > 1 and not term.isdigit() for term in own & its),
        "other_company": bool(own_names and its_names) and own_names.isdisjoint(its_names),
        "alike": plan.cosine >= _ALIKE or plan.in_same_passage or own <= its or its <= own,
        "same_passage": plan.in_same_passage,
        "just_said": is_topic,
        "just_said_and_vague": is_topic * vague,
        "cosine_if_vague": 10 * min(plan.cosine, _ALIKE) * vague,
    }


def _calendar(plan: OpenPlan, named: list[Period], said: date) -> Signs:
    days = plan.days
    return {
        "its_day": any(each.first == each.last and plan.falls_in(each) for each in named),
        "another_day": bool(days) and not all(plan.falls_in(each) or each.last == said for each in named),
        "a_little_later": bool(days and any(0 < (each.first - days[0]).days <= 21 for each in named)),
        "due_about_now": bool(days and -3 <= (days[0] - said).days <= 7),
        "of_an_event": plan.event,
        "event_ahead": plan.event * bool(days and days[0] > said),
        "event_over": plan.event * bool(days and days[1] < said - timedelta(days=1)),
    }


def _new_days(remark: _Remark, named: list[Period], plan: OpenPlan) -> Days | None:
    """Takes the last date that is not the old one. A bare "Thursday" is the one near the old day."""
    old = plan.days
    if not (others := [each for each in named if (each.first, each.last) != old]):
        return old if time_of_day(remark.text) else None
    new = others[-1]
    weeks = math.ceil(((old[0] - new.first).days - 2) / 7) if old and new.weekless else 0
    shift = timedelta(weeks=max(0, weeks))
    return new.first + shift, new.last + shift


def update_plans(store: Store, embedder: Embedder, should_stop: Callable[[], bool]) -> int:
    """Reads what is new, and tells how many passages are left. What the wording read, a model reads again."""
    read_by = read_state(store, _READ_BY, None)
    if read_by and not any(store.query("plans/pending")[0]):
        return 0  # without loading the model
    model = reader_for(embedder).model
    finder = RemarkFinder(model, store.today())
    if finder.name != read_by:
        with store.writing():
            if model or read_by is None:
                store.query("plans/start_over")
            write_state(store, _READ_BY, finder.name)
    with progress("Reading for plans", store.query("plans/pending")[0][0]) as advance:
        while passages := [Unread(*row) for row in store.query("plans/unread", limit=_BATCH)]:
            rows, read = list[dict[str, object]](), []
            for passage in passages:
                rows += _rows_of(store, finder, passage)
                read.append(passage._asdict())
                if should_stop():
                    break
            with store.writing():
                store.run_each("plans/add_remark", rows)
                store.run_each("plans/mark_read", read)
            advance(len(read))
            if should_stop():
                break
    _link_remarks(store, should_stop)
    return int(sum(store.query("plans/pending")[0]))


def _rows_of(store: Store, finder: RemarkFinder, passage: Unread) -> Iterator[dict[str, object]]:
    def vector(text: str) -> bytes | None:
        return finder.model.embed_passage(without_dates(text)).values if finder.model else None

    said = None if passage.at is None else store.day_of(passage.at)
    for text, signs, box in finder.remarks_in(passage, said):
        if (start := passage.text.find(text)) < 0:
            continue
        yield {
            "passage_id": passage.id,
            "digest": passage.digest,
            "start": start,
            "length": len(text),
            "key": exact_fingerprint(passage.audience, str(said), box or "", canonical(text)),
            "at": passage.at or (0 if signs["plan"] + signs.get("prior", 0) > -2 else store.now()),
            "box": box,
            "signs": json.dumps(signs, separators=(",", ":")),
            "subject": vector(text),
            "setting": None if passage.is_note or text == passage.text else vector(passage.text),
        }
