"""Looking through memory without a query: by day, by chat, by file and by packet."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import groupby
from math import ceil
from typing import Annotated

from engine.browse import conversation as reading
from engine.browse.chats import NamedChat, chat_name, chat_threads, list_chats, session_name
from engine.browse.conversation import Sought, passage_of
from engine.browse.originals import LineRange, Originals
from engine.browse.timeline import MOST_MESSAGES, Activity, CalendarDay, Episode
from engine.chats.message import held_by
from engine.commands.registry import PageNumber, PageSize, command
from engine.common.declared import Positive
from engine.common.refs import Ref, RefKind, id_in
from engine.common.report import Result, Table, counted, page_of
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.index.draft import Shelf
from engine.notes.sync.syncing import sync_briefly
from engine.store.models import Document, Fact, Message, Session, Summary
from engine.text.split import on_one_line

PassageId = Annotated[Positive | None, "The passage of a search's hit, to open at the place that matched."]
SearchQuery = Annotated[str | None, "That search's query."]
SearchTerms = Annotated[list[str] | None, "And the terms that it reported."]


class Calendar(Result):
    days: list[CalendarDay]
    today: date
    earlier: date | None  # the nearest day with any activity before this month
    later: date | None
    most_messages: int = MOST_MESSAGES  # a day with this many may have more


@command(only="rpc")
def calendar(
    context: Context,
    month: Annotated[date | None, "Any day of the month. By default, the last with any activity."] = None,
) -> Calendar:
    """Count the messages on each day of a month, and tell which days have notes."""
    sync_briefly(context.notes)
    activity, today = Activity(context.store, context.viewer.widened()), context.store.today()
    with context.store.reading():
        days = activity.month((month or activity.last_day(today) or today).replace(day=1))
        return Calendar(days, today, activity.day_before(days[0].day), activity.day_after(days[-1].day))


_LINE_CHARS = 90
_NONE_THEN = "No chats or dated notes then. `engine timeline` alone shows the latest."
_NONE_YET = "No chats or dated notes yet. Talk to your agent, or bring in past chats with `engine import`."


class Timeline(Result):
    episodes: list[Episode]
    page: int
    more: bool

    def show(self) -> Iterable[str]:
        if not self.episodes:
            yield from self.details
            return
        for day, episodes in groupby(self.episodes, lambda episode: episode.day):
            yield f"{day:%A} {day.day} {day:%B %Y}"
            for episode in episodes:
                yield f"  {_heading(episode)}"
                yield f"         {on_one_line(episode.text, _LINE_CHARS)}"
            yield ""
        yield "`engine expand REF` opens one." + f" Add --page {self.page + 1} for earlier days." * self.more


@command(
    "timeline", "timeline 2026-03-04", "timeline --since 2026-03-01", not_flags=("all_chats",), guests=True
)
def timeline(
    context: Context,
    day: Annotated[date | None, "Only this day."] = None,
    *,
    since: Annotated[date | None, "From this day."] = None,
    until: Annotated[date | None, "Up to and including this day."] = None,
    source: Annotated[Shelf | None, "Only chats, or only notes."] = None,
    chat: Annotated[str | None, "Only this chat, by its key or a session's id."] = None,
    all_chats: Annotated[bool, "For the owner: also groups and other people's chats."] = True,
    limit: PageSize = 20,
    page: PageNumber = 1,
) -> Timeline:
    """Show what happened when: each day's chats, notes and summaries, newest first."""
    context.viewer.refuse_guest()
    viewer = context.viewer.widened() if all_chats else context.viewer
    if since and until and since > until:
        raise InputError(f"the first day, {since}, is after the last, {until}")
    sync_briefly(context.notes)
    first, last = day or since or date.min, day or until or max(context.store.today(), since or date.min)
    threads = chat_threads(context.store, context.agent, chat) if chat else None
    with context.store.reading():
        episodes, more = Activity(context.store, viewer, source, threads).episodes(first, last, page, limit)
    if_none = _NONE_THEN if day or since or until or page > 1 else _NONE_YET
    return Timeline(episodes, page, more, details=[] if episodes else [if_none])


def _heading(episode: Episode) -> str:
    if not episode.at:
        return f"{episode.kind:<6} {episode.title} [{episode.ref}]"
    size = counted(episode.size, "message")
    summaries = "".join(f", summary [{ref}]" for ref in episode.summaries)
    return f"{episode.at:%H:%M}  {episode.title}, {size} [{episode.ref}]{summaries}"


class Chats(Result):
    chats: list[NamedChat]
    more: bool

    def show(self) -> list[Table]:
        rows = [(chat.name, chat.key) for chat in self.chats]
        return [Table(["chat", "key"], rows, if_empty="No chats are recorded yet.")]


@command("chats")
def chats(context: Context, *, limit: PageSize = 50, page: PageNumber = 1) -> Chats:
    """List the chats, latest first, with the keys that `recall --chat` takes."""
    with context.store.reading():
        return Chats(*page_of(list_chats(context.store, context.agent), page, limit))


class Conversation(Result):
    chat: str  # its name
    session_id: str
    summary: str | None
    messages: list[reading.ShownMessage]
    earlier: str | None  # the `start` of the page before
    later: str | None
    focus: reading.Focus | None


@command(only="rpc")
def conversation(
    context: Context,
    ref: Annotated[str, "A message, to read around it, or a summary, to read the messages behind it."],
    *,
    start: Annotated[str | None, "The message at which the page starts."] = None,
    passage: PassageId = None,
    query: SearchQuery = None,
    terms: SearchTerms = None,
) -> Conversation:
    """Read a page of a conversation, in any of the agent's chats."""
    with context.store.reading():
        summary = Summary.get_or_none(Summary.id == id_in(ref, RefKind.SUMMARY))
        message = reading.readable(Message.id == id_in(ref, RefKind.MESSAGE)).first()
        found = summary or message
        session = found and Session.get_or_none(id=found.session_id, agent=context.agent)
        if not session:
            raise NotFound(f"{ref:.40} names no message or summary in memory")
        messages = reading.behind(summary) if summary else reading.readable(held_by(session))
        first = messages.where(Message.id == id_in(start, RefKind.MESSAGE)).first() if start else None
        shown, earlier, later = reading.stretch_from(
            messages, first or message, 0 if first else reading.LEAD_MESSAGES
        )
        hit = passage_of(context.store, ref, passage)
        return Conversation(
            session_name(context.store, session.id, session.key),
            session.name,
            summary.text if summary else None,
            [reading.as_shown(context.store, session, each) for each in shown],
            earlier,
            later,
            reading.focus_in(message, hit, Sought.of(query, terms)) if message and hit else None,
        )


PAGE_LINES = 200


class DocumentPage(Result):
    ref: str
    path: str
    line: int | None  # the one that the ref points at, or that matched
    last_line: int | None  # further on, where a passage matched by its meaning
    first_line: int
    lines: list[str]
    page: int
    more: bool


@command(only="rpc")
def document(
    context: Context,
    ref: Annotated[str, "A fact or a line of a file, such as f3 or d5:12."],
    *,
    page: Annotated[Positive | None, "By default, the page that holds it."] = None,
    passage: PassageId = None,
    query: SearchQuery = None,
    terms: SearchTerms = None,
) -> DocumentPage:
    """Read a page of a Markdown file."""
    sync_briefly(context.notes)
    with context.store.reading():
        place = Ref.parse(ref)
        if place and place.kind is RefKind.FACT:
            fact = Fact.get_or_none(Fact.id == place.key)
            place = Ref(RefKind.DOCUMENT, fact.document_id, fact.line) if fact and fact.document_id else None
        if not place or place.kind is not RefKind.DOCUMENT:
            raise NotFound(f"{ref:.40} names no fact or file in memory")
        whole = str(Ref(RefKind.DOCUMENT, place.key))
        text = Originals(context.store, replace(context.viewer, every_chat=True)).behind(whole, LineRange())
        path = Document.select(Document.path).where(Document.id == place.key).scalar()
        hit = passage_of(context.store, ref, passage)
    every_line, line, last_line = text.split("\n"), place.line, place.line
    if hit and hit.line:
        line, last_line = hit.line, (hit.next_line or len(every_line) + 1) - 1
        if (best := Sought.of(query, terms).best(every_line[line - 1 : last_line])) is not None:
            line = last_line = line + best
    pages = ceil(len(every_line) / PAGE_LINES)
    page = min(page or ((line or 1) - 1) // PAGE_LINES + 1, pages)
    lines, more = page_of(every_line, page, PAGE_LINES)
    return DocumentPage(whole, path, line, last_line, (page - 1) * PAGE_LINES + 1, lines, page, more)


@dataclass(frozen=True)
class ListedPacket:
    ref: str
    at: datetime
    chat: str | None  # its name
    is_erased: bool
    query: str
    chars: int  # 0 where the prompt got no packet
    lines: int


class Packets(Result):
    packets: list[ListedPacket]
    more: bool

    def show(self) -> list[Table]:
        rows = [
            (p.ref, f"{p.at:%Y-%m-%d %H:%M}", p.chat, p.chars, "(erased)" if p.is_erased else p.query)
            for p in self.packets
        ]
        columns, hint = ["ref", "when", "chat", "characters", "prompt"], "`engine why REF` explains one."
        return [Table(columns, rows, if_empty="No packet has been built yet.", footer=hint)]


@command("packets --limit 5")
def packets(context: Context, *, limit: PageSize = 20, page: PageNumber = 1) -> Packets:
    """List the latest prompts, and the size of the packet that each was given."""
    store = context.store
    store.flush(1)
    offset = min((page - 1) * limit, 1 << 62)
    rows = store.query("browse/packets", agent=context.agent, limit=limit + 1, offset=offset)
    listed = [
        ListedPacket(ref, store.time_of(at), key and chat_name(key), bool(erased), *rest)
        for ref, at, key, erased, *rest in rows
    ]
    return Packets(listed[:limit], len(listed) > limit)


DAYS = 30
_BYTES_PER_TOKEN = 4  # UTF-8 spends more bytes on the scripts that tokenizers spend more tokens on


@dataclass(frozen=True)
class DayCost:
    day: date
    prompts: int
    packets: int
    tokens: int  # estimated from the packets' size


class PacketCosts(Result):
    days: list[DayCost]  # oldest first


@command(only="rpc")
def packet_costs(context: Context) -> PacketCosts:
    """Add up, for each of the last 30 days, the tokens that packets added to prompts."""
    store, agent = context.store, context.agent
    store.flush(1)
    days = [store.today() - timedelta(back) for back in reversed(range(DAYS))]
    spans = [(store.start_of(day), store.end_of(day) + 1) for day in days]
    costs = []
    for day, (row,) in zip(days, store.query("browse/packet_costs", agent=agent, days=spans), strict=True):
        prompts, packets, size = json.loads(row)
        costs.append(DayCost(day, prompts, packets, round(size / _BYTES_PER_TOKEN)))
    return PacketCosts(costs)
