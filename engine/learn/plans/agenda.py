"""The agenda as one caller may see it, and the owner's word on an item."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple

from engine.access import Viewer
from engine.learn.plans.remarks import RECENT
from engine.notes.folder import workspace_id
from engine.notes.replaced import Replacements
from engine.store.database import Store
from engine.text.dates import time_of_day

State = Literal["open", "moved", "cancelled", "done"]

_OVERDUE_FOR = timedelta(days=60)
_SETTLED_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Evidence:
    ref: str
    text: str
    said: date | None


@dataclass(frozen=True)
class AgendaItem:
    ref: str  # its source's, and then .1, .2 and so on if that holds several
    source: str
    text: str
    state: State
    when: date | None
    until: date | None  # the last day, if it is not the first
    time: str | None
    said: date | None
    about: Evidence | None  # the plan that it is the new time of
    ended_by: Evidence | None
    ruled: bool  # the owner's word set its state

    @property
    def due(self) -> str:
        days = " to ".join(f"{day:%a} {day}" for day in (self.when, self.until) if day)
        return f"{days} {self.time or ''}".strip() if days else "no date"


class PlanEntry(NamedTuple):
    """An item, with what only the engine needs to know of it."""

    item: AgendaItem
    key: str
    readers: tuple[str, str]  # agent and audience
    passages: list[int]  # in which it was said
    is_event: bool
    is_box: bool
    heard_of: date | None  # the last day on which it was said or settled

    def is_current(self, today: date) -> bool:
        """An event is over when its day is. A task stays a while longer, and so does what was settled."""
        item = self.item
        last = item.until or item.when
        if last and last >= today:
            return True
        if item.state != "open":
            return bool(self.heard_of and self.heard_of >= today - _SETTLED_FOR)
        if self.is_box and not self.heard_of:
            return True
        if last:
            return not self.is_event and last >= today - _OVERDUE_FOR
        return not self.heard_of or self.heard_of >= today - RECENT

    def falls_in(self, since: date, until: date) -> bool:
        """What has no date lasts from the day on which it was said until it is settled."""
        item = self.item
        if item.when:
            return item.when <= until and since <= (item.until or item.when)
        ended = date.max if item.state == "open" else self.heard_of or date.min
        return (item.said or date.min) <= until and since <= ended


def entries(store: Store, viewer: Viewer, passage_ids: Sequence[int] | None = None) -> list[PlanEntry]:
    """Lists all, or those said in some passages: in order of time, and then the undated, newest first."""
    with store.reading():
        notes = workspace_id(store, viewer.workspace)
        known = store.query("recall/scopes", agent=viewer.agent, workspace=notes, shelves=["chat", "notes"])
        scopes = [scope for scope, agent, audience, *_ in known if viewer.may_see(agent, audience)]
        rows = store.query("plans/items", scopes=scopes, passages=passage_ids, now=store.now())
        replacements = Replacements(store, viewer) if rows else None
    found = []
    totals, counts = Counter(row[0] for row in rows), Counter[str]()
    for source, text, at, *rest in rows:
        counts[source] += 1
        entry = _entry(store, source, text, at, *rest)
        if totals[source] > 1:
            entry = entry._replace(item=replace(entry.item, ref=f"{source}.{counts[source]}"))
        if not (replacements and replacements.retires(text, at, entry.readers[1])):
            found.append(entry)
    found.sort(key=lambda each: each.heard_of or date.min, reverse=True)
    return sorted(found, key=lambda each: (each.item.when or date.max, each.item.time or ""))


def _entry(store: Store, source: str, text: str, at: int | None, details: str) -> PlanEntry:
    def day_of(moment: int | None) -> date | None:
        return None if moment is None else store.day_of(moment)

    def evidence(found: list[Any] | None) -> Evidence | None:
        return Evidence(found[0], found[1], day_of(found[2])) if found else None

    row = json.loads(details)
    first, last = (date.fromisoformat(day) if day else None for day in row["days"])
    ruling, ruled_at = row["ruling"]
    ending = None if ruling else row["ending"]
    item = AgendaItem(
        ref=source,
        source=source,
        text=text,
        state=ruling or (ending[3] if ending else row["box"] or "open"),
        when=first,
        until=last if last != first else None,
        time=time_of_day(text) if first else None,
        said=day_of(at),
        about=evidence(row["origin"]),
        ended_by=evidence(ending),
        ruled=bool(ruling),
    )
    moments = [*(at for _, at in row["sayings"]), ending and ending[2], ruling and ruled_at]
    heard_of = day_of(max(filter(None, moments), default=None))
    passages = [passage_id for passage_id, _ in row["sayings"]]
    is_box = bool(row["box"])
    return PlanEntry(item, row["key"], tuple(row["readers"]), passages, row["is_event"], is_box, heard_of)
