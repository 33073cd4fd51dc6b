"""Review, second half: facts that repeat each other, disagree, or are about to expire. Nothing is changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations

from engine.distill.corrections import Claim
from engine.distill.processed import fingerprint
from engine.store.workspace_models import Fact
from engine.text.terms import terms
from engine.workspace.folder import Workspace
from engine.workspace.vocabulary import CUMULATIVE

EXPIRY_NOTICE = timedelta(days=7)
COMPARED_CHARS = 1_000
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
    readings = [_ComparedFact(fact) for fact in facts]
    for first, second in _neighbours(readings):
        if first.disagrees_with(second):
            findings.conflicts.append((first.fact, second.fact))
        elif _overlap(first.words, second.words) >= SAME_WORDS:
            findings.duplicates.append((first.fact, second.fact))
    return findings


class _ComparedFact:
    def __init__(self, fact: Fact) -> None:
        text = fact.text[:COMPARED_CHARS]
        self.fact = fact
        self.claim = Claim.of(text)
        self.fingerprint = fingerprint(text)
        self.words = set(terms(text))
        self.values = (_NUMBER.findall(text), bool(_NEGATION.search(text)))
        self.gist = set(terms(_NUMBER.sub(" ", _NEGATION.sub("", text))))  # its words without those values

    def disagrees_with(self, other: "_ComparedFact") -> bool:
        if self.fingerprint == other.fingerprint:
            return False
        if self.fact.key and self.fact.key == other.fact.key:
            return True
        if self.claim.corrects(other.claim) or other.claim.corrects(self.claim):
            return True
        is_same_matter = (
            self.fact.category not in CUMULATIVE and _overlap(self.gist, other.gist) >= SAME_WORDS
        )
        return is_same_matter and self.values != other.values


def _neighbours(readings: Sequence[_ComparedFact]) -> Iterator[tuple[_ComparedFact, _ComparedFact]]:
    """The pairs worth comparing, so that the work grows with the facts and not with their square."""
    groups: dict[object, list[int]] = defaultdict(list)
    for index, each in enumerate(readings):
        for mark in {*each.words, each.fingerprint, each.fact.key, each.claim.slot} - {None}:
            groups[each.fact.guild, mark].append(index)
    small = [group for group in groups.values() if len(group) <= COMMON_WORD]
    pairs = {pair for group in small for pair in combinations(group, 2)}
    return ((readings[first], readings[second]) for first, second in sorted(pairs))


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, len(first | second))
