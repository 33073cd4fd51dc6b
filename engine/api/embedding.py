"""The command that gives passages their vectors."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from engine.api.base import DryRun, EngineBase
from engine.api.command import command
from engine.declared import Positive
from engine.errors import ModelUnavailable
from engine.index import vectors
from engine.index.collections import threads_in
from engine.progress import progress
from engine.report import Result

DEFAULT_MAX_DOCS = 25


@dataclass
class Embedded(Result):
    embedded: int
    pending: int
    keywords_only: str | None = None  # why there is no model, if there is none


class EmbeddingCommands(EngineBase):
    @command("Maintenance", "embed --all", "embed --name history_lib --max-docs 25")
    def embed(
        self,
        *,
        all: Annotated[bool, "Work off the whole backlog."] = False,
        name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
        max_docs: Annotated[Positive, "How many sessions and files to embed."] = DEFAULT_MAX_DOCS,
        watcher_trigger: Annotated[bool, "Stop after [embed] max_cycle_secs, as the watcher does."] = False,
        dry_run: DryRun = False,
    ) -> Embedded:
        """Give passages their vectors, fetching the model if it is missing. It resumes where it stopped."""
        if dry_run:
            return self._embedded(0)
        deadline = time.monotonic() + self.settings.embed.max_cycle_secs
        return self.embed_until(
            lambda: watcher_trigger and time.monotonic() > deadline,
            threads=threads_in(self.store, self.agent, name),
            max_docs=None if all else max_docs,
        )

    def embed_until(
        self,
        should_stop: Callable[[], bool],
        *,
        threads: list[int] | None = None,
        max_docs: int | None = None,
    ) -> Embedded:
        """Embeds, then retrains the clusters that are due. `should_stop` is asked between batches."""
        try:
            model = self.runtime.embedder.model(download=True)
        except ModelUnavailable as error:
            return self._embedded(0, str(error))
        from engine.index import clusters

        vectors.adopt(self.store, model)
        embedded = 0
        with progress("Embedding", vectors.backlog(self.store).passages) as advance:
            for count in vectors.embed_backlog(self.store, model, threads, max_docs):
                embedded += count
                advance(count)
                if should_stop():
                    return self._embedded(embedded)
        for _ in clusters.retrain(self.store):
            if should_stop():
                break
        return self._embedded(embedded)

    def _embedded(self, count: int, keywords_only: str | None = None) -> Embedded:
        pending = vectors.backlog(self.store).passages
        details = [f"embed.embedded={count}", f"embed.pending={pending}"]
        if keywords_only:
            details.append(f"embed.skipped=search uses keywords only: {keywords_only}")
        return Embedded(count, pending, keywords_only, details=details)
