"""Precision and recall of what distilling picks with no language model.

The messages in data/ were written and labelled by a model: `test` apart from the classifier's examples.
Change examples and thresholds against `dev` only. A pick is right when it has the labelled kind.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from benchmarks.embeddings import default_model
from benchmarks.suite import Cell, Options, Table
from engine.learn.distill import Utterance, local_picks
from engine.learn.profile.reader import Reader

DATA = Path(__file__).parent / "data"
ORDINARY = "none"


@dataclass(frozen=True)
class Verdict:
    text: str
    label: str
    picked: str


def run(options: Options) -> list[Table]:
    readers = {"meaning": Reader(default_model()), "wording": Reader(None)}
    rows = [
        _scores(f"{name}, by {method}", judge(name, reader))
        for name in (["test"] if options.quick else ["test", "dev"])
        for method, reader in readers.items()
    ]
    columns = ["Set", "Messages", "Lasting", "Picked", "Precision", "Recall"]
    return [Table("Local distillation on model-labelled messages", columns, rows)]


def judge(name: str, reader: Reader) -> list[Verdict]:
    with (DATA / f"distillation-{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [Verdict(row["text"], row["label"], _pick(row["text"], reader)) for row in rows]


def _pick(text: str, reader: Reader) -> str:
    picks = local_picks(reader, Utterance("", 0, text))
    return picks[0].kind if picks else ORDINARY


def _scores(name: str, verdicts: list[Verdict]) -> list[Cell]:
    picked = sum(verdict.picked != ORDINARY for verdict in verdicts)
    lasting = sum(verdict.label != ORDINARY for verdict in verdicts)
    right = sum(verdict.picked == verdict.label != ORDINARY for verdict in verdicts)
    return [name, len(verdicts), lasting, picked, right / picked, right / lasting]
