from dataclasses import dataclass, field, replace
from datetime import date
from typing import Annotated, get_args

from engine.browse.chats import chats_of, threads_of_chat
from engine.commands import SessionKeyText
from engine.compat.mars_fields import Hit, as_hits
from engine.context import Context
from engine.declared import Positive
from engine.errors import InputError
from engine.index.collections import threads_in
from engine.index.draft import Shelf
from engine.paging import PageNumber
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranker
from engine.recall.render import one_line
from engine.recall.search import search
from engine.registry import command
from engine.report import Result, Table
from engine.store.database import Store
from engine.workspace.sync import sync_briefly

_DETAIL_CHARS = 240


@dataclass
class Recalled(Result):
    hits: list[Hit]
    method: str
    more: bool = False  # there is another page
    terms: list[str] = field(default_factory=list)  # the keywords that were searched for
    chats: dict[str, str] = field(default_factory=dict)  # with all_chats: the name of each message's chat

    def show(self) -> list[str | Table]:
        rows = [
            (hit.ref, f"{hit.score:.2f}", hit.day, hit.source + " (history)" * hit.is_history, hit.text)
            for hit in self.hits
        ]
        found = Table(["ref", "score", "date", "from", "text"], rows) if rows else "Nothing found."
        return [found] if self.method == HYBRID else [found, f"Searched by {self.method}"]


@command(
    "Recall",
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
        context.require_owner()
        viewer = replace(viewer, every_chat=True)
    if as_typed:
        viewer = replace(viewer, incognito=True)
    only = Filter(
        shelves=(source,) if source else get_args(Shelf),
        threads=threads_of_chat(store, viewer.agent, chat) if chat else threads_in(store, viewer.agent, name),
        include_history=include_history,
        as_of=store.end_of(as_of) if as_of else None,
        period=_period(store, since, until),
        is_unfinished=as_typed and query[-1].isalnum(),
    )
    sync_briefly(context.notes)
    found = search(Ranker(store, context.embedder), viewer, Query.parse(query, store), only, limit, page)
    hits = as_hits(store, context.workspace, found.best)
    chats = chats_of(store, [hit.ref for hit in hits]) if viewer.every_chat else {}
    return Recalled(hits, found.method, found.more, found.terms, chats, details=_details(hits, found.method))


def _period(store: Store, since: date | None, until: date | None) -> tuple[int, int] | None:
    if since and until and since > until:
        raise InputError(f"since ({since}) is after until ({until})")
    if not (since or until):
        return None
    return store.start_of(since) if since else 0, store.end_of(until or date.max) + 1


def _details(hits: list[Hit], method: str) -> list[str]:
    details = [f"recall.method={method}", f"recall.result_count={len(hits)}"]
    for number, hit in enumerate(hits, 1):
        fields = (f"score={hit.score}", f"source={hit.ref}", f"text={one_line(hit.text)[:_DETAIL_CHARS]}")
        details += [f"hit[{number}].{field}" for field in fields]
    return details
