"""Fits the ranking's weights and the gate's, and measures each memory with those fitted on the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks import memories
from benchmarks.conversations import packet_by
from benchmarks.embeddings import cached_vectors
from benchmarks.memories import SMALL_PACKET, Memory, Outcome, Outcomes
from benchmarks.real_workspaces import QUIET, RealWorkspace
from benchmarks.suite import Options, Table
from engine import Engine
from engine.index.probe_fitting import logistic_regression
from engine.recall.gate import GateWeights, gate_inputs
from engine.recall.query import Query
from engine.recall.ranking import Candidate, Filter, Ranker
from engine.recall.weights import Weights

FITTED = [name for name in vars(Weights()) if name not in ("unembedded", "decay")]
FOLDS = 5
CANDIDATES = 300
LINES = 25  # about as many as a packet holds
SCALE = 5  # log-odds for each unit of score
RIDGE = 2e-4
ROUNDS = 15
COST_OF_A_MISS = 3  # in needless packets


@dataclass(frozen=True)
class Example:
    """One prompt: its candidates' signals, the rows of each piece of evidence, and the gate's inputs."""

    corpus: str
    signals: np.ndarray
    evidence: list[np.ndarray]
    gate: tuple[float, ...]
    needs_memory: bool


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    with cached_vectors(options.cache), ExitStack() as stack:
        homes = [(m, stack.enter_context(memories.filled(m, options))) for m in memories.load(options)]
        for _, engine in homes:
            engine.embed(all=True)
        return cross_validate(homes)


def cross_validate(homes: Sequence[tuple[Memory, Engine]]) -> list[Table]:
    examples = [list(_examples(*home)) for home in homes]
    outcomes: Outcomes = {"held out": [], f"held out, within {SMALL_PACKET:,}": []}
    for fold in range(min(FOLDS, len(homes))):
        others = [example for index, own in enumerate(examples) if index % FOLDS != fold for example in own]
        weights = fit_ranking(others)
        with patch("engine.recall.gate.WEIGHTS", fit_gate(others)):
            for memory, engine in homes[fold::FOLDS]:
                sizes = (None, SMALL_PACKET) if isinstance(memory, RealWorkspace) else (None,)
                for own, size in zip(outcomes.values(), sizes, strict=False):
                    own += [
                        Outcome.of(memory, q, packet_by(engine, q.text, max_chars=size, weights=weights))
                        for q in memory.questions
                    ]
    everything = [example for own in examples for example in own]
    gates = [["shipped", *GateWeights()], ["fitted", *fit_gate(everything)]]
    return [
        *memories.tables("Packet recall, cross-validated", outcomes),
        _contributions(everything),
        Table("The gate's weights", ["", *GateWeights._fields], gates),
    ]


def fit_ranking(examples: Sequence[Example]) -> Weights:
    """Maximises the softmax likelihood of the evidence by Newton's method. Each corpus counts equally."""
    examples = [example for example in examples if any(rows.size for rows in example.evidence)]
    sizes = Counter(example.corpus for example in examples)
    weights = np.zeros(len(FITTED))
    for _ in range(ROUNDS):
        gradient, curvature = 2 * RIDGE * weights, 2 * RIDGE * np.eye(len(FITTED))
        for example in examples:
            signals, share = example.signals, 1 / sizes[example.corpus]
            odds = np.exp(signals @ weights)
            expected = odds @ signals / odds.sum()
            wanted = [odds[rows] @ signals[rows] / odds[rows].sum() for rows in example.evidence if rows.size]
            gradient += share * (expected - sum(wanted) / len(wanted))
            curvature += share * ((signals.T * odds) @ signals / odds.sum() - np.outer(expected, expected))
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1, np.abs(step).max() / 3)  # a long step overshoots on rare signals
    return Weights(**dict(zip(FITTED, (weights / SCALE).tolist(), strict=True)))


def fit_gate(examples: Sequence[Example]) -> GateWeights:
    """A logistic regression, leaning towards a packet: a lost answer costs more than a needless one."""
    needs = np.array([example.needs_memory for example in examples], float)
    if needs.all():
        return GateWeights()
    fitted = GateWeights(
        *logistic_regression(np.array([e.gate[:-1] for e in examples], float), needs).tolist()
    )
    return fitted._replace(bias=fitted.bias + float(np.log(COST_OF_A_MISS)))


def _examples(memory: Memory, engine: Engine) -> Iterator[Example]:
    for question in memory.questions:
        query = Query.parse(question.text, engine.store)
        ranking = Ranker(engine.store, engine.context.embedder).rank(
            engine.context.viewer, query, Filter(), CANDIDATES
        )
        signals = np.array([_unweighted(found) for found in ranking.candidates]).reshape(-1, len(FITTED))
        needs_memory = question.kind != QUIET
        marked = memory.evidence_among(question, ranking.candidates) if needs_memory else []
        evidence = [np.flatnonzero(rows) for rows in marked]
        yield Example(memory.corpus, signals, evidence, gate_inputs(query, ranking), needs_memory)


def _unweighted(found: Candidate) -> list[float]:
    signals = found.signals._asdict()
    if found.origin == "file":
        signals |= {f"note_{name}": signals.pop(name) for name in ("keyword", "meaning")}
    return [signals.get(name, 0) / getattr(Weights, name) for name in FITTED]


def _contributions(examples: Sequence[Example]) -> Table:
    shipped, fitted = Weights(), fit_ranking(examples)
    with_all, rows = _found_in_first_lines(examples, shipped), []
    for name in FITTED:
        without = _found_in_first_lines(examples, replace(shipped, **{name: 0}))
        gains = (f"{100 * (with_all[corpus] - without[corpus]):+.1f}" for corpus in with_all)
        rows.append([name, f"{getattr(shipped, name):.2f}", f"{getattr(fitted, name):.2f}", *gains])
    title = f"Points that each signal adds to the evidence among the first {LINES} passages"
    return Table(title, ["signal", "shipped weight", "fitted weight", *with_all], rows)


def _found_in_first_lines(examples: Sequence[Example], weights: Weights) -> dict[str, float]:
    vector, shares = np.array([getattr(weights, name) for name in FITTED]), defaultdict(list)
    for example in examples:
        if example.evidence:
            places = np.argsort(np.argsort(-example.signals @ vector, kind="stable"))
            shares[example.corpus].append(fmean((places[rows] < LINES).any() for rows in example.evidence))
    return {corpus: fmean(own) for corpus, own in shares.items()}
