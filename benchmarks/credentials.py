"""How many credentials are redacted, and how much ordinary text is changed.

Running this module fits the weights of engine/text/credentials/ to the dev half again.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.suite import Cell, Options, Table
from engine.models.classifier.fitting import logistic_regression
from engine.text.credentials import scoring
from engine.text.credentials.formats import formatted_secrets
from engine.text.credentials.scoring import clues_of
from engine.text.redact import fold, redact

FOLDS = 5
RAREST_CLUE = 6
SCALE = 0.3  # of the features: the smaller, the more the ridge holds the weights back
CAUTION = 0.5  # log-odds taken off every candidate, because redaction cannot be undone

_MARKED = re.compile("⟦(.*?)⟧", re.DOTALL)

Clues = list[str]


class Example(NamedTuple):
    text: str
    secrets: list[str]


def examples(half: str) -> list[Example]:
    lines = (Path(__file__).parent / "data" / f"credentials-{half}.txt").read_text("utf-8").splitlines()
    marked = [line.replace("↵", "\n") for line in lines[2:]]
    return [Example(_MARKED.sub(r"\1", text), _MARKED.findall(text)) for text in marked]


def mistakes(cases: Sequence[Example]) -> list[Example]:
    """The texts that keep a credential, and those without one that are changed."""
    return [
        case
        for case, result in ((case, redact(case.text)) for case in cases)
        if (any(secret in result for secret in case.secrets) if case.secrets else result != case.text)
    ]


def held_out_mistakes(cases: Sequence[Example]) -> Iterator[Example]:
    for fold_number in range(FOLDS):
        weights = fit([case for number, case in enumerate(cases) if number % FOLDS != fold_number])
        with patch.object(scoring, "shipped_weights", return_value=weights):
            yield from mistakes(cases[fold_number::FOLDS])


def fit(cases: Sequence[Example]) -> dict[str, float]:
    """A secret may be near several labels, and only one need be about it. The refit learns from the best."""
    harmless, secrets = _clues(cases)
    weights = _regression(harmless, [clues for readings in secrets for clues in readings])
    best = [max((scoring.score(clues, weights), clues) for clues in readings)[1] for readings in secrets]
    return _regression(harmless, best)


def run(options: Options) -> list[Table]:
    dev, test = (examples(half)[:: 20 if options.quick else 1] for half in ("dev", "test"))
    rows: list[list[Cell]] = []
    for name, cases, wrong in (
        ("dev", dev, mistakes(dev)),
        ("dev, held out", dev, list(held_out_mistakes(dev))),
        ("test", test, mistakes(test)),
    ):
        count, missed = (Counter(bool(case.secrets) for case in each) for each in (cases, wrong))
        rows.append(
            [name, count[True], 1 - missed[True] / count[True], count[False], missed[False] / count[False]]
        )
    return [Table("Redaction", ["half", "credentials", "caught", "look-alikes", "changed"], rows)]


def _clues(cases: Sequence[Example]) -> tuple[list[Clues], list[list[Clues]]]:
    """Those of each harmless candidate, and of each secret as seen from each of its labels."""
    harmless, readings = [], dict[tuple[str, str], list[Clues]]()
    for text, secrets in cases:
        formatted = [text[start:end] for start, end in formatted_secrets(text, fold(text))]
        for candidate, placing in scoring.plausible_candidates(text, fold(text)):
            value, clues = candidate.value, clues_of(text, candidate, placing)
            if not any(value in secret or secret in value for secret in secrets):
                harmless.append(clues)
            elif value in secrets and value not in formatted:
                readings.setdefault((text, value), []).append(clues)
    return harmless, list(readings.values())


def _regression(harmless: list[Clues], secret: list[Clues]) -> dict[str, float]:
    rows = [set(clues) for clues in harmless + secret]
    names = sorted(
        name for name, count in Counter(clue for row in rows for clue in row).items() if count >= RAREST_CLUE
    )
    features = SCALE * np.array([[name in row for name in names] for row in rows])
    *weights, bias = logistic_regression(features, np.repeat([0.0, 1.0], [len(harmless), len(secret)]))
    fitted = {name: round(SCALE * float(weight), 2) for name, weight in zip(names, weights, strict=True)}
    return {scoring.BIAS: round(float(bias) - CAUTION, 2), **fitted}


if __name__ == "__main__":
    scoring.WEIGHTS.write_text(json.dumps(fit(examples("dev")), indent=0, ensure_ascii=False) + "\n", "utf-8")
