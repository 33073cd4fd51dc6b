"""Real people's OpenClaw workspaces, with prompts that their notes answer and prompts that need none."""

import csv
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.conversations import Question, read_rows
from benchmarks.suite import Options
from engine import Engine
from engine.recall.ranking import Candidate

QUIET = "quiet"  # the kind of a prompt that needs no memory


@dataclass(frozen=True)
class RealWorkspace:
    name: str
    folder: Path
    questions: list[Question]  # their evidence is the texts that would each answer them
    corpus: str = "Real workspaces"

    def record(self, engine: Engine) -> None:
        shutil.copytree(self.folder, engine.workspace, dirs_exist_ok=True)
        engine.import_md()

    def packet_recall(self, question: Question, packet: str) -> float:
        """1 if the packet holds any one answer, whatever its letter case and white space."""
        held = _plain(packet)
        return float(any(answer in held for answer in question.evidence))

    def evidence_among(self, question: Question, candidates: list[Candidate]) -> list[list[bool]]:
        return [[bool(self.packet_recall(question, found.text)) for found in candidates]]


def load(options: Options) -> Iterator[RealWorkspace]:
    """Reads those that are laid out under `workspaces/`, the smallest first."""
    root = options.data / "workspaces"
    if not root.is_dir():
        return
    with (root / "workspaces.tsv").open(encoding="utf-8") as table:
        listed = sorted(csv.DictReader(table, delimiter="\t"), key=lambda row: int(row["bytes"]))
    folders = [folder for row in listed if (folder := root / row["repository"].replace("/", "+")).is_dir()]
    prompts = [*read_rows(root / "questions.jsonl"), *read_rows(root / "quiet.jsonl")]
    for folder in folders[: 1 if options.quick else None]:
        questions = [
            Question(row["prompt"], row.get("kind", QUIET), _answers(folder, row), row["lang"])
            for row in prompts
            if row["workspace"] == folder.name
        ]
        yield RealWorkspace(folder.name, folder, questions)


def _answers(folder: Path, row: dict) -> list[str]:
    return [
        _plain((folder / file).read_text(encoding="utf-8").split("\n")[line - 1][start:end])
        for file, line, start, end in row.get("answers", [])
    ]


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
