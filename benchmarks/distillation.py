"""Precision and recall of the local distillation rules.

The messages in data/ were written and labelled by a model: `dev` along with the rules, `test` without
sight of them. Change the rules against `dev` only. A pick is right when it has the labelled kind.
"""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.suite import Cell, Options, Table
from engine.distill.rules import lasting_sentences

DATA = Path(__file__).parent / "data"
ORDINARY = "none"


@dataclass(frozen=True)
class Verdict:
    text: str
    label: str
    picked: str


def run(options: Options) -> list[Table]:
    test = judge("test")
    rows = [
        _scores("test", test),
        _scores("test, English", [verdict for verdict in test if not _is_chinese(verdict.text)]),
        _scores("test, Chinese", [verdict for verdict in test if _is_chinese(verdict.text)]),
        _scores("dev", judge("dev")),
    ]
    columns = ["Set", "Messages", "Lasting", "Picked", "Precision", "Recall"]
    tables = [Table("Local distillation rules on model-labelled messages", columns, rows)]
    return [*tables, _pick_rate(options.data)] if options.data else tables


def judge(name: str) -> list[Verdict]:
    with (DATA / f"distillation-{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [Verdict(row["text"], row["label"], _pick(row["text"])) for row in rows]


def _pick(text: str) -> str:
    sentences = lasting_sentences(text)
    return sentences[0].kind if sentences else ORDINARY


def _is_chinese(text: str) -> bool:
    return any("\u4e00" <= character <= "\u9fff" for character in text)


def _scores(name: str, verdicts: list[Verdict]) -> list[Cell]:
    picked = sum(verdict.picked != ORDINARY for verdict in verdicts)
    lasting = sum(verdict.label != ORDINARY for verdict in verdicts)
    right = sum(verdict.picked == verdict.label != ORDINARY for verdict in verdicts)
    return [name, len(verdicts), lasting, picked, right / picked, right / lasting]


def _pick_rate(data: Path) -> Table:
    rows: list[list[Cell]] = []
    for name in ("locomo", "beam"):
        lines = [
            line for path in data.glob(f"{name}/*/messages.jsonl") for line in path.read_bytes().splitlines()
        ]
        turns = [message["text"] for message in map(json.loads, lines) if message["role"] == "user"]
        rows.append([name, len(turns), sum(len(lasting_sentences(turn)) for turn in turns)])
    return Table(
        "What the rules pick from unlabelled chats", ["Data", "User turns", "Sentences picked"], rows
    )
