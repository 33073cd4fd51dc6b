"""The Mars Memory Engine's Python API. Code written for it needs only `from engine.adapter import …`."""

import time
import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from engine.access import OWNER, Viewer, circle_audience
from engine.api import Engine
from engine.context import Context
from engine.errors import InputError, ModelUnavailable
from engine.index.backlog import embed_pending
from engine.notes.edit.promote import TitledSection, promote
from engine.notes.edit.remember import remember
from engine.notes.format import layout
from engine.notes.format.statement import Statement
from engine.notes.listing import FactFilter, list_facts
from engine.notes.sync.syncing import sync
from engine.recall.query import Query
from engine.recall.ranking import Filter
from engine.recall.search import Match, search
from engine.store.models import Document, Fact
from engine.text.prompts import is_small_talk

_KEY_NAMES = ("stable_fact_key", "entity_name", "preference_key")
_GUILD_OF_NOTES = "workspace"  # the one in which Mars, too, files what names no guild
_SUMMARY_CHARS = 300
_EMBEDDING_SECS = 1.0
_REASON = "Mars API"


@dataclass
class WorkspaceContext:
    workspace_path: str | Path
    agent_id: str
    guild_id: str
    session_scope: str = "private"  # of an entry that gives none


@dataclass
class MarkdownMemoryEntry:
    content: str
    title: str
    topic: str = "general"
    category: str | None = None
    importance: float = 0.5
    confidence: float = 0.7
    scope: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    target_file: str | None = None


class OpenClawMemoryAdapter(AbstractContextManager["OpenClawMemoryAdapter"]):
    """`db_path` is a folder to use in place of $MOON_HOME. Bad input raises ValueError.

    With `share_notes`, every guild may search the notes that name none, which are otherwise the owner's.
    """

    def __init__(
        self,
        workspace_path: str | Path,
        gateway: object = None,
        db_path: str | Path | None = None,
        embedder: object = None,
        *,
        share_notes: bool = False,
    ) -> None:
        self._share_notes = share_notes
        if gateway is not None or embedder is not None:
            warnings.warn("gateway and embedder are not used; see [embed] in moon.toml", stacklevel=2)
        self._engine = Engine(db_path, workspace=workspace_path)
        if link := self._engine.settings.link:
            raise InputError(f"the memory is on {link.host}; use the adapter there, or give it a db_path")
        self.workspace_path = self._engine.workspace
        with self._engine.store.reading():
            is_known = Document.select().filter(workspace=self._engine.context.notes.name).exists()
        if not is_known:  # an empty folder in place of a known workspace would read as its deletion
            self.workspace_path.mkdir(parents=True, exist_ok=True)

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    def ingest_markdown_memory(self, entry: MarkdownMemoryEntry, ctx: WorkspaceContext) -> dict[str, Any]:
        """Write an entry as a section. One with the same key, or title and topic, is superseded."""
        context, target = self._context_for(ctx), str(entry.target_file or "")
        cause = context.cause("remember", _REASON)
        outcome = remember(context.notes, cause, _statement(entry, ctx), path=target)
        _embed_briefly(context)
        if outcome.action == "filtered":
            return {"action": "filtered", "reason": outcome.reason}
        alike = [
            {"id": it.ref, "content_preview": it.preview, "similarity": it.similarity, "agent_id": it.agent}
            for it in outcome.alike
        ]
        return {
            "id": outcome.ref,
            "conflict": outcome.action in ("replace", "coexist"),
            "action": "skip_duplicate" if outcome.action == "renew" else outcome.action,
            "conflicting_memories": alike,
        }

    def search_memory(
        self, query: str, ctx: WorkspaceContext, include_history: bool = False, limit: int = 5
    ) -> list[dict[str, Any]]:
        """Search the guild's shared facts, and the agent's own there."""
        context, guild = self._context_for(ctx), str(ctx.guild_id)
        if not query.strip() or is_small_talk(query) or limit < 1:
            return []
        store = context.store
        sync(context.notes)
        store.flush(wait_secs=0.2)  # the last search's uses, which decide tiers
        also_sees = (OWNER,) if self._share_notes or guild == _GUILD_OF_NOTES else ()
        viewer = Viewer(context.agent, context.workspace, circle_audience(guild), also_sees=also_sees)
        only = Filter(shelves=("notes",), include_history=include_history)
        matches = search(context, viewer, Query.parse(query, store), only, limit).best
        with store.reading():
            return [_result(context, match) for match in matches]

    def promote_memory(self, memory_ref: Mapping[str, str], target_doc: str | Path) -> str:
        """Copy a search result to the end of a file in the workspace, once. Returns that file's path."""
        if memory_id := memory_ref.get("memory_id"):
            path = self._engine.promote(memory_id, to=str(target_doc)).path
        else:
            source, title = memory_ref.get("source_file", ""), memory_ref.get("source_section", "")
            context, section = self._engine.context, TitledSection(str(source), title)
            path = promote(context.notes, context.cause("promote", _REASON), section, str(target_doc)).result
        return str(self.workspace_path / path)

    def rebuild_index(self, workspace_path: str | Path | None = None) -> dict[str, int]:
        engine = self._engine.as_caller(workspace=Path(workspace_path or self.workspace_path))
        files = engine.rebuild().files
        _embed_briefly(engine.context)
        [(entries,)] = engine.store.query("rebuild/count_entries", workspace=engine.context.notes.name)
        return {"indexed_entries": entries, "scanned_files": files}

    def _context_for(self, ctx: WorkspaceContext) -> Context:
        if not ctx.agent_id or not ctx.guild_id:
            raise InputError("the context needs an agent_id and a guild_id")
        workspace = Path(ctx.workspace_path or self.workspace_path)
        return self._engine.context.as_caller(agent=str(ctx.agent_id), workspace=workspace)


def _result(context: Context, match: Match) -> dict[str, Any]:
    """Gives all of a memory, as Mars does, where a match has only one passage of it."""
    text, section, file = match.text, match.section, str(context.workspace / (match.path or ""))
    if fact := match.fact_id and Fact.get_or_none(id=match.fact_id):
        text, section = fact.text, fact.title or section
        [listed] = list_facts(context.notes, FactFilter(id=fact.id, include_history=True))
        category, topic, tier = listed.category, listed.topic, listed.tier
    else:
        category, topic = Statement(text).resolved_category(), layout.topic_of(match.source)
        tier = "peripheral"
    place = {"source_file": file, "source_section": section}
    return {
        "memory_ref": {"memory_id": match.ref, **place, "block_id": match.ref},
        **place,
        "category": category,
        "tier": tier,
        "summary_l1": f"[{category}|{topic}] {text[:_SUMMARY_CHARS]}{'...' * (len(text) > _SUMMARY_CHARS)}",
        "raw_excerpt": text,
        "score": match.score,
        "is_history": match.is_history,
    }


def _embed_briefly(context: Context) -> None:
    """A script runs no maintenance that would do it later. Fetching a model is left to `embed`."""
    with suppress(ModelUnavailable):
        context.embedder.model(download=False)
        deadline = time.monotonic() + _EMBEDDING_SECS
        embed_pending(context.store, context.embedder, lambda: time.monotonic() > deadline)


def _statement(entry: MarkdownMemoryEntry, ctx: WorkspaceContext) -> Statement:
    keys = (str(entry.metadata[name]) for name in _KEY_NAMES if (entry.metadata or {}).get(name))
    given = {
        "text": entry.content,
        "title": entry.title,
        "topic": entry.topic,
        "category": entry.category.strip().lower() if entry.category else None,
        "key": next(keys, None),
        "agent": str(ctx.agent_id),
        "circle": str(ctx.guild_id),
        "scope": (entry.scope or ctx.session_scope).strip().lower(),
        "importance": entry.importance,
        "confidence": entry.confidence,
    }
    try:
        return msgspec.convert(given, Statement)
    except msgspec.ValidationError as error:
        raise InputError(f"the entry is not valid: {error}") from None
