"""Plans and things to do."""

import time
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from engine.commands.registry import Reason, command
from engine.common.declared import Seconds
from engine.common.report import Result
from engine.context import Context
from engine.errors import InputError, NotAllowed, NotFound
from engine.learn.plans.agenda import AgendaItem, PlanEntry, State, entries
from engine.learn.plans.linking import update_plans
from engine.notes.sync.syncing import sync
from engine.store.audit import rule

ItemRef = Annotated[str, "The item, as `engine agenda` lists it."]
_HOW_TO_SETTLE = "`engine agenda done REF`, `cancel` or `reopen` puts one right."


class Agenda(Result):
    items: list[AgendaItem]  # the open ones first
    pending: int  # passages that are yet to be read
    calendar: str | None = None

    def show(self) -> Iterator[str]:
        if self.calendar:
            yield self.calendar.removesuffix("\n")
            return
        width = max((len(item.ref) for item in self.items), default=0)
        for title, is_open in (("Open", True), ("Settled", False)):
            if listed := [item for item in self.items if (item.state == "open") == is_open]:
                yield from (title, *(line for item in listed for line in _lines(item, width)), "")
        yield _HOW_TO_SETTLE if self.items else "Nothing is planned."
        yield from self.details


class SettledItem(Result):
    item: AgendaItem
    audit: str


@command(
    "agenda",
    "agenda --since 2026-03-09 --until 2026-03-15",
    "agenda --ics",
    not_flags=("catch_up_secs",),
    guests=True,
)
def agenda(
    context: Context,
    *,
    since: Annotated[date | None, "From this day, even if it has passed."] = None,
    until: Annotated[date | None, "Up to this day."] = None,
    ics: Annotated[bool, "Print the open items as an iCalendar file."] = False,
    catch_up_secs: Annotated[Seconds, "The longest to spend on reading what is new."] = 60,
) -> Agenda:
    """List your plans and things to do, from chats and notes, and what became of them."""
    if since and until and since > until:
        raise InputError(f"since ({since}) is after until ({until})")
    pending, today = _catch_up(context, catch_up_secs), context.store.today()
    current = (each for each in entries(context.store, context.viewer) if since or each.is_current(today))
    listed = [each for each in current if each.falls_in(since or date.min, until or date.max)]
    items = sorted((each.item for each in listed), key=lambda item: item.state != "open")
    details = [f"{pending:,} passages are still to be read; run this again for more."] if pending else []
    return Agenda(items, pending, _calendar(context, listed) if ics else None, details=details)


@command("agenda done m12", guests=True)
def agenda_done(context: Context, ref: ItemRef, *, reason: Reason = "") -> SettledItem:
    """Mark an item as done."""
    return _settle(context, ref, "done", reason)


@command("agenda cancel m12", guests=True)
def agenda_cancel(context: Context, ref: ItemRef, *, reason: Reason = "") -> SettledItem:
    """Mark an item as cancelled, or as no plan at all."""
    return _settle(context, ref, "cancelled", reason)


@command("agenda reopen m12", guests=True)
def agenda_reopen(context: Context, ref: ItemRef, *, reason: Reason = "") -> SettledItem:
    """Mark an item as open. No guess closes it again."""
    return _settle(context, ref, "open", reason)


def _catch_up(context: Context, seconds: float) -> int:
    sync(context.notes)
    deadline = time.monotonic() + seconds
    return update_plans(context.store, context.embedder, lambda: time.monotonic() > deadline)


def _settle(context: Context, ref: str, state: State, reason: str) -> SettledItem:
    context.viewer.refuse_guest()
    _catch_up(context, 2)
    store, entry = context.store, _named(context, ref)
    if not context.viewer.may_change(*entry.readers):
        raise NotAllowed(f"{entry.item.ref} is not this project's to settle")
    ruling, was = {"key": entry.key, "at": store.now()}, entry.item.state if entry.item.ruled else None
    audit = rule(
        store,
        context.cause(f"agenda.{state}", reason),
        workspace=context.notes.name,
        refs=[entry.item.source],
        query="plans/rule",
        before=ruling | {"state": was},
        after=ruling | {"state": state},
    )
    item = _named(context, entry.item.ref).item
    details = [f"{item.ref} is {state}: {item.text}", f"`engine undo {audit.ref}` takes it back."]
    return SettledItem(item, audit.ref, details=details)


def _named(context: Context, ref: str) -> PlanEntry:
    wanted = ref.strip().strip("[]`").lower()
    found = [it for it in entries(context.store, context.viewer) if wanted in (it.item.ref, it.item.source)]
    if not found:
        raise NotFound(f"there is no item {ref[:40]}; `engine agenda` lists them")
    if len(found) > 1:
        choices = "; ".join(f"{each.item.ref}: {each.item.text}" for each in found)
        raise InputError(f"{wanted} holds several items, so name one. {choices}")
    return found[0]


def _lines(item: AgendaItem, width: int) -> Iterator[str]:
    state = "" if item.state == "open" else f" ({item.state}{', you said' if item.ruled else ''})"
    yield f"  {item.ref:{width}}  {item.due:20}  {item.text}{state}"
    for label, evidence in (("was", item.about), ("see", item.ended_by)):
        if evidence:
            yield f"{'':{width + 26}}{label} {evidence.ref}: {evidence.text}"


def _calendar(context: Context, listed: list[PlanEntry]) -> str:
    """Most calendars show no to-dos, so whatever has a day is an event."""
    from icalendar import Calendar, Event, Todo  # slow to import

    calendar = Calendar(prodid="-//moon-engine//agenda//EN", version="2.0")
    for item, key in ((each.item, each.key) for each in listed if each.item.state == "open"):
        component = Event() if item.when else Todo()
        component.add("uid", f"{key}@moon-engine")
        component.add("dtstamp", datetime.fromtimestamp(context.store.now() // 1000, UTC))
        component.add("summary", f"{item.text} (was: {item.about.text})" if item.about else item.text)
        component.add("description", f"engine expand {item.source}")
        if item.when and item.time and not item.until:
            start = datetime.fromisoformat(f"{item.when}T{item.time}").replace(tzinfo=context.store.zone)
            component.add("dtstart", start.astimezone(UTC))
        elif item.when:
            component.add("dtstart", item.when)
            component.add("dtend", (item.until or item.when) + timedelta(days=1))
        calendar.add_component(component)
    return str(calendar.to_ical().decode())
