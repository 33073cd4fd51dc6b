"""Finds the pairs of current facts that repeat each other or may disagree, and records the latter."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from engine.index.change_probes import load_change_probes
from engine.learn.conflicts.listing import open_rows
from engine.notes.corrections.claim import Claim
from engine.notes.corrections.judge import Doubt, doubt, overlap
from engine.notes.edit.editing import REMEMBERED
from engine.notes.edit.matching import related_ids
from engine.notes.folder import Workspace
from engine.notes.format.statement import Statement
from engine.notes.format.vocabulary import CUMULATIVE
from engine.notes.statements import claim_of
from engine.store.citations import cited_message
from engine.store.database import Store
from engine.store.models import Conflict, Fact, Message
from engine.store.state import read_state, write_state
from engine.text.edits import text_digest
from engine.version import VERSION

_DUPLICATE = 0.8  # the share of two facts' keywords that both have
_COMMON_WORD = 30  # in more facts than this, a word says nothing about which of them belong together
_BY_MEANING = {"log_odds": 1.0, "cosine": 0.25, "latest": 200}
_COMPARED = "conflicts_compared:{}"  # for each workspace, a digest of what was last compared


@dataclass(frozen=True)
class Suspicion:
    earlier: Fact
    later: Fact
    reason: Doubt


@dataclass
class Comparison:
    suspicions: list[Suspicion] = field(default_factory=list)
    duplicates: list[tuple[Fact, Fact]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _ReadFact:
    fact: Fact
    heading: str  # the person's own heading above it, if any
    claim: Claim

    @property
    def readers(self) -> tuple[str | None, str | None]:
        """One agent's private fact, or one guild's, is never set against another's."""
        return self.fact.guild, self.fact.agent if self.fact.scope == "private" else None


def current_facts(workspace: Workspace, ids: Sequence[int] | None = None) -> list[Fact]:
    """Loads the facts that hold now, or only those with these ids, the earliest statement first."""
    in_place = Fact.document_id.is_null(False) & (Fact.archived == 0)
    in_force = Fact.expires_at.is_null() | (Fact.expires_at > workspace.store.now())
    wanted = Fact.workspace == workspace.name if ids is None else Fact.id.in_(ids)
    with workspace.store.reading():
        facts = Fact.select().where(wanted & in_place & in_force).order_by(Fact.id)
        return sorted(facts, key=lambda fact: _said_at(workspace.store, fact))


def compare(workspace: Workspace, facts: Sequence[Fact], only: Fact | None = None) -> Comparison:
    """Compares facts in the order of `current_facts`: each with each, or `only` one with the rest."""
    headings = dict(workspace.store.query("conflicts/headings", ids=[fact.id for fact in facts]))
    read = [
        _ReadFact(fact, _own_heading(fact, headings.get(fact.id, "")), claim_of(fact.text)) for fact in facts
    ]
    changed = _pairs_by_meaning(workspace.store, facts)
    comparison = Comparison()
    wanted = {place for place, fact in enumerate(facts) if not only or fact == only}
    for pair in sorted(
        pair for pair in changed.union(_pairs_sharing_a_word(read)) if not wanted.isdisjoint(pair)
    ):
        earlier, later = (read[place] for place in pair)
        if earlier.readers != later.readers:
            continue
        is_duplicate = overlap(earlier.claim.keywords, later.claim.keywords) >= _DUPLICATE
        if reason := _doubt(earlier, later, reads_as_change=pair in changed and not is_duplicate):
            comparison.suspicions.append(Suspicion(earlier.fact, later.fact, reason))
        elif is_duplicate:
            comparison.duplicates.append((earlier.fact, later.fact))
    return comparison


def record_conflicts(workspace: Workspace, suspicions: Iterable[Suspicion]) -> None:
    """Gives each pair a row. One that has a row keeps it, and with it any ruling."""
    store = workspace.store
    with store.writing():
        for each in suspicions:
            store.query(
                "conflicts/add",
                earlier=each.earlier.id,
                later=each.later.id,
                reason=each.reason,
                now=store.now(),
            )


def refresh_conflicts(workspace: Workspace) -> Comparison:
    """Compares all current facts, records new conflicts, and drops those that an edit has ended."""
    store, digest = workspace.store, _digest(workspace)
    comparison = compare(workspace, current_facts(workspace))
    found = {frozenset((each.earlier.id, each.later.id)) for each in comparison.suspicions}
    with store.writing():
        for conflict_id, *pair, reason in open_rows(workspace):
            if reason != Doubt.NOMINATED and frozenset(pair) not in found:
                Conflict.delete().where(Conflict.id == conflict_id).execute()
        record_conflicts(workspace, comparison.suspicions)
        write_state(store, _COMPARED.format(workspace.name), digest)
    return comparison


def refresh_if_changed(workspace: Workspace) -> None:
    """Compares the facts again only if the result could differ from last time."""
    if _digest(workspace) != read_state(workspace.store, _COMPARED.format(workspace.name)):
        refresh_conflicts(workspace)


def _digest(workspace: Workspace) -> str:
    store, name = workspace.store, workspace.name
    with store.reading():
        facts = store.query("conflicts/compared", workspace=name, now=store.now())
        return text_digest(repr([VERSION, load_change_probes(store), facts]))


def check_new_fact(workspace: Workspace, fact: Fact) -> None:
    """Records the conflicts of one fact, without reading all the others."""
    related = related_ids(workspace, Statement(fact.text, key=fact.key, guild=fact.guild))
    if suspicions := compare(workspace, current_facts(workspace, [fact.id, *related]), fact).suspicions:
        record_conflicts(workspace, suspicions)


def _said_at(store: Store, fact: Fact) -> int:
    """A line gives only its day, but the message that it cites gives the moment. Undated is oldest."""
    if fact.source and (message_id := cited_message(store, fact.source, fact.text)):
        return int(Message.select(Message.at).where(Message.id == message_id).scalar())
    return fact.stated_at or 0


def _doubt(earlier: _ReadFact, later: _ReadFact, *, reads_as_change: bool) -> Doubt | None:
    if earlier.claim.words == later.claim.words:
        return None
    if earlier.fact.key and earlier.fact.key == later.fact.key:
        return Doubt.SAME_KEY
    if earlier.fact.category in CUMULATIVE:
        return None
    if earlier.heading and later.heading and earlier.heading != later.heading:
        return None  # "Birthday" under Ada and under Kit
    return doubt(earlier.claim, later.claim, reads_as_change=reads_as_change)


def _own_heading(fact: Fact, headings: str) -> str:
    """Our own headings say nothing of what a fact is about."""
    return "" if fact.generated or headings.endswith(REMEMBERED) else headings


def _pairs_sharing_a_word(read: Sequence[_ReadFact]) -> Iterator[tuple[int, int]]:
    """Yields the places of pairs worth comparing, so that the work grows with the facts, not their square."""
    groups: dict[object, list[int]] = defaultdict(list)
    for place, each in enumerate(read):
        claim, readers = each.claim, each.readers
        for shared in {*claim.keywords, claim.wording, claim.setting, claim.attribute, each.fact.key} - {
            None
        }:
            groups[readers, shared].append(place)
    for group in groups.values():
        if len(group) <= _COMMON_WORD:
            yield from combinations(group, 2)


def _pairs_by_meaning(store: Store, facts: Sequence[Fact]) -> set[tuple[int, int]]:
    if not (probes := load_change_probes(store)):
        return set()
    rows = store.query(
        "conflicts/changed_subjects",
        ids=[fact.id for fact in facts],
        subjects=[probe.as_json() for probe in probes.subjects],
        change=probes.change.as_json(),
        **_BY_MEANING,
    )
    return {(earlier, later) for earlier, later in rows}
