"""Precision and recall of the profile, on chat messages in many languages.

Both sets were written and labelled by a model. Thresholds and examples may be changed against `dev` only:
`blind` was written before the classifier, and has two languages in which it has no example. A message is
found if any of its sentences enters the profile.
"""

import csv
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.embeddings import default_model
from benchmarks.suite import Cell, Options, Table
from engine.learn.profile.reader import Reader, Subject

DATA = Path(__file__).parent / "data"
SAMPLED_TURNS = 300


class Outcome(NamedTuple):
    language: str
    label: str  # a subject, or the kind of message that is not lasting
    text: str
    found: list[Subject]

    @property
    def is_lasting(self) -> bool:
        return self.label in list(Subject)


def run(options: Options) -> list[Table]:
    reader = Reader(default_model())
    blind = outcomes("blind", reader)
    rows = [scores("blind", blind)]
    rows += [
        scores(f"blind, {language}", [each for each in blind if each.language == language])
        for language in dict.fromkeys(each.language for each in blind)
    ]
    rows.append(scores("blind, with no model", outcomes("blind", Reader(None))))
    if not options.quick:
        rows.append(scores("dev", outcomes("dev", reader)))
    columns = ["Set", "Messages", "Lasting", "Precision", "Recall", "Right subject"]
    tables = [
        Table("The profile, on model-labelled messages", columns, rows),
        _mistakes(blind),
        borrowed(reader),
    ]
    return [*tables, _yield(options.data, reader)] if options.data and not options.quick else tables


def outcomes(name: str, reader: Reader) -> list[Outcome]:
    with (DATA / f"profile-{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
    messages = [(language, label, text.replace("\\n", "\n")) for language, label, text in rows]
    return [
        Outcome(language, label, text, [found.subject for found in reader.lasting_statements(text)])
        for language, label, text in messages
    ]


def scores(name: str, judged: list[Outcome]) -> list[Cell]:
    lasting = sum(each.is_lasting for each in judged)
    found = sum(bool(each.found) for each in judged)
    right = sum(bool(each.found) and each.is_lasting for each in judged)
    well_filed = sum(each.label in each.found for each in judged)
    return [name, len(judged), lasting, right / max(found, 1), right / lasting, well_filed / max(right, 1)]


def _mistakes(judged: list[Outcome]) -> Table:
    kinds = Counter(each.label for each in judged if not each.is_lasting)
    taken = Counter(each.label for each in judged if each.found)
    rows: list[list[Cell]] = [[kind, count, taken[kind]] for kind, count in kinds.items()]
    return Table("What is not lasting, in the blind set", ["Kind", "Messages", "Taken for lasting"], rows)


def borrowed(reader: Reader) -> Table:
    """Pasted or made-up words, beside the owner's own in messages of the same shape."""
    counts: Counter[tuple[str, str]] = Counter()
    for each in outcomes("borrowed", reader):
        texts = [found.text for found in reader.lasting_statements(each.text)]
        fate = "whole" if texts == [each.text] else "alone" if texts else "left out"
        counts["the owner's" if each.is_lasting else each.label, fate] += 1
    kinds = dict.fromkeys(kind for kind, _ in counts)
    rows: list[list[Cell]] = [
        [kind, *(counts[kind, fate] for fate in ("left out", "whole", "alone"))] for kind in kinds
    ]
    return Table("Borrowed words", ["Kind", "Left out", "Whole message quoted", "Taken alone"], rows)


def _yield(data: Path, reader: Reader) -> Table:
    rows: list[list[Cell]] = []
    for name in ("locomo", "beam"):
        paths = sorted(data.glob(f"{name}/*/messages.jsonl"))
        messages = (json.loads(line) for path in paths for line in path.read_bytes().splitlines())
        turns = [message["text"] for message in messages if message["role"] == "user"]
        sample = turns[:: max(len(turns) // SAMPLED_TURNS, 1)]
        rows.append([name, len(sample), sum(len(reader.lasting_statements(turn)) for turn in sample)])
    return Table("What the profile takes from unlabelled chats", ["Data", "User turns", "Entries"], rows)
