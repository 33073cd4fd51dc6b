"""A score: a sum of signals, and of a few more sums that pass through a rectifier. Fitted by Adam."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

RATE = 0.01
NEGLIGIBLE = 0.005  # what a standardised signal adds to a score
# More of these never makes a line less likely, however few the examples that say so. Less, for the second.
RISING = {"similarity", "in_part", "coverage", "keywords", "rarest", "phrase", "density", "log_share"}
RISING |= {"is_named", "on_the_day", "prior", "answers", "subject", "replaces", "suits"}
FALLING = {"behind", "place", "outdone"}


class Shape(NamedTuple):
    units: int
    weights: int  # how many it keeps
    ridge: float = 1e-3
    lasso: float = 3e-4


class Rows(NamedTuple):
    """Standardised signals."""

    lines: np.ndarray
    prompts: np.ndarray
    owner: np.ndarray  # each line's prompt


class Scale(NamedTuple):
    names: Sequence[str]
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, names: Sequence[str], rows: np.ndarray) -> "Scale":
        return cls(names, rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.15))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.mean) / self.spread).astype(np.float32)

    def undo(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the biases that do the same to rows as they are."""
        return weights / self.spread[:, None], -(self.mean / self.spread) @ weights


NO_SIGNALS = Scale.of([], np.zeros((1, 0)))


class Score:
    def __init__(self, lines: Scale, prompts: Scale, shape: Shape, dice: np.random.Generator) -> None:
        self.lines, self.prompts, self._shape = lines, prompts, shape
        self._slopes = np.array([(name in RISING) - (name in FALLING) for name in lines.names])[:, None]
        sums = shape.units + 1
        sizes = {"line": (len(lines.names), sums), "prompt": (len(prompts.names), sums)}
        sizes |= {"bias": sums, "out": shape.units}
        self.weights = {name: dice.normal(0, 0.1, size).astype(np.float32) for name, size in sizes.items()}
        self._momenta, self._squares = ({name: 0 * each for name, each in self.weights.items()} for _ in "ab")
        self._kept: dict[str, np.ndarray] = {}

    def of(self, rows: Rows) -> np.ndarray:
        w = self.weights
        self._inner = rows.lines @ w["line"] + (rows.prompts @ w["prompt"] + w["bias"])[rows.owner]
        np.maximum(self._inner[:, 1:], 0, out=self._inner[:, 1:])
        return (self._inner @ np.r_[np.float32(1), w["out"]]).astype(np.float64)

    def learn(self, rows: Rows, error: np.ndarray, step: int, steps: int) -> None:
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
                gradient += 2 * self._shape.ridge * value + self._shape.lasso * np.sign(value)
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            value -= RATE * (1 - step / steps) * momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
            value *= self._kept.get(name, True)
        self.weights["line"] *= self.weights["line"] * self._slopes * np.r_[1, self.weights["out"]] >= 0

    def _keep_the_largest(self) -> None:
        effects = {
            name: abs(self.weights[name] * np.r_[1, self.weights["out"]]) for name in ("line", "prompt")
        }
        largest = np.sort(np.concatenate(list(effects.values())), axis=None)[-self._shape.weights :]
        self._kept = {name: effect >= max(largest[0], NEGLIGIBLE) for name, effect in effects.items()}
        self._kept["out"] = (self._kept["line"].any(axis=0) | self._kept["prompt"].any(axis=0))[1:]

    def spelt(self, lines: Iterable[str], prompts: Iterable[str], shared: list[str] | None = None) -> str:
        """In SQL, with these names for the signals. With `shared`, the prompt's sums become columns there."""
        line, line_bias = self.lines.undo(self.weights["line"])
        prompt, prompt_bias = self.prompts.undo(self.weights["prompt"])
        biases, terms = self.weights["bias"] + line_bias + prompt_bias, []
        for unit, out in enumerate([1, *self.weights["out"]]):
            if out:
                start = _sum(f"{biases[unit]:.3f}", prompt[:, unit], prompts)
                if shared is not None:
                    shared.append(f"{start} AS n{unit}")
                    start = f"n{unit}"
                inner = _sum(start, line[:, unit], lines)
                terms.append(f"{out:+.3f}*max(0, {inner})" if unit else inner)
        return "\n        ".join(terms)


def _sum(start: str, weights: np.ndarray, names: Iterable[str]) -> str:
    terms = (f" {weight:+.3g}*{name}" for name, weight in zip(names, weights, strict=True) if weight)
    return start + "".join(terms).replace("+0.", "+.").replace("-0.", "-.")
