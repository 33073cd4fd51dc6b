"""The engine as one of Mars's guilds sees it: Markdown memory, and no conversations."""

import time
from dataclasses import replace

from engine.access import OWNER, Viewer
from engine.api import Engine
from engine.errors import ModelUnavailable
from engine.recall.query import Query
from engine.recall.ranking import Filter
from engine.recall.search import Hit, search
from engine.store.workspace_models import Document, Fact
from engine.text.prompts import is_small_talk
from engine.workspace import layout
from engine.workspace.listing import update_tiers
from engine.workspace.promote import TitledSection, promote
from engine.workspace.remember import Outcome, remember
from engine.workspace.statement import Statement
from engine.workspace.sync import sync

__all__ = ["MarsEngine", "Statement"]

_EMBEDDING_SECS = 1.0
_SUMMARY_CHARS = 300


class MarsEngine(Engine):
    def create_workspace(self) -> None:
        """Only a new one: an empty folder in place of a known workspace would read as its deletion."""
        with self.store.reading():
            is_known = Document.select().filter(workspace=self.notes.name).exists()
        if not is_known:
            self.workspace.mkdir(parents=True, exist_ok=True)

    def ingest(self, statement: Statement, path: str | None) -> Outcome:
        outcome = remember(self.notes, self.cause("remember", "Mars API"), statement, path=path)
        self.embed_briefly()
        return outcome

    def search_guild(self, query: str, guild: str, *, include_history: bool, limit: int) -> list[Hit]:
        """The guild's shared facts, the agent's own there, and notes that name no guild."""
        if not query.strip() or is_small_talk(query) or limit < 1:
            return []
        notes = self.notes
        sync(notes)
        self.store.flush(wait_secs=0.2)  # the last search's tiers
        viewer = Viewer(self.agent, notes.root, f"guild:{guild}", also_sees=(OWNER,))
        only = Filter(shelves=("notes",), include_history=include_history)
        hits = search(self.ranker, viewer, Query.parse(query, self.store), only, limit).hits
        self.store.defer(lambda: update_tiers(notes))
        with self.store.reading():
            return [self._whole(hit) for hit in hits]

    def promote_section(self, path: str, title: str, target: str) -> str:
        return promote(
            self.notes, self.cause("promote", "Mars API"), TitledSection(path, title), target
        ).result

    def count_entries(self) -> int:
        """Facts, and the passages of notes that are not facts."""
        return int(self.store.query("rebuild/count_entries", workspace=self.notes.name)[0][0])

    def embed_briefly(self) -> None:
        """A script has no maintenance lane to do it later. Fetching a model is left to `embed`."""
        try:
            self.runtime.embedder.model(download=False)
        except ModelUnavailable:
            return
        deadline = time.monotonic() + _EMBEDDING_SECS
        self.embed_until(lambda: time.monotonic() > deadline)

    def _whole(self, hit: Hit) -> Hit:
        """Mars returns all of a memory, where a hit has only the passage that matched."""
        fact = Fact.get_or_none(id=hit.ref[1:]) if hit.ref.startswith("f") else None
        text = fact.text if fact else hit.raw_excerpt
        topic = fact.topic if fact else layout.topic_of(hit.source)
        category = fact.category if fact else Statement(text).resolved_category()
        section = (fact and fact.title) or hit.source_section
        opening = text[:_SUMMARY_CHARS] + ("..." if len(text) > _SUMMARY_CHARS else "")
        return replace(
            hit,
            memory_ref=replace(hit.memory_ref, source_section=section),
            source_section=section,
            category=category,
            summary_l1=f"[{category}|{topic}] {opening}",
            raw_excerpt=text,
        )
