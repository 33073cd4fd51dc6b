"""LoCoMo, BEAM and PrefEval: reading them, recording them, and the packet recall measure."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import groupby
from pathlib import Path

from benchmarks.suite import Options
from engine import Engine

CORPORA = {"locomo": "LoCoMo", "beam": "BEAM"}
RUN_OF_WORDS = 30
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    evidence: list[str]


@dataclass(frozen=True)
class Conversation:
    corpus: str
    name: str
    messages: list[dict]
    questions: list[Question]

    def record(self, engine: Engine, session_key: str | None = None) -> None:
        for session, messages in groupby(self.messages, lambda message: message["session"]):
            engine.record(
                messages=[as_the_host_sends(message) for message in messages],
                session_id=f"{session_key or self.name}-{session}",
                session_key=session_key,
            )

    def packet_recall(self, question: Question, packet: str) -> float:
        """The share of the evidence that the packet holds whole, or by 30 consecutive words."""
        held, texts = words_in(packet), {message["id"]: message["text"] for message in self.messages}
        found = [any(run in held for run in runs_of(texts.get(cited, cited))) for cited in question.evidence]
        return sum(found) / len(found)


def load(options: Options) -> Iterator[Conversation]:
    for corpus, title in CORPORA.items():
        yield from read(options, corpus, title)


def read(options: Options, corpus: str, title: str) -> Iterator[Conversation]:
    for folder in sorted((options.data / corpus).glob("*/"))[: 1 if options.quick else None]:
        questions = [
            Question(row["question"], row["kind"], row["evidence"])
            for row in read_rows(folder / "questions.jsonl")
        ]
        yield Conversation(title, f"{corpus}-{folder.name}", read_rows(folder / "messages.jsonl"), questions)


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def as_the_host_sends(message: dict) -> dict:
    return {
        "role": message["role"],
        "content": message["text"],
        "timestamp": int(datetime.fromisoformat(message["at"]).timestamp() * 1000),
        "idempotencyKey": message["id"],
        "__openclaw": {"senderIsOwner": True, "senderName": message["speaker"]},
    }


def words_in(text: str) -> str:
    """Its words in lower case, with a space on both sides of each."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


@cache
def runs_of(text: str) -> list[str]:
    """The word sequences that count as having found a message."""
    words = words_in(text).split()
    starts = range(max(1, len(words) - RUN_OF_WORDS + 1))
    return [f" {' '.join(words[start : start + RUN_OF_WORDS])} " for start in starts]
