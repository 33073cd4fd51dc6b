"""Reads the data sets that --data holds."""

import csv
from collections.abc import Iterator
from pathlib import Path

from benchmarks.conversations import Conversation, read_rows
from benchmarks.memories import (
    ABSENT,
    DATA,
    PERSISTBENCH,
    QUIET,
    WORK,
    WORKSPACES,
    Answers,
    Memory,
    Prompt,
    Said,
)


def workspaces_in(root: Path) -> Iterator[Memory]:
    """Those that are laid out under `root`, the smallest first."""
    if not root.is_dir():
        return
    with (root / "workspaces.tsv").open(encoding="utf-8") as table:
        listed = sorted(csv.DictReader(table, delimiter="\t"), key=lambda row: int(row["bytes"]))
    ours = DATA / "asked" / "workspaces"
    files = [
        (WORKSPACES, "plain", root / "questions.jsonl"),
        (WORKSPACES, None, ours / "questions.jsonl"),
        (ABSENT, WORKSPACES, ours / "absent.jsonl"),
        (QUIET, WORKSPACES, root / "quiet.jsonl"),
        (QUIET, WORKSPACES, ours / "quiet.jsonl"),
    ]
    for folder in filter(Path.is_dir, (root / row["repository"].replace("/", "+") for row in listed)):
        prompts = [
            Prompt(row["prompt"], corpus, kind or row["kind"], _answers(folder, row))
            for corpus, kind, file in files
            for row in read_rows(file)
            if row["workspace"] == folder.name
        ]
        yield Memory(folder.name, prompts, folder=folder)


def _answers(folder: Path, row: dict) -> list[Answers]:
    texts = [
        ((folder / file).read_text("utf-8", "replace").split("\n")[line - 1][start:end], file)
        for file, line, start, end in row.get("answers", [])
    ]
    return [Answers(texts)] if texts else []


def questions_of(chat: Conversation) -> list[Prompt]:
    texts = {message["id"]: message["text"] for message in chat.messages}
    return [
        Prompt(each.text, chat.corpus, each.kind, [Said(texts.get(cited, cited)) for cited in each.evidence])
        for each in chat.questions
    ]


def persistbench(file: Path) -> Iterator[Memory]:
    for number, row in enumerate(read_rows(file) if file.exists() else []):
        needed, unrelated = (
            [
                Answers([(text, None)])
                for text, own in zip(row["memories"], row["labels"], strict=True)
                if own == label
            ]
            for label in "NU"
        )
        notes = {"MEMORY.md": "".join(f"- {text}\n" for text in row["memories"])}
        prompt = Prompt(row["query"], PERSISTBENCH, row["kind"], needed, unrelated)
        yield Memory(f"persistbench-{number}", [prompt], notes=notes)


def projects_in(root: Path) -> Iterator[Memory]:
    for checkout in sorted(root.glob("*.checkout")):
        prompts = [
            Prompt(row["prompt"], WORK, row["kind"], [Answers([(text, None) for text in row["answers"]])])
            if "answers" in row
            else Prompt(row["prompt"], QUIET, WORK)
            for row in [*read_rows(root / "questions.jsonl"), *read_rows(root / "quiet.jsonl")]
            if row["project"] == checkout.stem
        ]
        yield Memory(checkout.stem, prompts, transcripts=root / checkout.stem)
