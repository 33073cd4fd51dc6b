import time
from dataclasses import dataclass
from typing import Annotated, Literal

from engine.commands import DryRun
from engine.context import Context
from engine.declared import Positive
from engine.errors import InputError
from engine.index import vectors
from engine.index.backlog import EmbeddingRun, embed_pending
from engine.index.catalog import NAMED, configured_model
from engine.index.collections import threads_in
from engine.registry import command
from engine.report import Result

DEFAULT_MAX_DOCS = 25


@dataclass
class Embedded(Result):
    embedded: int
    pending: int
    keywords_only: str | None = None  # why there is no model, if there is none

    def show(self) -> list[str]:
        waiting = f"; {self.pending:,} still wait" if self.pending else ""
        fallback = (
            [f"Search uses keywords only: {self.keywords_only}"] if self.keywords_only and self.ok else []
        )
        done = f"Embedded {self.embedded:,} passages" if self.embedded else "Embedded nothing"
        return [f"{done}{waiting}.", *fallback]


@command("Maintenance", "embed --all", "embed --model multilingual", "embed --name history_lib --max-docs 25")
def embed(
    context: Context,
    *,
    all: Annotated[bool, "Work off the whole backlog."] = False,
    name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
    max_docs: Annotated[Positive, "How many sessions and files to embed."] = DEFAULT_MAX_DOCS,
    watcher_trigger: Annotated[bool, "Stop after [embed] max_cycle_secs, as the watcher does."] = False,
    dry_run: DryRun = False,
    model: Annotated[
        Literal["multilingual", "english"] | None,
        "Switch this home's model, and embed everything again.",
    ] = None,
) -> Embedded:
    """Give passages their vectors, fetching the model if it is missing. It resumes where it stopped."""
    store, switch_to = context.store, NAMED[model] if model else None
    if switch_to and configured_model(context.settings.embed) not in (None, switch_to):
        raise InputError(f"[embed] in {context.settings.config_path} names another model; remove that")
    if dry_run:
        return described(EmbeddingRun(0, vectors.backlog(store).passages))
    deadline = time.monotonic() + context.settings.embed.max_cycle_secs
    run = embed_pending(
        store,
        context.embedder,
        lambda: watcher_trigger and time.monotonic() > deadline,
        threads=threads_in(store, context.agent, name),
        max_docs=None if all or switch_to else max_docs,
        switch_to=switch_to,
    )
    result = described(run)
    if switch_to and run.keywords_only:
        result.details.pop()  # search goes on as before
        result.issues.append(f"the model was not switched: {run.keywords_only}")
    return result


def described(run: EmbeddingRun) -> Embedded:
    details = [f"embed.embedded={run.embedded}", f"embed.pending={run.pending}"]
    if run.keywords_only:
        details.append(f"embed.skipped=search uses keywords only: {run.keywords_only}")
    return Embedded(*run, details=details)
