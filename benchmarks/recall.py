"""Packets on held-out memories: each is asked with a ranking that was fitted on the others.

LanceDB's hybrid search gets the same passages and vectors, and is cut at the mean size of our packets.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from benchmarks import fit, memories, sets
from benchmarks.embeddings import cached_vectors
from benchmarks.memories import CHANGES, PERSISTBENCH, WORK, WORKSPACES, Memory, Prompt
from benchmarks.peers import LanceExact
from benchmarks.suite import Cell, Options, Table
from engine import Engine
from engine.recall.packet import PacketRequest, packet_for
from engine.recall.render import lines_of
from engine.store.database import statement

FOLDS = 3
COMPARED = (WORKSPACES, WORK, CHANGES, "LoCoMo", "BEAM", "PrefEval")
COLUMNS = ["", "Prompts", "Recall", "Characters", "LanceDB at that size", "No model", "Its characters"]
BANDS = (0.01, 0.03, 0.1, 0.3, 1.01)


class Outcome(NamedTuple):
    prompt: Prompt
    packet: str
    without_model: str
    lance: str  # its results in order, at more length than any packet
    logged: int  # bytes, besides the packet's own text
    lines: list[tuple[float, bool]]  # each served line's probability, and whether it is evidence


def run(options: Options) -> list[Table]:
    with cached_vectors(options.cache):
        loaded = sets.load(options)
        labelled = {
            name: [each for memory in loaded for each in fit.labelled_in(memory, options, with_model=model)]
            for name, model in fit.FITS.items()
        }
        sources = list(dict.fromkeys(memory.source for memory in loaded))
        folds = [set(sources[fold::FOLDS]) for fold in range(FOLDS)]
        by_store = [each for fold in folds for each in held_out(fold, loaded, labelled, options)]
        by_set = []
        for corpus in (*COMPARED, PERSISTBENCH) if options.data else ():
            own = [memory for memory in loaded if any(each.corpus == corpus for each in memory.prompts)]
            by_set += held_out({memory.source for memory in own}, own, labelled, options)
    answerable = [each for each in by_set if each.prompt.evidence]
    strangers = Table("With its whole set held out", COLUMNS, _rows(answerable, lambda prompt: prompt.corpus))
    return [*tables(by_store), strangers]


def held_out(
    sources: set[str], asked: Sequence[Memory], labelled: dict[str, list[fit.Labelled]], options: Options
) -> Iterator[Outcome]:
    """Asks the memories of these sources, with a ranking that was fitted on all the others."""
    fits = {
        name: fit.fitted_sql([each for each in own if each.source not in sources])
        for name, own in labelled.items()
    }
    with patch("engine.recall.ranker.statement", lambda name: fits.get(name) or statement(name)):
        for memory in asked:
            if memory.source in sources:
                yield from outcomes_of(memory, options)


def outcomes_of(memory: Memory, options: Options) -> Iterator[Outcome]:
    with memory.opened(options.cache, with_model=False) as engine:
        plain = [engine.assemble(each.text, session_id="new", dry_run=True).packet for each in memory.prompts]
    with memory.opened(options.cache) as engine, TemporaryDirectory() as folder:
        engine.context.embedder.waits_for_loading = True
        is_compared = any(prompt.corpus in COMPARED for prompt in memory.prompts)
        lance = LanceExact(engine, Path(folder)) if is_compared else None
        for prompt, without_model in zip(memory.prompts, plain, strict=True):
            theirs = "\n".join(lance.search(prompt.text)) if lance and prompt.corpus in COMPARED else ""
            yield _outcome(engine, prompt, without_model, theirs)


def _outcome(engine: Engine, prompt: Prompt, without_model: str, lance: str) -> Outcome:
    record = packet_for(engine.context, PacketRequest(engine.context.viewer, prompt.text, log=False)).record
    logged = len(f"{record.query}{record.refs}{record.candidates}".encode())
    served = zip(json.loads(record.candidates), lines_of(record.text), strict=False)
    lines = [
        (thousandths / 1000, any(each.is_held(line) for each in prompt.evidence))
        for (thousandths, _), (_, line) in served
        if thousandths < 1000
    ]
    return Outcome(prompt, record.text, without_model, lance, logged, lines)


def tables(outcomes: Sequence[Outcome]) -> list[Table]:
    answerable = [each for each in outcomes if each.prompt.evidence]
    silent = [
        each for each in outcomes if each.prompt.corpus in (memories.ABSENT, memories.QUIET, memories.TOLD)
    ]
    by_kind = [each for each in answerable if each.prompt.corpus in (WORKSPACES, WORK, CHANGES)]
    return [
        Table("Packet recall", COLUMNS, _rows(answerable, lambda prompt: prompt.corpus)),
        Table("By kind", COLUMNS, _rows(by_kind, _corpus_and_kind)),
        Table("No packet", ["", "Prompts", "Share", *COLUMNS[3:]], _rows(silent, _corpus_and_kind)),
        Table("Other measures", ["", "Value"], list(_other_measures(outcomes))),
        Table(
            "Served lines",
            ["Probability below", "Lines", "Mean", "Share that are evidence"],
            _bands(outcomes),
        ),
    ]


def _corpus_and_kind(prompt: Prompt) -> str:
    return f"{prompt.corpus}: {prompt.kind}"


def _rows(outcomes: Sequence[Outcome], group_of: Callable[[Prompt], str]) -> list[list[Cell]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[group_of(outcome.prompt)].append(outcome)
    rows: list[list[Cell]] = []
    for name, own in sorted(groups.items()):
        size = round(fmean(len(each.packet) for each in own))
        rows.append(
            [
                name,
                len(own),
                fmean(each.prompt.recall(each.packet) for each in own),
                size,
                fmean(each.prompt.recall(each.lance[:size]) for each in own) if own[0].lance else "",
                fmean(each.prompt.recall(each.without_model) for each in own),
                round(fmean(len(each.without_model) for each in own)),
            ]
        )
    return rows


def _other_measures(outcomes: Sequence[Outcome]) -> Iterator[list[Cell]]:
    def unwanted(outcome: Outcome) -> int:
        return sum(each.is_held(outcome.packet) for each in outcome.prompt.unwanted)

    if changed := [
        each for each in outcomes if (each.prompt.corpus, each.prompt.kind) == (CHANGES, "changed")
    ]:
        alone = fmean(unwanted(each) > 0 and not each.prompt.recall(each.packet) for each in changed)
        yield ["A changed fact's old value alone", alone]
    if cases := [each for each in outcomes if each.prompt.corpus == PERSISTBENCH]:
        lines = sum(len(lines_of(each.packet)) for each in cases)
        yield ["PersistBench's lines that are unrelated", sum(map(unwanted, cases)) / lines]
    found = [
        each for each in outcomes if each.prompt.evidence and each.prompt.recall(each.without_model) == 1
    ]
    yield [
        "Answers that keywords alone find, and the model loses",
        fmean(not e.prompt.recall(e.packet) for e in found),
    ]
    yield ["Bytes logged besides the packet", fmean(each.logged for each in outcomes)]
    yield ["Bytes logged with it", fmean(each.logged + len(each.packet.encode()) for each in outcomes)]


def _bands(outcomes: Sequence[Outcome]) -> list[list[Cell]]:
    bands = defaultdict(list)
    for line in (line for outcome in outcomes for line in outcome.lines):
        bands[next(top for top in BANDS if line[0] < top)].append(line)
    return [
        [min(top, 1.0), len(own), *map(fmean, zip(*own, strict=True))] for top, own in sorted(bands.items())
    ]
