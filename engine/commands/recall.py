from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated

from engine.commands import SessionKeyText
from engine.compat.mars_fields import Hit, as_hits
from engine.context import Context
from engine.declared import Positive
from engine.errors import InputError
from engine.index.collections import threads_in
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranker
from engine.recall.render import one_line
from engine.recall.search import search
from engine.registry import command
from engine.report import Result, Table
from engine.workspace.sync import sync_briefly

_DETAIL_CHARS = 240


@dataclass
class Recalled(Result):
    hits: list[Hit]
    method: str

    def show(self) -> list[str | Table]:
        rows = [
            (hit.ref, f"{hit.score:.2f}", hit.day, hit.source + " (history)" * hit.is_history, hit.text)
            for hit in self.hits
        ]
        found = Table(["ref", "score", "date", "from", "text"], rows) if rows else "Nothing found."
        return [found] if self.method == HYBRID else [found, f"Searched by {self.method}"]


@command(
    "Recall", "recall --query dentist", 'recall --query "editor" --as-of 2026-03-04', guests=True, embeds=True
)
def recall(
    context: Context,
    query: Annotated[str, "What to look for: a word, a name or a question."],
    *,
    limit: Annotated[Positive, "How many results."] = 5,
    name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
    session_key: SessionKeyText = None,
    include_history: Annotated[bool, "Also expired and superseded facts."] = False,
    as_of: Annotated[date | None, "Memory as it stood at the end of this day."] = None,
    all_chats: Annotated[bool, "For the owner: also the agent's groups and other people's chats."] = False,
) -> Recalled:
    """Search conversations, tool output and Markdown memory."""
    if not query.strip():
        raise InputError("the query is empty")
    viewer = context.viewer
    if all_chats:
        context.require_owner()
        viewer = replace(viewer, every_chat=True)
    only = Filter(
        shelves=("notes", "chat", "tools"),
        threads=threads_in(context.store, viewer.agent, name),
        include_history=include_history,
        as_of=context.store.end_of(as_of) if as_of else None,
    )
    sync_briefly(context.notes)
    store = context.store
    matches, method = search(Ranker(store, context.embedder), viewer, Query.parse(query, store), only, limit)
    hits = as_hits(store, context.workspace, matches)
    return Recalled(hits, method, details=_details(hits, method))


def _details(hits: list[Hit], method: str) -> list[str]:
    details = [f"recall.method={method}", f"recall.result_count={len(hits)}"]
    for number, hit in enumerate(hits, 1):
        fields = (f"score={hit.score}", f"source={hit.ref}", f"text={one_line(hit.text)[:_DETAIL_CHARS]}")
        details += [f"hit[{number}].{field}" for field in fields]
    return details
