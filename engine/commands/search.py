"""Searching memory, and seeing what a prompt would be given."""

import math
from dataclasses import field, replace
from datetime import date
from typing import Annotated, get_args

from engine.browse.chats import chat_threads, chats_of
from engine.browse.originals import PAGE_CHARS, LineRange, original_of
from engine.commands.recording import in_session, record, recorded_session
from engine.commands.registry import DryRun, PageNumber, SessionId, SessionKeyText, Source, command
from engine.common.declared import Positive
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError
from engine.index.draft import Shelf
from engine.notes.sync.syncing import sync_briefly
from engine.recall.packet import NO_PACKET, PacketRequest, last_prompt, packet_for
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter
from engine.recall.search import Match, search
from engine.recall.visible import Window
from engine.recall.why import Explanation, explain, logged_packet
from engine.seeds.names import threads_in
from engine.store.database import Store


class Recalled(Result):
    hits: list[Match]
    method: str
    more: bool = False  # there is another page
    terms: list[str] = field(default_factory=list)  # the keywords that were searched for
    chats: dict[str, str] = field(default_factory=dict)  # with all_chats: the name of each message's chat

    def show(self) -> list[str | Table]:
        rows = [
            (hit.ref, f"{hit.score:.0%}", hit.day, hit.source + " (history)" * hit.is_history, hit.text)
            for hit in self.hits
        ]
        found = Table(["ref", "likely", "date", "from", "text"], rows) if rows else "Nothing found."
        return [found] if self.method == HYBRID else [found, f"Searched by {self.method}"]


@command(
    "recall --query dentist",
    "recall --query boiler --since 2026-03-01 --source chat",
    'recall --query "editor" --as-of 2026-03-04',
    not_flags=("as_typed",),
    guests=True,
    embeds=True,
)
def recall(
    context: Context,
    query: Annotated[str, "What to look for: a word, a name or a question."],
    *,
    limit: Annotated[Positive, "How many results."] = 5,
    page: PageNumber = 1,
    since: Annotated[date | None, "Only what was said or written from this day on."] = None,
    until: Annotated[date | None, "Only up to and including this day."] = None,
    source: Annotated[Shelf | None, "Only this kind of text."] = None,
    chat: Annotated[str | None, "For the owner: only this chat, by its key or a session's id."] = None,
    name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
    session_key: SessionKeyText = None,
    include_history: Annotated[bool, "Also expired and superseded facts."] = False,
    as_of: Annotated[date | None, "Memory as it stood at the end of this day."] = None,
    all_chats: Annotated[bool, "For the owner: also the agent's groups and other people's chats."] = False,
    as_typed: Annotated[bool, "The last word may be unfinished, and no hit counts as used."] = False,
) -> Recalled:
    """Search conversations, tool output and Markdown memory."""
    if not query.strip():
        raise InputError("the query is empty")
    store, viewer = context.store, context.viewer
    if all_chats or chat:
        viewer = viewer.widened()
    if as_typed:
        viewer = replace(viewer, incognito=True)
    only = Filter(
        shelves=(source,) if source else get_args(Shelf),
        threads=[*chat_threads(store, viewer.agent, chat)] if chat else threads_in(store, viewer.agent, name),
        include_history=include_history,
        as_of=store.end_of(as_of) if as_of else None,
        period=_period(store, since, until),
        is_unfinished=as_typed and query[-1].isalnum(),
    )
    sync_briefly(context.notes)
    found = search(context, viewer, Query.parse(query, store), only, limit, page)
    chats = chats_of(store, [hit.ref for hit in found.best]) if viewer.every_chat else {}
    return Recalled(found.best, found.method, found.more, found.terms, chats)


def _period(store: Store, since: date | None, until: date | None) -> tuple[int, int] | None:
    if since and until and since > until:
        raise InputError(f"since ({since}) is after until ({until})")
    if not (since or until):
        return None
    return store.start_of(since) if since else 0, store.end_of(until or date.max) + 1


class Expanded(Result):
    ref: str
    text: str
    page: int
    pages: int

    def show(self) -> list[str]:
        return [self.text] if self.pages == 1 else [self.text, f"\n(page {self.page} of {self.pages})"]


@command(
    "expand m12", "expand s2 --page 3", "expand MEMORY.md --lines 20", 'expand "[[Boiler]]"', guests=True
)
def expand(
    context: Context,
    ref: Annotated[str, "A ref from a packet, a summary or a trimmed result, or a memory file's path."],
    *,
    page: Annotated[Positive, "Which page of a long text."] = 1,
    from_line: Annotated[Positive | None, "The first line wanted."] = None,
    lines: Annotated[Positive | None, "How many lines."] = None,
    session_key: SessionKeyText = None,
    all_chats: Annotated[bool, "For the owner: also refs from groups and other people's chats."] = False,
) -> Expanded:
    """Print the original text behind a ref: for a summary, the messages it was made from."""
    viewer = context.viewer.widened() if all_chats else context.viewer
    ref, text = original_of(context, viewer, ref, LineRange(from_line, lines))
    pages = max(1, math.ceil(len(text) / PAGE_CHARS))
    if page > pages:
        raise InputError(f"there is no page {page}: {ref} has {pages}")
    return Expanded(ref, text[(page - 1) * PAGE_CHARS : page * PAGE_CHARS], page, pages)


class Assembled(Result):
    packet: str
    ref: str
    method: str

    def show(self) -> list[str]:
        text = self.packet or NO_PACKET
        return [text] if self.method == HYBRID else [text, f"\n({self.method})"]


@command('assemble --query "When is the boiler check?"', guests=True, embeds=True)
def assemble(
    context: Context,
    query: Annotated[str | None, "The prompt. By default, the session's last."] = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    source: Source = None,
    dry_run: DryRun = False,
) -> Assembled:
    """Print the packet that the model would be given before this prompt."""
    issues = []
    if source:
        recorded = record(context, source, session_id=session_id, dry_run=dry_run)
        session_id, issues = recorded.session_id, recorded.issues
    if query is None and not session_id:
        session_id = recorded_session(context).name
    context = in_session(context, session_id)
    prompt = last_prompt(context.store, context.viewer, session_id) if query is None else query
    packet = packet_for(context, PacketRequest(context.viewer, prompt, Window(session_id), log=not dry_run))
    return Assembled(packet.text, packet.ref, packet.method, issues=issues)


@command("why", "why p3fa9c41b07", 'why --query "Who is my dentist?"', guests=True)
def why(
    context: Context,
    ref: Annotated[str | None, "A packet's ref. By default, the last packet."] = None,
    *,
    query: Annotated[str | None, "A prompt to try in a new chat. Its packet is not logged."] = None,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
) -> Explanation:
    """Show a packet's query, and each line's probability, with why it was kept or left out."""
    viewer = context.viewer
    if query is not None:
        packet = packet_for(context, PacketRequest(viewer, query, log=False))
        if not packet.record:
            raise InputError(f"no packet would be built ({packet.method})")
        return explain(context.store, packet.record)
    is_operator = viewer.is_owner and not context.caller.session_key
    record = logged_packet(context.store, replace(viewer, every_chat=is_operator), ref, session_id)
    return explain(context.store, record)
