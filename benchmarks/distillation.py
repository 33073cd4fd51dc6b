"""Precision and recall of the local distillation rules.

    python -m benchmarks.distillation [--set dev|test] [--mistakes] [--chats DIR]

The messages in data/ were written and labelled by a model: `dev` along with the rules, `test` without
sight of them. Change the rules against `dev` only. A pick is right when it has the labelled kind.
`--chats` takes a folder of unlabelled conversations (messages.jsonl) and prints what the rules pick
from their user turns.
"""

import argparse
import csv
import json
from dataclasses import dataclass
from pathlib import Path

from engine.maintain.rules import lasting_sentences

DATA = Path(__file__).parent / "data"
ORDINARY = "none"


@dataclass(frozen=True)
class Verdict:
    text: str
    label: str
    picked: str


def judge(name: str) -> list[Verdict]:
    with (DATA / f"distillation-{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [Verdict(row["text"], row["label"], pick(row["text"])) for row in rows]


def pick(text: str) -> str:
    sentences = lasting_sentences(text)
    return sentences[0].kind if sentences else ORDINARY


def print_scores(name: str, verdicts: list[Verdict]) -> None:
    picked = sum(verdict.picked != ORDINARY for verdict in verdicts)
    lasting = sum(verdict.label != ORDINARY for verdict in verdicts)
    right = sum(verdict.picked == verdict.label != ORDINARY for verdict in verdicts)
    print(
        f"{name:8} {len(verdicts):4} messages  precision {right / picked:.2f} ({right}/{picked})"
        f"  recall {right / lasting:.2f} ({right}/{lasting})"
    )


def print_picks(folder: Path) -> None:
    turns = []
    for path in sorted(folder.rglob("messages.jsonl")):
        messages = map(json.loads, path.read_bytes().splitlines())
        turns += [message["text"] for message in messages if message["role"] == "user"]
    picks = [sentence for turn in turns for sentence in lasting_sentences(turn)]
    for sentence in picks:
        print(f"{sentence.kind:10} {sentence.text}")
    print(f"{len(picks)} picks from {len(turns)} user turns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--set", choices=["dev", "test"], default="test")
    parser.add_argument("--mistakes", action="store_true")
    parser.add_argument("--chats", type=Path)
    arguments = parser.parse_args()
    if arguments.chats:
        print_picks(arguments.chats)
        return
    verdicts = judge(arguments.set)
    print_scores("all", verdicts)
    print_scores("English", [verdict for verdict in verdicts if verdict.text.isascii()])
    print_scores("Chinese", [verdict for verdict in verdicts if not verdict.text.isascii()])
    for verdict in verdicts:
        if arguments.mistakes and verdict.picked != verdict.label:
            print(f"{verdict.label} read as {verdict.picked}: {verdict.text}")


if __name__ == "__main__":
    main()
