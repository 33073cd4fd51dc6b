"""Statements that repeat each other or may not both hold: finding them, listing them, and settling them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any, NamedTuple

from engine.access import Viewer
from engine.common.refs import RefKind, id_in
from engine.learn.profile.entries import ProfileEntry, said_in_chat
from engine.models.classifier import classifier_for
from engine.notes.claims import Clash, claim_of, doubt, overlap
from engine.notes.edit import retiring
from engine.notes.edit.remember import related_ids
from engine.notes.folder import Workspace
from engine.notes.format.statement import CUMULATIVE, Statement, category_of
from engine.notes.listing import FactFilter, ListedFact, list_facts, readers_of
from engine.notes.statements import places_of
from engine.store.audit import Cause, rule
from engine.store.citations import cited_message
from engine.store.database import Store, read_state, write_state
from engine.store.models import Conflict, Fact, Message
from engine.text.edits import text_digest
from engine.version import VERSION

_DUPLICATE = 0.8  # the share of two facts' keywords that both have
_COMMON_WORD = 30  # in more facts than this, a word says nothing about which of them belong together
_BY_MEANING = {"log_odds": 1.0, "cosine": 0.25, "latest": 200}
_MOST_COMPARED = 2_000  # of the newest statements from chat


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
        for conflict_id, refs, reason in open_rows(workspace):
            pair = tuple(refs.split())
            is_found = pair in suspicions or pair[::-1] in suspicions
            if compared.issuperset(pair) and not is_found and reason != Clash.NOMINATED:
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
    related = related_ids(workspace, Statement(fact.text, key=fact.key, circle=fact.circle))
    sides = _sides(workspace, None, [fact.id, *related])
    record_conflicts(workspace.store, _compare(workspace.store, sides, fact.ref)[0])


def record_conflicts(store: Store, suspicions: dict[tuple[str, str], Clash]) -> None:
    """Gives each pair of refs a row. One that has a row keeps it, and with it any ruling."""
    for (earlier, later), reason in suspicions.items():
        with store.writing():
            store.query("conflicts/add", earlier=earlier, later=later, reason=reason, now=store.now())


def _sides(workspace: Workspace, viewer: Viewer | None, ids: list[int] | None = None) -> list[Compared]:
    """Earliest first. A line gives only its day, but the message that it cites gives the moment."""
    store, sides = workspace.store, []
    with store.reading():
        rows = workspace.query("conflicts/facts", ids=ids)
        for fact_id, text, category, key, readers, heading, at, source, is_embedded in rows:
            cited = source and cited_message(store, source, text)
            said_at = Message.get_by_id(cited).at if cited else at or 0
            sides.append(Compared(said_at, f"f{fact_id}", text, category, key, readers, heading, is_embedded))
        for entry in _said_sides(workspace, viewer) if viewer else ():
            sides.append(Compared(entry.at, entry.ref, entry.text, category_of(entry.subject)))
    return sorted(sides, key=lambda side: side.at)


def _compare(
    store: Store, sides: Sequence[Compared], only: str | None = None
) -> tuple[dict[tuple[str, str], Clash], list[tuple[Compared, Compared]]]:
    """`only` is a new fact, which has no vector yet."""
    suspicions, repeats, changes = {}, [], set() if only else _pairs_by_meaning(store, sides)
    for pair in sorted(changes.union(_pairs_sharing_a_word(sides))):
        earlier, later = sides[pair[0]], sides[pair[1]]
        if earlier.readers != later.readers or only not in (None, earlier.ref, later.ref):
            continue
        is_repeat = overlap(claim_of(earlier.text).keywords, claim_of(later.text).keywords) >= _DUPLICATE
        if reason := _doubt(earlier, later, reads_as_change=pair in changes and not is_repeat):
            suspicions[earlier.ref, later.ref] = reason
        elif is_repeat and earlier.ref[0] == later.ref[0] == RefKind.FACT:
            repeats.append((earlier, later))
    return suspicions, repeats


def _doubt(earlier: Compared, later: Compared, *, reads_as_change: bool) -> Clash | None:
    old, new = claim_of(earlier.text), claim_of(later.text)
    if old.words == new.words:
        return None
    if earlier.key and earlier.key == later.key:
        return Clash.SAME_KEY
    if earlier.category in CUMULATIVE or (earlier.heading and later.heading not in ("", earlier.heading)):
        return None  # such as "Birthday" under Ada and under Kit
    return doubt(old, new, reads_as_change=reads_as_change)


def _pairs_sharing_a_word(sides: Sequence[Compared]) -> Iterator[tuple[int, int]]:
    """Yields the places of pairs worth comparing, so that the work grows with the facts, not their square."""
    groups: dict[object, list[int]] = defaultdict(list)
    for place, side in enumerate(sides):
        claim = claim_of(side.text)
        for shared in {*claim.keywords, claim.wording, claim.setting, claim.attribute, side.key} - {None, ""}:
            groups[side.readers, shared].append(place)
    return chain(*(combinations(group, 2) for group in groups.values() if len(group) <= _COMMON_WORD))


def _pairs_by_meaning(store: Store, sides: Sequence[Compared]) -> set[tuple[int, int]]:
    if not (changes := classifier_for(read_state(store, "embedding_model"), "changes")):
        return set()
    probes = {label: probe.as_json() for label, probe in changes.by_meaning.items() if label != "state"}
    change, ids = probes.pop("change"), [id_in(side.ref, RefKind.FACT) for side in sides]
    given = {"ids": ids, "change": change, "subjects": list(probes.values()), **_BY_MEANING}
    return set(store.query("conflicts/changed_subjects", **given))


@dataclass(frozen=True)
class OpenConflict:
    id: int
    ref: str
    reason: str
    earlier: ListedFact
    later: ListedFact


def _said_sides(workspace: Workspace, viewer: Viewer) -> list[ProfileEntry]:
    """The entries of the profile that were only said in chat, oldest first."""
    return list(said_in_chat(workspace, viewer, limit=_MOST_COMPARED))[::-1]


def open_rows(workspace: Workspace) -> list[Any]:
    """The id, both refs and reason of each conflict on which nobody has ruled."""
    return workspace.query("conflicts/open")


def open_conflicts(workspace: Workspace, viewer: Viewer, of: str | None = None) -> list[OpenConflict]:
    """Lists those whose sides both hold and may be seen by the caller. `of` is the ref of one side."""
    with workspace.store.reading():
        every = ((id, why, refs.split()) for id, refs, why in open_rows(workspace))
        rows = [(id, why, refs) for id, why, refs in every if of in (None, *refs)]
        ids = {id_in(ref, RefKind.FACT) for _, _, refs in rows for ref in refs}
        facts = (fact for id in filter(None, ids) for fact in list_facts(workspace, FactFilter(id=id)))
        sides = {fact.ref: fact for fact in facts if viewer.may_see(*readers_of(fact))}
        for said in _said_sides(workspace, viewer) if None in ids else ():
            sides[said.ref] = ListedFact(said.ref, said.text, path="a chat", stated=said.date)
    return [
        OpenConflict(id, f"c{id}", why, sides[earlier], sides[later])
        for id, why, (earlier, later) in rows
        if earlier in sides and later in sides
    ]


def keep_both(workspace: Workspace, cause: Cause, conflict: OpenConflict) -> str:
    """Rules that both sides hold. Returns the ref of the change."""
    refs = [conflict.ref, conflict.earlier.ref, conflict.later.ref]
    before, after = ({"id": conflict.id, "both_hold": ruling} for ruling in (False, True))
    ruling: dict[str, Any] = {"query": "conflicts/rule", "before": before, "after": after}
    return rule(workspace.store, cause, workspace=workspace.name, refs=refs, **ruling).ref


def settle(
    workspace: Workspace, viewer: Viewer, cause: Cause, kept: ListedFact, losers: Sequence[str]
) -> str | None:
    """Retires some statements for another. If all were only said in chat, nothing is written to a file."""
    found = (place for ref in losers for place in places_of(workspace, viewer, ref))
    places = [place for place in dict.fromkeys(found) if place.ref != kept.ref]
    if kept.ref.startswith(RefKind.FACT):
        return retiring.remove(workspace, cause, places, kept.ref)
    if any(place.is_in_fact for place in places):
        return retiring.correct(workspace, viewer, cause, places, Statement(kept.text)).audit
    return retiring.remove(workspace, cause, places)
