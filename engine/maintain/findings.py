"""Review, second half: facts that repeat each other, disagree, or are about to expire. Nothing is changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations

from engine.maintain.corrections import corrects, slot_of
from engine.store.workspace_models import Fact
from engine.text.terms import terms
from engine.workspace.folder import Workspace

EXPIRY_NOTICE = timedelta(days=7)
SAME_WORDS = 0.8  # the share of two facts' words that both have
COMMON_WORD = 30  # in more facts than this, a word says nothing about which of them belong together

_NEGATION = re.compile(r"\b(?:not|no|never)\b|n['’]t\b|[不没别勿]", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")


@dataclass
class Findings:
    duplicates: list[tuple[Fact, Fact]]
    conflicts: list[tuple[Fact, Fact]]
    expiring: list[tuple[Fact, date]]  # with the last day on which it holds


def examine_facts(workspace: Workspace) -> Findings:
    store = workspace.store
    in_place = Fact.document_id.is_null(False) & (Fact.archived == 0)
    in_force = Fact.expires_at.is_null() | (Fact.expires_at > store.now())
    with store.reading():
        facts = list(
            Fact.select().filter(workspace=workspace.name).where(in_place & in_force).order_by(Fact.id)
        )
    last_days = [(fact, store.day_of(fact.expires_at - 1)) for fact in facts if fact.expires_at]
    findings = Findings(
        [], [], [(fact, day) for fact, day in last_days if day - store.today() < EXPIRY_NOTICE]
    )
    for first, second in _neighbours(facts):
        if _disagree(first, second):
            findings.conflicts.append((first, second))
        elif _overlap(first.text, second.text) >= SAME_WORDS:
            findings.duplicates.append((first, second))
    return findings


def _neighbours(facts: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """The pairs worth comparing, so that the work grows with the facts and not with their square."""
    groups: dict[object, list[int]] = defaultdict(list)
    for index, fact in enumerate(facts):
        for mark in {*terms(fact.text), fact.key, slot_of(fact.text)} - {None}:
            groups[fact.guild, mark].append(index)
    pairs = {
        pair for group in groups.values() if len(group) <= COMMON_WORD for pair in combinations(group, 2)
    }
    return ((facts[first], facts[second]) for first, second in sorted(pairs))


def _disagree(first: Fact, second: Fact) -> bool:
    one, other = first.text, second.text
    if terms(one, keep_stop_words=True) == terms(other, keep_stop_words=True):
        return False
    if (first.key and first.key == second.key) or corrects(one, other) or corrects(other, one):
        return True
    differ_in_value = _NUMBER.findall(one) != _NUMBER.findall(other)
    differ_in_sense = bool(_NEGATION.search(one)) != bool(_NEGATION.search(other))
    if first.category in ("event", "case") or not (differ_in_value or differ_in_sense):
        return False
    return _overlap(_gist(one), _gist(other)) >= SAME_WORDS


def _gist(text: str) -> str:
    return _NUMBER.sub(" ", _NEGATION.sub("", text))


def _overlap(one: str, other: str) -> float:
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) / max(1, len(first | second))
