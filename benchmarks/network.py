"""The ranking's small network: fitting it to labelled prompts, and writing it as SQL.

Each candidate gets a score from its own signals and the prompt's. "Nothing" gets one from the prompt's alone.
A softmax over them all is fitted to point at the evidence, or at nothing where there is none. So a strong
candidate makes the others less likely, and a poor lot loses to nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

UNITS, UNITS_FOR_NOTHING = 8, 4
EPOCHS, BATCH, RATE = 24, 64, 0.02
RIDGE, LASSO = 1e-3, 1e-3
NEGLIGIBLE = 0.03  # of a standardised signal. Smaller weights are left out, which keeps the SQL quick

_SQL = """\
-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT {shared},
        {nothing} AS odds_of_nothing
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        {line} AS odds
    FROM weighed_prompt CROSS JOIN explained
)
"""


class Example(NamedTuple):
    """One prompt."""

    lines: np.ndarray  # a row of signals for each candidate
    prompt: np.ndarray
    evidence: list[np.ndarray]  # the rows that would do for each piece of it. With none, nothing is right
    weight: float


class _Batch:
    def __init__(self, examples: Sequence[Example], network: "Network") -> None:
        sizes = [len(example.lines) for example in examples]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owner = np.repeat(np.arange(len(examples)), sizes)
        self.lines = network.line_scale.apply(np.concatenate([example.lines for example in examples]))
        self.prompts = network.prompt_scale.apply(np.array([example.prompt for example in examples]))
        self.weights = np.array([example.weight for example in examples], np.float32) / BATCH
        self.is_empty = np.array([not example.evidence for example in examples])
        pieces = [
            (start + rows, weight / len(example.evidence))
            for example, start, weight in zip(examples, self.starts, self.weights, strict=True)
            for rows in example.evidence
        ]
        self.rows = np.concatenate([[], *(rows for rows, _ in pieces)]).astype(int)
        self.piece = np.repeat(np.arange(len(pieces)), [len(rows) for rows, _ in pieces]).astype(int)
        self.piece_weights = np.array([weight for _, weight in pieces])


class _Scale(NamedTuple):
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> "_Scale":
        return cls(rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.15))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.mean) / self.spread).astype(np.float32)

    def undo(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the biases that do the same to rows as they are."""
        return weights / self.spread[:, None], -(self.mean / self.spread) @ weights


@dataclass
class Network:
    """In each matrix, column 0 goes straight to the score, and the others through a rectifier."""

    line_scale: _Scale
    prompt_scale: _Scale
    weights: dict[str, np.ndarray]

    @classmethod
    def fit(cls, examples: Sequence[Example], seed: int = 0) -> "Network":
        """By Adam, from a seeded start."""
        dice = np.random.default_rng(seed)
        lines, prompts = (
            np.concatenate([e.lines for e in examples[::5]]),
            np.array([e.prompt for e in examples]),
        )
        shapes = {
            "line": (lines.shape[1], UNITS + 1),
            "shared": (prompts.shape[1], UNITS + 1),
            "bias": (UNITS + 1,),
            "out": (UNITS,),
            "nothing": (prompts.shape[1], UNITS_FOR_NOTHING + 1),
            "nothing_bias": (UNITS_FOR_NOTHING + 1,),
            "nothing_out": (UNITS_FOR_NOTHING,),
        }
        weights = {name: dice.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
        weights["nothing_bias"][0] = 4
        network = cls(_Scale.of(lines), _Scale.of(prompts), weights)
        shuffled = [examples[index] for index in dice.permutation(len(examples))]
        batches = [_Batch(shuffled[at : at + BATCH], network) for at in range(0, len(shuffled), BATCH)]
        network._descend([batches[i] for _ in range(EPOCHS) for i in dice.permutation(len(batches))])
        return network

    def _descend(self, batches: Sequence[_Batch]) -> None:
        momenta, squares = ({name: 0 * value for name, value in self.weights.items()} for _ in range(2))
        kept: dict[str, np.ndarray] = {}
        for step, batch in enumerate(batches, 1):
            rate = RATE * (1 - step / (len(batches) + 1))
            if step == 2 * len(batches) // 3:  # the rest have time to make up for those that go
                kept = {name: abs(self.weights[name]) > NEGLIGIBLE for name in ("line", "shared", "nothing")}
            for name, gradient in self._gradients(batch).items():
                value = self.weights[name]
                if "bias" not in name:
                    gradient = gradient + 2 * RIDGE * value + LASSO * np.sign(value)
                momenta[name] += 0.1 * (gradient - momenta[name])
                squares[name] += 0.01 * (gradient**2 - squares[name])
                value -= rate * momenta[name] / (np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-6)
                value *= kept.get(name, True)

    def _forward(self, batch: _Batch) -> tuple[np.ndarray, ...]:
        w = self.weights
        inner = batch.lines @ w["line"] + (batch.prompts @ w["shared"] + w["bias"])[batch.owner]
        inner_nothing = batch.prompts @ w["nothing"] + w["nothing_bias"]
        for each in (inner, inner_nothing):
            np.maximum(each[:, 1:], 0, out=each[:, 1:])
        odds, nothing = (
            np.exp((each @ np.r_[np.float32(1), w[out]]).astype(np.float64))
            for each, out in ((inner, "out"), (inner_nothing, "nothing_out"))
        )
        total = np.add.reduceat(odds, batch.starts) + nothing
        return inner, inner_nothing, odds / total[batch.owner], nothing / total

    def _gradients(self, batch: _Batch) -> dict[str, np.ndarray]:
        inner, inner_nothing, shares, nothing = self._forward(batch)
        held = shares[batch.rows] + 1e-30
        wanted = held * (batch.piece_weights / np.bincount(batch.piece, held))[batch.piece]
        error = shares * batch.weights[batch.owner] - np.bincount(batch.rows, wanted, len(shares))
        error, error_nothing = (
            each.astype(np.float32) for each in (error, (nothing - batch.is_empty) * batch.weights)
        )
        back = _back(error, inner, self.weights["out"])
        back_nothing = _back(error_nothing, inner_nothing, self.weights["nothing_out"])
        by_prompt = np.add.reduceat(back, batch.starts)
        return {
            "line": batch.lines.T @ back,
            "shared": batch.prompts.T @ by_prompt,
            "bias": by_prompt.sum(axis=0),
            "out": (error @ inner)[1:],
            "nothing": batch.prompts.T @ back_nothing,
            "nothing_bias": back_nothing.sum(axis=0),
            "nothing_out": (error_nothing @ inner_nothing)[1:],
        }

    def shares(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """For each prompt, each candidate's share of the odds. What they leave is nothing's."""
        batch = _Batch(examples, self)
        return np.split(self._forward(batch)[2], batch.starts[1:])

    def as_sql(self, lines: Sequence[str], prompts: Sequence[str]) -> str:
        """Two more steps for signals.sql, given the names of its columns. The prompt's comes first."""
        w = self.weights
        line, line_bias = self.line_scale.undo(w["line"])
        shared, shared_bias = self.prompt_scale.undo(w["shared"])
        nothing, nothing_bias = self.prompt_scale.undo(w["nothing"])
        biases = w["bias"] + line_bias + shared_bias
        used = [unit for unit, out in enumerate([1, *w["out"]]) if abs(out) > NEGLIGIBLE]
        parts = [f"{_sum(f'{biases[unit]:.3f}', shared[:, unit], prompts)} AS unit{unit}" for unit in used]
        of_line = [_sum(f"unit{unit}", column, lines) for unit, column in enumerate(line.T)]
        of_nothing = [
            _sum(f"{bias:.3f}", column, prompts)
            for bias, column in zip(w["nothing_bias"] + nothing_bias, nothing.T, strict=True)
        ]
        return _SQL.format(
            shared=",\n        ".join(parts),
            nothing=_odds(of_nothing, w["nothing_out"]),
            line=_odds(of_line, w["out"]),
        )


def _sum(start: str, weights: np.ndarray, names: Sequence[str]) -> str:
    return start + "".join(
        f" {weight:+.3g}*{name}" for weight, name in zip(weights, names, strict=True) if weight
    )


def _odds(units: Sequence[str], outs: np.ndarray) -> str:
    rectified = [
        f"{out:+.3f}*max(0, {unit})"
        for unit, out in zip(units[1:], outs, strict=True)
        if abs(out) > NEGLIGIBLE
    ]
    return "exp(" + "\n        ".join([units[0], *rectified]) + ")"


def _back(error: np.ndarray, inner: np.ndarray, out: np.ndarray) -> np.ndarray:
    is_on = inner > 0
    is_on[:, 0] = True
    return error[:, None] * np.r_[np.float32(1), out] * is_on
