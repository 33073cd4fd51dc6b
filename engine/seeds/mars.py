"""The engine as one of Mars's guilds sees it: Markdown memory, and no conversations."""

import time
from dataclasses import replace

from engine.access import OWNER, Viewer
from engine.context import Context
from engine.errors import ModelUnavailable
from engine.index.backlog import embed_pending
from engine.notes.edit.promote import TitledSection, promote
from engine.notes.edit.remember import Outcome, remember
from engine.notes.format import layout
from engine.notes.format.statement import Statement
from engine.notes.listing import update_tiers
from engine.notes.sync.syncing import sync
from engine.recall.query import Query
from engine.recall.ranking import Filter, Ranker
from engine.recall.search import Match, search
from engine.seeds.mars_fields import Hit, as_hit
from engine.store.models import Document, Fact
from engine.text.prompts import is_small_talk

_EMBEDDING_SECS = 1.0
_GUILD_OF_NOTES = "workspace"  # the one in which Mars, too, files what names no guild


def create_workspace(context: Context) -> None:
    """Only a new one: an empty folder in place of a known workspace would read as its deletion."""
    with context.store.reading():
        is_known = Document.select().filter(workspace=context.notes.name).exists()
    if not is_known:
        context.workspace.mkdir(parents=True, exist_ok=True)


def ingest(context: Context, statement: Statement, path: str | None) -> Outcome:
    outcome = remember(context.notes, context.cause("remember", "Mars API"), statement, path=path)
    embed_briefly(context)
    return outcome


def search_guild(
    context: Context, query: str, guild: str, *, include_history: bool, limit: int, share_notes: bool = False
) -> list[Hit]:
    """The guild's shared facts, and the agent's own there. Notes that name no guild are the owner's."""
    if not query.strip() or is_small_talk(query) or limit < 1:
        return []
    notes = context.notes
    sync(notes)
    context.store.flush(wait_secs=0.2)  # the last search's tiers
    also_sees = (OWNER,) if share_notes or guild == _GUILD_OF_NOTES else ()
    viewer = Viewer(context.agent, notes.root, f"guild:{guild}", also_sees=also_sees)
    only = Filter(shelves=("notes",), include_history=include_history)
    matches = search(
        Ranker(context.store, context.embedder), viewer, Query.parse(query, context.store), only, limit
    ).best
    context.store.defer(lambda: update_tiers(notes))
    with context.store.reading():
        return [_whole(context, match) for match in matches]


def promote_section(context: Context, path: str, title: str, target: str) -> str:
    return promote(
        context.notes, context.cause("promote", "Mars API"), TitledSection(path, title), target
    ).result


def count_entries(context: Context) -> int:
    """Facts, and the passages of notes that are not facts."""
    return int(context.store.query("rebuild/count_entries", workspace=context.notes.name)[0][0])


def embed_briefly(context: Context) -> None:
    """A script has no maintenance lane to do it later. Fetching a model is left to `embed`."""
    try:
        context.embedder.model(download=False)
    except ModelUnavailable:
        return
    deadline = time.monotonic() + _EMBEDDING_SECS
    embed_pending(context.store, context.embedder, lambda: time.monotonic() > deadline)


def _whole(context: Context, match: Match) -> Hit:
    """Gives all of a memory, as Mars does, where a match has only one passage of it."""
    if fact := match.fact_id and Fact.get_or_none(id=match.fact_id):
        whole = replace(match, text=fact.text, section=fact.title or match.section)
        return as_hit(context.workspace, whole, fact.category, fact.topic, fact.tier)
    category = Statement(match.text).resolved_category()
    return as_hit(context.workspace, match, category, layout.topic_of(match.source), "peripheral")
