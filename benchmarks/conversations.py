"""LoCoMo, BEAM and PrefEval: reading them, recording them, and the packet recall measure."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import cycle, groupby
from pathlib import Path

from benchmarks.suite import Options
from engine import Engine
from engine.recall.packet import PacketBuilder, PacketRequest
from engine.recall.ranking import Candidate, Ranker

CORPORA = {"locomo": "LoCoMo", "beam": "BEAM"}
RUN_OF_WORDS = 30


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    evidence: list[str]
    language: str = "en"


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

    @cached_property
    def _runs(self) -> dict[str, set[str]]:
        """For each evidence message, the word sequences that count as having found it."""
        cited = {message_id for question in self.questions for message_id in question.evidence}
        return {m["id"]: _runs_of(_words(m["text"])) for m in self.messages if m["id"] in cited}

    def packet_recall(self, question: Question, packet: str) -> float:
        """The share of the evidence that the packet holds whole, or by 30 consecutive words."""
        held = _joined(_words(packet))
        found = [any(run in held for run in self._runs.get(cited, ())) for cited in question.evidence]
        return sum(found) / len(found)

    def refs(self, question: Question) -> list[str]:
        """Of its evidence, in a store that holds this conversation alone."""
        return [f"m{number}" for number, m in enumerate(self.messages, 1) if m["id"] in question.evidence]

    def evidence_among(self, question: Question, candidates: list[Candidate]) -> list[list[bool]]:
        """For each evidence message, which of the candidates are part of it."""
        return [[found.ref == ref for found in candidates] for ref in self.refs(question)]

    def ranked_recall(self, question: Question, refs: list[str]) -> float:
        return len(set(self.refs(question)) & set(refs)) / len(question.evidence)


def packet_by(engine: Engine, prompt: str, *, max_chars: int | None = None, **ranker_fields: object) -> str:
    """The packet that another size, other `weights` or another `effort` would give."""
    settings = engine.settings.context_packet
    settings = replace(settings, max_chars=max_chars or settings.max_chars)
    request = PacketRequest(engine.context.viewer, prompt, log=False)
    return (
        PacketBuilder(
            replace(Ranker(engine.store, engine.context.embedder), **ranker_fields),
            engine.context.notes,
            settings,
            request,
        )
        .build()
        .text
    )


def load(options: Options) -> Iterator[Conversation]:
    for corpus, title in CORPORA.items():
        yield from _read(options, corpus, title)


def preferences(options: Options) -> Iterator[Conversation]:
    """PrefEval's users. Each one's preferences are buried in a chat of BEAM's."""
    chats = cycle(_read(options, "beam", "BEAM"))
    for user, chat in zip(_read(options, "prefeval", "PrefEval, buried"), chats, strict=False):
        others = [{**message, "session": f"other-{message['session']}"} for message in chat.messages]
        yield replace(user, messages=[*user.messages, *others])


def _read(options: Options, corpus: str, title: str) -> Iterator[Conversation]:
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


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _joined(words: list[str]) -> str:
    return f" {' '.join(words)} "


def _runs_of(words: list[str]) -> set[str]:
    starts = range(max(1, len(words) - RUN_OF_WORDS + 1))
    return {_joined(words[start : start + RUN_OF_WORDS]) for start in starts}
