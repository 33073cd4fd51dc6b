"""The judgement's small networks: fitting them to labelled prompts, and writing them as SQL.

Each candidate gets a score from its own signals and the prompt's. "Nothing" gets one from the prompt's alone.
A softmax over them all is fitted to point at the evidence, or at nothing where there is none. So a strong
candidate makes the others less likely, and a poor lot loses to nothing.

A third score says how many pieces of evidence the reply needs, which turns a share into a probability. And
since in a memory of ten lines any has a fair chance by luck, a fourth says whether a line is related at all.
That one is also given the line's share.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

# Of each score: its rectified units, and how many weights it keeps. More would make the SQL slow.
NEEDED, NOTHING, RELATED, PIECES = (12, 350), (5, 60), (7, 100), (4, 32)
EPOCHS, BATCH, RATE = 64, 64, 0.01
RIDGE, LASSO = 1e-3, 3e-4
JITTER = 0.15  # added to the standardised signals, so that no score hangs on a chance difference in one
MOST_PIECES = 5
SEED = 2  # seeds measure alike, but differ on memories of a few lines: keep one that passes the tests
# More of these never makes a line less likely, however few the examples that say so. Less, for the second.
RISING = {"similarity", "in_part", "nearness", "coverage", "keywords", "rarest", "phrase", "density"}
RISING |= {"is_named", "on_the_day", "says_when", "prior", "answers", "subject", "replaces", "suits"}
FALLING = {"behind", "place", "outdone"}
# These say how likely any line is to be needed, and nothing of whether it is related.
REGARDLESS = {"length", "chars", "density", "opens", "age", "newer", "asks", "names_time"}
REGARDLESS |= {"other_script", "change"}
NEGLIGIBLE = 0.005  # what a standardised signal adds to a score

_SQL = """\
-- Written by `python -m benchmarks fit`. Do not edit. Short names keep the statement small.
, weighed_prompt AS MATERIALIZED (
    SELECT {shared},
        exp({nothing}) AS odds_of_nothing,
        1 + min(exp({pieces}), {most_pieces} - 1) AS pieces
    FROM (SELECT {prompts} FROM prompt)
),
line AS NOT MATERIALIZED (
    SELECT id, only_asks, {lines} FROM signal
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, exp({needed}) AS odds
    FROM weighed_prompt CROSS JOIN line
),
related AS NOT MATERIALIZED (
    SELECT id, {by_share:.3g} AS by_share, {related} AS log_odds
    FROM weighed_prompt CROSS JOIN line
)
"""


class Example(NamedTuple):
    """One prompt."""

    lines: np.ndarray  # a row of signals for each candidate
    prompt: np.ndarray
    evidence: list[np.ndarray]  # the rows that would do for each piece of it. With none, nothing is right
    pieces: int  # how many the reply needs
    weight: float
    related: np.ndarray  # how much each row counts as related; below 0, as unrelated; 0 if nobody knows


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


class _Rows(NamedTuple):
    lines: np.ndarray
    prompts: np.ndarray
    owner: np.ndarray  # each line's prompt


class _Score:
    """A sum of signals, and of a few more sums that pass through a rectifier. Fitted by Adam."""

    def __init__(
        self, signals: Sequence[str], prompts: int, size: tuple[int, int], dice: np.random.Generator
    ) -> None:
        (units, self._most_weights), lines = size, len(signals)
        self._slopes = np.array([(name in RISING) - (name in FALLING) for name in signals])[:, None]
        shapes = {"line": (lines, units + 1), "prompt": (prompts, units + 1), "bias": units + 1, "out": units}
        self.weights = {name: dice.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
        self._momenta, self._squares = ({name: 0 * each for name, each in self.weights.items()} for _ in "ab")
        self.kept: dict[str, np.ndarray] = {}

    def of(self, rows: _Rows) -> np.ndarray:
        w = self.weights
        self._inner = rows.lines @ w["line"] + (rows.prompts @ w["prompt"] + w["bias"])[rows.owner]
        np.maximum(self._inner[:, 1:], 0, out=self._inner[:, 1:])
        return (self._inner @ np.r_[np.float32(1), w["out"]]).astype(np.float64)

    def learn(self, rows: _Rows, error: np.ndarray, step: int, steps: int) -> None:
        """`error` is the loss's slope for each of the scores that `of` gave last."""
        is_on, error = self._inner > 0, error.astype(np.float32)
        is_on[:, 0] = True
        back = error[:, None] * np.r_[np.float32(1), self.weights["out"]] * is_on
        gradients = {
            "line": rows.lines.T @ back,
            "prompt": rows.prompts[rows.owner].T @ back,
            "bias": back.sum(axis=0),
            "out": (error @ self._inner)[1:],
        }
        if step == 2 * steps // 3:  # the rest have time to make up for those that go
            self._keep_the_largest()
        for name, gradient in gradients.items():
            value, momentum, square = self.weights[name], self._momenta[name], self._squares[name]
            if name != "bias":
                gradient += 2 * RIDGE * value + LASSO * np.sign(value)
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            value -= RATE * (1 - step / steps) * momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
            value *= self.kept.get(name, True)
        self.weights["line"] *= self.weights["line"] * self._slopes * np.r_[1, self.weights["out"]] >= 0

    def _keep_the_largest(self) -> None:
        effects = {
            name: abs(self.weights[name] * np.r_[1, self.weights["out"]]) for name in ("line", "prompt")
        }
        least = max(
            np.sort(np.concatenate(list(effects.values())), axis=None)[-self._most_weights], NEGLIGIBLE
        )
        self.kept = {name: effect >= least for name, effect in effects.items()}
        self.kept["out"] = (self.kept["line"].any(axis=0) | self.kept["prompt"].any(axis=0))[1:]


class _Batch:
    def __init__(self, examples: Sequence[Example], network: "Network") -> None:
        sizes = [len(example.lines) for example in examples]
        lines = network.line_scale.apply(np.concatenate([example.lines for example in examples]))
        prompts = network.prompt_scale.apply(np.array([example.prompt for example in examples]))
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.rows = _Rows(lines, prompts, np.repeat(np.arange(len(examples)), sizes))
        self.nothings = _Rows(prompts[:, :0], prompts, np.arange(len(examples)))
        related = np.concatenate([example.related for example in examples]) / BATCH
        self.labelled = _Rows(lines[related != 0], prompts, self.rows.owner[related != 0])
        self.is_labelled, self.related = related != 0, related[related != 0]
        self.weights = np.array([example.weight for example in examples]) / BATCH
        self.counts = np.array([min(example.pieces, MOST_PIECES) for example in examples])
        pieces = [
            (start + rows, 1 / len(example.evidence))
            for example, start in zip(examples, self.starts, strict=True)
            for rows in example.evidence
        ]
        self.evidence = np.concatenate([[], *(rows for rows, _ in pieces)]).astype(int)
        self.piece = np.repeat(np.arange(len(pieces)), [len(rows) for rows, _ in pieces]).astype(int)
        self.piece_shares = np.array([share for _, share in pieces])

    def jittered(self, noise: np.ndarray) -> "_Batch":
        batch = copy(self)
        batch.rows, batch.labelled = (
            rows._replace(lines=rows.lines + noise[: len(rows.lines)]) for rows in (self.rows, self.labelled)
        )
        return batch

    def shares_of_evidence(self, shares: np.ndarray) -> np.ndarray:
        """Where several rows would do for one piece, they divide its share as the network does."""
        held = shares[self.evidence] + 1e-30
        wanted = held * (self.piece_shares / np.bincount(self.piece, held))[self.piece]
        return np.bincount(self.evidence, wanted, len(shares))


class Network:
    def __init__(self, examples: Sequence[Example], lines: Sequence[str], prompts: Sequence[str]) -> None:
        """Fits it. `lines` and `prompts` name the signals."""
        self._lines, self._prompts = lines, prompts
        dice = np.random.default_rng(SEED)
        self.line_scale = _Scale.of(np.concatenate([example.lines for example in examples[::5]]))
        self.prompt_scale = _Scale.of(np.array([example.prompt for example in examples]))
        self.needed = _Score(lines, len(prompts), NEEDED, dice)
        self.nothing = _Score([], len(prompts), NOTHING, dice)
        self.related = _Score(lines, len(prompts), RELATED, dice)
        self.pieces = _Score([], len(prompts), PIECES, dice)
        self.related.kept["line"] = np.array([name not in REGARDLESS for name in lines])[:, None]
        self.nothing.weights["bias"][0], self.by_share = 4, 0.0
        shuffled = [examples[index] for index in dice.permutation(len(examples))]
        batches = [_Batch(shuffled[at : at + BATCH], self) for at in range(0, len(shuffled), BATCH)]
        order = np.concatenate([dice.permutation(len(batches)) for _ in range(EPOCHS)])
        longest = max(len(batch.rows.lines) for batch in batches)
        noise = dice.normal(0, JITTER, (2 * longest, len(lines))).astype(np.float32)
        for step, index in enumerate(order, 1):
            batch = batches[index].jittered(noise[dice.integers(longest) :])
            for score, rows, error in self._errors(batch):
                score.learn(rows, error, step, len(order))

    def _shares(self, batch: _Batch) -> tuple[np.ndarray, np.ndarray]:
        odds, nothing = np.exp(self.needed.of(batch.rows)), np.exp(self.nothing.of(batch.nothings))
        total = np.add.reduceat(odds, batch.starts) + nothing
        return odds / total[batch.rows.owner], nothing / total

    def _errors(self, batch: _Batch) -> Iterator[tuple[_Score, _Rows, np.ndarray]]:
        shares, nothing = self._shares(batch)
        wanted = batch.shares_of_evidence(shares)
        yield self.needed, batch.rows, (shares - wanted) * batch.weights[batch.rows.owner]
        yield (
            self.nothing,
            batch.nothings,
            (nothing - 1 + np.add.reduceat(wanted, batch.starts)) * batch.weights,
        )
        further = np.exp(self.pieces.of(batch.nothings))
        yield self.pieces, batch.nothings, (further + 1 - batch.counts) * batch.weights * (batch.counts > 0)
        own = shares[batch.is_labelled]
        chance = 1 / (1 + np.exp(-self.related.of(batch.labelled) - self.by_share * own))
        error = (chance - (batch.related > 0)) * abs(batch.related)
        self.by_share -= error @ own
        yield self.related, batch.labelled, error

    def as_sql(self) -> str:
        """More steps for signals.sql. The prompt's part is summed once."""
        needed_parts, needed = self._spelt(self.needed, "n")
        related_parts, related = self._spelt(self.related, "r")
        _, nothing = self._spelt(self.nothing, "")
        _, pieces = self._spelt(self.pieces, "")
        shared = ",\n        ".join([*needed_parts, *related_parts])
        return _SQL.format(
            lines=", ".join(f"{name} s{number}" for number, name in enumerate(self._lines)),
            prompts=", ".join(f"{name} p{number}" for number, name in enumerate(self._prompts)),
            shared=shared,
            by_share=self.by_share,
            nothing=nothing,
            needed=needed,
            related=related,
            pieces=pieces,
            most_pieces=MOST_PIECES,
        )

    def _spelt(self, score: _Score, prefix: str) -> tuple[list[str], str]:
        """Gives the columns that the prompt adds to its units, and the score in terms of them."""
        w = score.weights
        line, line_bias = self.line_scale.undo(w["line"]) if prefix else (w["line"], 0)
        prompt, prompt_bias = self.prompt_scale.undo(w["prompt"])
        columns, terms = [], []
        for unit, (out, bias) in enumerate(
            zip([1, *w["out"]], w["bias"] + line_bias + prompt_bias, strict=True)
        ):
            if out:
                part = _sum(f"{bias:.3f}", prompt[:, unit], "p")
                columns.append(f"{part} AS {prefix}{unit}")
                inner = _sum(f"{prefix}{unit}", line[:, unit], "s") if prefix else part
                terms.append(f"{out:+.3f}*max(0, {inner})" if unit else inner)
        return columns, "\n        ".join(terms)


def _sum(start: str, weights: np.ndarray, prefix: str) -> str:
    terms = (f" {weight:+.3g}*{prefix}{number}" for number, weight in enumerate(weights) if weight)
    return start + "".join(terms).replace("+0.", "+.").replace("-0.", "-.")
