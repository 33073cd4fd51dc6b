"""Fits the ranking's probability on every labelled prompt. With --data, writes it to sql/recall/."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks import memories
from benchmarks.embeddings import cached_vectors
from benchmarks.memories import Memory, Prompt
from benchmarks.network import Example, Network
from benchmarks.suite import Options, Table
from engine.common.resources import SQL
from engine.recall.query import Query
from engine.recall.ranking import Filter, Ranker, ranking_sql

FITS = {"recall/fitted_hybrid": True, "recall/fitted_keywords": False}  # and whether each has the model
# Real notes and real work count most, and the sets that have the most prompts least.
WEIGHTS = {
    memories.WORKSPACES: 1.5,
    memories.WORK: 2,
    "LoCoMo": 0.5,
    memories.SMALL: 0.4,
    "Conversations": 0.5,
}
_SIGNALS = """SELECT t.text, t.path, s.*, prompt.*
FROM prompt CROSS JOIN signal s CROSS JOIN passage_texts t ON t.id = s.id WHERE NOT only_asks"""


class Labelled(NamedTuple):
    source: str
    example: Example
    columns: tuple[list[str], list[str]]  # the names of its lines' signals, and of its prompt's


def run(options: Options) -> list[Table]:
    rows = []
    with cached_vectors(options.cache):
        loaded = memories.load(options)
        for name, with_model in FITS.items():
            labelled = [
                each for memory in loaded for each in labelled_in(memory, options, with_model=with_model)
            ]
            sql = fitted_sql(labelled)
            rows.append(
                [name, len(labelled), sum(len(each.example.lines) for each in labelled), sql.count("*")]
            )
            if options.data and not options.quick:
                (SQL / f"{name}.sql").write_text(sql, encoding="utf-8")
    return [Table("Fitted", ["File", "Prompts", "Candidates", "Weights"], rows)]


def fitted_sql(labelled: Sequence[Labelled]) -> str:
    return Network.fit([each.example for each in labelled]).as_sql(*labelled[0].columns)


def labelled_in(memory: Memory, options: Options, *, with_model: bool) -> Iterator[Labelled]:
    """A prompt whose evidence no search found teaches nothing, and is left out."""
    with memory.opened(options.cache, with_model=with_model) as engine:
        store, context = engine.store, engine.context
        ranker, viewer = Ranker(store, context.embedder), context.viewer
        context.embedder.waits_for_loading = True
        for prompt in memory.prompts:
            with store.reading():
                _, given = ranker.gather(
                    viewer, Query.parse(prompt.text, store), Filter(), ranker.effort.seeds
                )
                cursor = store.connection.execute(ranking_sql(_SIGNALS), given)
                if (first := next(cursor, None)) is None:
                    continue
                names = [name for name, _ in cursor.get_description()][5:]
                rows = [first, *cursor]
            split, signals = names.index("best_similarity"), np.array([row[5:] for row in rows], np.float32)
            found = [np.flatnonzero([each.is_passage(*row[:2]) for row in rows]) for each in prompt.evidence]
            evidence = [each for each in found if each.size]
            if evidence or not prompt.evidence:
                example = Example(signals[:, :split], signals[0, split:], evidence, _weight(prompt))
                yield Labelled(memory.source, example, (names[:split], names[split:]))


def _weight(prompt: Prompt) -> float:
    return WEIGHTS.get(prompt.corpus if prompt.evidence else prompt.kind, 1)
