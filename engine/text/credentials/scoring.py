"""Takes a candidate for a secret when the weights of its clues add up to more than zero.

The weights are log-odds. `python -m benchmarks.credentials` fits them again, after any change to the clues.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from engine.text.credentials.candidates import Suspect, candidates_in
from engine.text.credentials.clues import clues_of
from engine.text.credentials.limits import continues_a_series, is_plausible, is_spelt_out
from engine.text.credentials.placing import Placing, placing_of
from engine.text.credentials.values import Span

WEIGHTS = Path(__file__).with_name("weights.json")
BIAS = "bias"


def labelled_secrets(text: str, folded: str) -> Iterator[Span]:
    last = None
    for candidate, placing in plausible_candidates(text, folded):
        if (
            is_spelt_out(candidate, placing)
            or (last and continues_a_series(last, candidate))
            or score(clues_of(text, candidate, placing), shipped_weights()) > 0
        ):
            last = candidate
            yield candidate.start, candidate.end


def plausible_candidates(text: str, folded: str) -> Iterator[tuple[Suspect, Placing]]:
    for candidate in candidates_in(text, folded):
        if is_plausible(candidate, placing := placing_of(text, candidate)):
            yield candidate, placing


def score(clues: list[str], weights: dict[str, float]) -> float:
    return weights[BIAS] + sum(weights.get(clue, 0) for clue in clues)


@cache
def shipped_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights
