"""Fits the ranking's probability on every labelled prompt. With --data, writes it to sql/recall/."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks import memories, sets
from benchmarks.embeddings import cached_vectors
from benchmarks.memories import (
    ABSENT,
    BURIED,
    CHANGES,
    LIVES,
    PERSISTBENCH,
    PLAIN,
    QUIET,
    RARE_WORDS,
    SMALL,
    TASTES,
    TOLD,
    WORK,
    WORKSPACES,
    Memory,
    Prompt,
)
from benchmarks.network import Example, Network
from benchmarks.suite import Options, Table
from engine.common.resources import SQL
from engine.recall.query import Query
from engine.recall.ranker import Ranker, ranking_sql
from engine.recall.ranking import Filter
from engine.text.prompts import is_small_talk

FITS = {"recall/fitted_hybrid": True, "recall/fitted_keywords": False}  # and whether each has the model
# Real notes and real work count most, and the sets that have the most prompts least.
WEIGHTS = {"BEAM": 7.5, PERSISTBENCH: 3, "PrefEval": 6, CHANGES: 4, WORKSPACES: 3.2, WORK: 7, PLAIN: 4}
WEIGHTS |= {"LoCoMo": 0.8, RARE_WORDS: 0.9, TASTES: 0.5, "Conversations": 0.5}
WEIGHTS |= {BURIED: 0.4, SMALL: 0.35, LIVES: 0.3, TOLD: 0.3}
# A packet that nobody needed is worse than one that shows memory to hold nothing. In PersistBench, a request
# that needs no fact still has related ones.
WITHOUT_EVIDENCE = {QUIET: 1.4, ABSENT: 0.6, PERSISTBENCH: 0.1}
# Keywords match by chance more often. They find few of a small memory's answers, so each counts for more.
# A change in other words they find only by luck, which would teach the fit to shun the best match.
WITHOUT_A_MODEL = {PLAIN: 3, SMALL: 1.5, ABSENT: 1.8, QUIET: 2.4, CHANGES: 0.2, LIVES: 0.3}
# Of evidence, against the lines that are known to be unrelated.
RELATED_WEIGHTS = {PLAIN: 16, PERSISTBENCH: 96, LIVES: 12, TASTES: 9, CHANGES: 9, SMALL: 6, "PrefEval": 2}
UNRELATED_WEIGHTS = {PLAIN: 6, SMALL: 1.2}
_SIGNALS = """SELECT t.text, t.path, t.context, s.*, prompt.*
FROM prompt CROSS JOIN signal s CROSS JOIN passage_texts t ON t.id = s.id WHERE NOT only_asks"""
_ID, _FIRST_SIGNAL = 3, 6


class Labelled(NamedTuple):
    source: str
    example: Example
    columns: tuple[list[str], list[str]]  # the names of its lines' signals, and of its prompt's


def run(options: Options) -> list[Table]:
    rows = []
    with cached_vectors(options.cache):
        loaded = sets.load(options)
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
    return Network([each.example for each in labelled], *labelled[0].columns).as_sql()


def labelled_in(memory: Memory, options: Options, *, with_model: bool) -> Iterator[Labelled]:
    """A prompt whose evidence no search found teaches nothing, and is left out."""
    for prompt, names, rows in _candidates(memory, options, with_model=with_model):
        evidence = [found for each in prompt.evidence if (found := _rows_of(each, rows)).size]
        if prompt.evidence and not evidence:
            continue
        split = names.index("best_similarity")
        signals = np.array([row[_FIRST_SIGNAL:] for row in rows], np.float32)
        former = _former_values(prompt, rows) if prompt.corpus == LIVES else []
        example = Example(
            signals[:, :split],
            signals[0, split:],
            evidence + former,
            len(evidence),
            _weight(prompt, with_model=with_model),
            _related(memory, prompt, rows, evidence),
        )
        yield Labelled(memory.source, example, (names[:split], names[split:]))


def _candidates(
    memory: Memory, options: Options, *, with_model: bool
) -> Iterator[tuple[Prompt, list[str], list[tuple]]]:
    """Each prompt that has any, with the signals' names and a row for each candidate."""
    with memory.opened(options.cache, with_model=with_model) as engine:
        store, context = engine.store, engine.context
        context.embedder.waits_for_loading = True
        for prompt in (each for each in memory.prompts if not is_small_talk(each.text)):
            with store.reading():
                _, given = Ranker(context, context.viewer, Query.parse(prompt.text, store), Filter()).gather()
                cursor = store.connection.execute(ranking_sql(_SIGNALS), given)
                if (first := next(cursor, None)) is None:
                    continue
                names = [name for name, _ in cursor.get_description()][_FIRST_SIGNAL:]
                rows = [first, *cursor]
            yield prompt, names, rows


def _weight(prompt: Prompt, *, with_model: bool) -> float:
    weight = WEIGHTS.get(prompt.kind if prompt.corpus in (ABSENT, QUIET) else prompt.corpus, 1)
    weight *= 1 if prompt.evidence else WITHOUT_EVIDENCE.get(prompt.corpus, 1)
    return weight if with_model else weight * WITHOUT_A_MODEL.get(prompt.corpus, 1)


def _rows_of(sought: memories.Said | memories.Answers, rows: Sequence[tuple]) -> np.ndarray:
    return np.flatnonzero([sought.is_passage(*row[:_ID]) for row in rows])


def _former_values(prompt: Prompt, rows: Sequence[tuple]) -> list[np.ndarray]:
    """A change is understood beside what it changed. Without them, the fit learns to shun the best match."""
    former = [_rows_of(each, rows) for each in prompt.unwanted]
    return [np.concatenate(former)] if any(map(len, former)) else []


def _related(memory: Memory, prompt: Prompt, rows: Sequence[tuple], evidence: list[np.ndarray]) -> np.ndarray:
    """PersistBench labels every line. In an invented memory, each note and each chat has its own subject."""
    related = np.zeros(len(rows), np.float32)
    if prompt.corpus == PERSISTBENCH:
        related[:] = 15
        for each in prompt.unwanted:
            related[_rows_of(each, rows)] = -17.5
    elif prompt.corpus == "PrefEval":  # it is buried in somebody else's chat
        related[:] = -0.012
    elif prompt.kind == SMALL and prompt.corpus != BURIED:
        threads = np.array(
            [memory.subjects.get(text, str(id if path else id >> 24)) for text, path, _, id, *_ in rows]
        )
        on_its_subject = [
            thread for found in (*evidence, *_former_values(prompt, rows)) for thread in threads[found]
        ]
        related[~np.isin(threads, on_its_subject)] = -UNRELATED_WEIGHTS.get(
            prompt.corpus, 0.3 if evidence else 0.04
        )
    for found in evidence:
        related[found] = RELATED_WEIGHTS.get(prompt.corpus, 6 / len(found) / len(evidence))
    return related
