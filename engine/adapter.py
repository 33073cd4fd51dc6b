"""The Mars Memory Engine's Python API. Code written for it needs only `from engine.adapter import …`."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import msgspec

from engine.api import Engine
from engine.context import Context
from engine.errors import InputError
from engine.notes.format.statement import Statement
from engine.seeds import mars

__all__ = ["MarkdownMemoryEntry", "OpenClawMemoryAdapter", "WorkspaceContext"]

_KEY_NAMES = ("stable_fact_key", "entity_name", "preference_key")
_RESULT_FIELDS = (
    "memory_ref",
    "source_file",
    "source_section",
    "category",
    "tier",
    "summary_l1",
    "raw_excerpt",
    "score",
    "is_history",
)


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


class OpenClawMemoryAdapter:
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
        mars.create_workspace(self._engine.context)
        self.workspace_path = self._engine.workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    def ingest_markdown_memory(self, entry: MarkdownMemoryEntry, ctx: WorkspaceContext) -> dict[str, Any]:
        """Write an entry as a section. One with the same key, or title and topic, is superseded."""
        target = str(entry.target_file) if entry.target_file else None
        outcome = mars.ingest(self._context_for(ctx), _statement(entry, ctx), target)
        if outcome.action == "filtered":
            return {"action": "filtered", "reason": outcome.reason}
        return {
            "id": outcome.ref,
            "conflict": outcome.action in ("replace", "coexist"),
            "action": "skip_duplicate" if outcome.action == "renew" else outcome.action,
            "conflicting_memories": [
                {
                    "id": it.ref,
                    "content_preview": it.preview,
                    "similarity": it.similarity,
                    "agent_id": it.agent,
                }
                for it in outcome.alike
            ],
        }

    def search_memory(
        self, query: str, ctx: WorkspaceContext, include_history: bool = False, limit: int = 5
    ) -> list[dict[str, Any]]:
        context = self._context_for(ctx)
        hits = mars.search_guild(
            context,
            query,
            str(ctx.guild_id),
            include_history=include_history,
            limit=limit,
            share_notes=self._share_notes,
        )
        return [{name: hit[name] for name in _RESULT_FIELDS} for hit in map(asdict, hits)]

    def promote_memory(self, memory_ref: Mapping[str, str], target_doc: str | Path) -> str:
        """Copy a search result to the end of a file in the workspace, once. Returns that file's path."""
        if memory_id := memory_ref.get("memory_id"):
            path = self._engine.promote(memory_id, to=str(target_doc)).path
        else:
            source, title = memory_ref.get("source_file", ""), memory_ref.get("source_section", "")
            path = mars.promote_section(self._engine.context, str(source), title, str(target_doc))
        return str(self.workspace_path / path)

    def rebuild_index(self, workspace_path: str | Path | None = None) -> dict[str, int]:
        engine = self._engine.as_caller(workspace=Path(workspace_path or self.workspace_path))
        files = engine.rebuild().files
        mars.embed_briefly(engine.context)
        return {"indexed_entries": mars.count_entries(engine.context), "scanned_files": files}

    def _context_for(self, ctx: WorkspaceContext) -> Context:
        if not ctx.agent_id or not ctx.guild_id:
            raise InputError("the context needs an agent_id and a guild_id")
        workspace = Path(ctx.workspace_path or self.workspace_path)
        return self._engine.context.as_caller(agent=str(ctx.agent_id), workspace=workspace)


def _statement(entry: MarkdownMemoryEntry, ctx: WorkspaceContext) -> Statement:
    keys = (str(entry.metadata[name]) for name in _KEY_NAMES if (entry.metadata or {}).get(name))
    given = {
        "text": entry.content,
        "title": entry.title,
        "topic": entry.topic,
        "category": entry.category.strip().lower() if entry.category else None,
        "key": next(keys, None),
        "agent": str(ctx.agent_id),
        "guild": str(ctx.guild_id),
        "scope": (entry.scope or ctx.session_scope).strip().lower(),
        "importance": entry.importance,
        "confidence": entry.confidence,
    }
    try:
        return msgspec.convert(given, Statement)
    except msgspec.ValidationError as error:
        raise InputError(f"the entry is not valid: {error}") from None
