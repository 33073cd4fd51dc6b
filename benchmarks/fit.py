"""Derives the ranking weights, checks that they carry over, and shows what each signal contributes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from benchmarks.conversations import CORPORA, Conversation, load, packet_by, recorded
from benchmarks.suite import Options, Table
from engine import Engine
from engine.recall.query import Query
from engine.recall.ranking import Filter, Signals
from engine.recall.weights import Weights

FITTED = [name for name in Signals._fields if name != "standing"]
FOLDS = 5
CANDIDATES = 300
SCALE = 5  # log-odds for each unit of score
RIDGE = 2e-4
ROUNDS = 20


@dataclass(frozen=True)
class Example:
    """One question's candidates, and for each of its evidence messages the rows that are part of it."""

    corpus: str
    signals: np.ndarray
    evidence: list[np.ndarray]


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    with ExitStack() as stack:
        stores = [(c, stack.enter_context(recorded(c, options.cache))) for c in load(options)]
        examples = [list(_examples(*store)) for store in stores]
        held_out = defaultdict(list)
        for fold in range(min(FOLDS, len(stores))):
            weights = fit([e for index, own in enumerate(examples) if index % FOLDS != fold for e in own])
            for corpus, recalls in _recalls(stores[fold::FOLDS], weights).items():
                held_out[corpus] += recalls
        fitted, shipped = fit([example for own in examples for example in own]), Weights()
        with_all = _means(_recalls(stores, shipped))
        contributions = []
        for name in FITTED[: 1 if options.quick else None]:
            without = _means(_recalls(stores, replace(shipped, **{name: 0})))
            gains = (f"{100 * (a - b):+.1f}" for a, b in zip(with_all, without, strict=True))
            contributions.append(
                [name, f"{getattr(shipped, name):.2f}", f"{getattr(fitted, name):.2f}", *gains]
            )
    return [
        Table(
            "Packet recall, cross-validated by conversation",
            ["weights", *CORPORA.values()],
            [["shipped", *with_all], ["fitted on the other conversations", *_means(held_out)]],
        ),
        Table(
            "Points of packet recall that each signal adds to the rest",
            ["signal", "shipped weight", "fitted weight", *CORPORA.values()],
            contributions,
        ),
    ]


def fit(examples: list[Example]) -> Weights:
    """Maximises the softmax likelihood of the evidence by Newton's method. Each corpus counts equally."""
    sizes = Counter(example.corpus for example in examples)
    weights = np.zeros(len(FITTED))
    for _ in range(ROUNDS):
        gradient, curvature = 2 * RIDGE * weights, 2 * RIDGE * np.eye(len(FITTED))
        for example in examples:
            signals, share = example.signals, 1 / sizes[example.corpus]
            odds = np.exp(signals @ weights)
            expected = np.average(signals, axis=0, weights=odds)
            wanted = [np.average(signals[rows], axis=0, weights=odds[rows]) for rows in example.evidence]
            gradient += share * (expected - np.mean(wanted, axis=0))
            curvature += share * np.cov(signals.T, aweights=odds, ddof=0)
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1, np.abs(step).max())  # a long step overshoots on rare signals
    return Weights(**dict(zip(FITTED, (weights / SCALE).tolist(), strict=True)))


def _examples(conversation: Conversation, engine: Engine) -> Iterable[Example]:
    shipped = np.array([getattr(Weights(), name) for name in FITTED])
    for question in conversation.questions:
        query = Query.parse(question.text, engine.store)
        found = engine.ranker.rank(engine.viewer(), query, Filter(), CANDIDATES).candidates
        refs = np.array([candidate.ref for candidate in found])
        evidence = [rows for ref in conversation.refs(question) if (rows := np.flatnonzero(refs == ref)).size]
        if evidence:
            signals = np.array([[getattr(candidate.signals, name) for name in FITTED] for candidate in found])
            yield Example(conversation.corpus, signals / shipped, evidence)


def _recalls(stores: list[tuple[Conversation, Engine]], weights: Weights) -> dict[str, list[float]]:
    recalls = defaultdict(list)
    for conversation, engine in stores:
        for question in conversation.questions:
            packet = packet_by(engine, question.text, weights=weights)
            recalls[conversation.corpus].append(conversation.packet_recall(question, packet))
    return recalls


def _means(recalls: dict[str, list[float]]) -> list[float]:
    return [fmean(recalls[corpus]) for corpus in CORPORA.values()]
