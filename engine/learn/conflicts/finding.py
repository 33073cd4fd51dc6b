"""Finds the statements that repeat each other or may disagree, and records the latter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from engine.access import Viewer
from engine.common.refs import RefKind, id_in
from engine.learn.conflicts.listing import said_sides
from engine.models.classifier import classifier_for
from engine.notes.corrections.claim import claim_of
from engine.notes.corrections.judge import Doubt, doubt, overlap
from engine.notes.edit.matching import related_facts
from engine.notes.folder import Workspace
from engine.notes.format.categories import CUMULATIVE, category_of
from engine.notes.format.statement import Statement
from engine.store.citations import cited_message
from engine.store.database import Store
from engine.store.models import Conflict, Fact, Message
from engine.store.state import read_state, write_state
from engine.text.edits import text_digest
from engine.version import VERSION

_DUPLICATE = 0.8  # the share of two facts' keywords that both have
_COMMON_WORD = 30  # in more facts than this, a word says nothing about which of them belong together
_BY_MEANING = {"log_odds": 1.0, "cosine": 0.25, "latest": 200}


class Compared(NamedTuple):
    """A fact, or a sentence of the profile."""

    at: int  # undated is oldest
    ref: str
    text: str
    category: str
    key: str | None = None
    readers: str = ""  # one agent's private fact, or one project's, is never set against another's
    heading: str = ""
    is_embedded: bool = False


def refresh_conflicts(workspace: Workspace, viewer: Viewer | None = None) -> list[tuple[Compared, Compared]]:
    """Compares the facts, and the caller's profile. Drops what an edit has ended, and gives the repeats."""
    store, sides = workspace.store, _sides(workspace, viewer)
    suspicions, repeats = _compare(store, sides)
    compared = {side.ref for side in sides}
    with store.writing():
        for conflict_id, refs, reason in store.query(
            "conflicts/open", workspace=workspace.name, now=store.now()
        ):
            pair = tuple(refs.split())
            is_found = pair in suspicions or pair[::-1] in suspicions
            if compared.issuperset(pair) and not is_found and reason != Doubt.NOMINATED:
                Conflict.delete().where(Conflict.id == conflict_id).execute()
        record_conflicts(store, suspicions)
    return repeats


def refresh_if_changed(workspace: Workspace, viewer: Viewer) -> None:
    name = f"conflicts_compared:{workspace.name}:{viewer.agent}"
    digest = text_digest(repr([VERSION, _sides(workspace, viewer)]))
    if digest != read_state(workspace.store, name):
        refresh_conflicts(workspace, viewer)
        write_state(workspace.store, name, digest)


def check_new_fact(workspace: Workspace, fact: Fact) -> None:
    """Records the conflicts of one fact, without reading all the others."""
    with workspace.store.reading():
        related = related_facts(workspace, Statement(fact.text, key=fact.key, circle=fact.circle))
    sides = _sides(workspace, None, [fact.id, *(each.id for each in related)])
    record_conflicts(workspace.store, _compare(workspace.store, sides, fact.ref)[0])


def record_conflicts(store: Store, suspicions: dict[tuple[str, str], Doubt]) -> None:
    """Gives each pair of refs a row. One that has a row keeps it, and with it any ruling."""
    for (earlier, later), reason in suspicions.items():
        with store.writing():
            store.query("conflicts/add", earlier=earlier, later=later, reason=reason, now=store.now())


def _sides(workspace: Workspace, viewer: Viewer | None, ids: list[int] | None = None) -> list[Compared]:
    """Earliest first. A line gives only its day, but the message that it cites gives the moment."""
    store, sides = workspace.store, []
    with store.reading():
        rows = store.query("conflicts/facts", workspace=workspace.name, now=store.now(), ids=ids)
        for fact_id, text, category, key, readers, heading, at, source, is_embedded in rows:
            cited = source and cited_message(store, source, text)
            said_at = Message.get_by_id(cited).at if cited else at or 0
            sides.append(Compared(said_at, f"f{fact_id}", text, category, key, readers, heading, is_embedded))
        for entry in said_sides(workspace, viewer) if viewer else ():
            sides.append(Compared(entry.at, entry.ref, entry.text, category_of(entry.subject)))
    return sorted(sides, key=lambda side: side.at)


def _compare(
    store: Store, sides: Sequence[Compared], only: str | None = None
) -> tuple[dict[tuple[str, str], Doubt], list[tuple[Compared, Compared]]]:
    suspicions, repeats, changes = {}, [], _pairs_by_meaning(store, sides)
    for pair in sorted(changes.union(_pairs_sharing_a_word(sides))):
        earlier, later = (sides[place] for place in pair)
        if earlier.readers != later.readers or only not in (None, earlier.ref, later.ref):
            continue
        is_repeat = overlap(claim_of(earlier.text).keywords, claim_of(later.text).keywords) >= _DUPLICATE
        if reason := _doubt(earlier, later, reads_as_change=pair in changes and not is_repeat):
            suspicions[earlier.ref, later.ref] = reason
        elif is_repeat and earlier.ref[0] == later.ref[0] == RefKind.FACT:
            repeats.append((earlier, later))
    return suspicions, repeats


def _doubt(earlier: Compared, later: Compared, *, reads_as_change: bool) -> Doubt | None:
    old, new = claim_of(earlier.text), claim_of(later.text)
    if old.words == new.words:
        return None
    if earlier.key and earlier.key == later.key:
        return Doubt.SAME_KEY
    if earlier.category in CUMULATIVE or (earlier.heading and later.heading not in ("", earlier.heading)):
        return None  # such as "Birthday" under Ada and under Kit
    return doubt(old, new, reads_as_change=reads_as_change)


def _pairs_sharing_a_word(sides: Sequence[Compared]) -> Iterator[tuple[int, int]]:
    """Yields the places of pairs worth comparing, so that the work grows with the facts, not their square."""
    groups: dict[object, list[int]] = defaultdict(list)
    for place, side in enumerate(sides):
        claim = claim_of(side.text)
        for shared in filter(
            None, {*claim.keywords, claim.wording, claim.setting, claim.attribute, side.key}
        ):
            groups[side.readers, shared].append(place)
    return (
        pair for group in groups.values() if len(group) <= _COMMON_WORD for pair in combinations(group, 2)
    )


def _pairs_by_meaning(store: Store, sides: Sequence[Compared]) -> set[tuple[int, int]]:
    if not (changes := classifier_for(read_state(store, "embedding_model"), "changes")):
        return set()
    probes = {label: probe.as_json() for label, probe in changes.by_meaning.items() if label != "state"}
    change, ids = probes.pop("change"), [id_in(side.ref, RefKind.FACT) for side in sides]
    given = {"ids": ids, "change": change, "subjects": list(probes.values()), **_BY_MEANING}
    return set(store.query("conflicts/changed_subjects", **given))
