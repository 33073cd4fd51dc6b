"""Facts that change in passing: whether the packet has the current value, and whether a decoy retires one.

The lives in data/changes/ were written and labelled by a model. None is among the probes' examples. The
weights were chosen on `development`; `blind` is only measured. With --data, each life is also buried in a
BEAM chat, and in a LoCoMo conversation, where two friends tell each other their news.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.conversations import Conversation, Question
from benchmarks.embeddings import cached_vectors
from benchmarks.homes import environment
from benchmarks.suite import Cell, Options, Table
from engine import Engine
from engine.recall import later_word

LIVES = Path(__file__).parent / "data" / "changes"
BURIALS = {"a BEAM chat": "beam/3", "a LoCoMo conversation": "locomo/26"}
ASKED_AT = datetime.fromisoformat("2026-12-01T12:00:00Z").timestamp()


@dataclass(frozen=True)
class Outcome:
    kind: str
    has_current: bool
    has_outdated: bool
    chars: int


def run(options: Options) -> list[Table]:
    groups = {name: sorted((LIVES / name).iterdir()) for name in ("development", "blind")}
    if options.quick:
        groups = {"development": groups["development"][:1]}
    burials = {name: options.data / path for name, path in BURIALS.items()} if options.data else {}
    with cached_vectors(options.cache):
        rows = [
            [group, place, *row]
            for group, lives in groups.items()
            for place, chat in (burials if burials and not options.quick else {"nothing": None}).items()
            for row in _recall_rows(lives, chat)
        ]
        columns = ["Lives", "Buried in", "Later word", "Current", "Old alone", "Unchanged", "Characters"]
        retirements = [[group, *_retirements(lives)] for group, lives in groups.items()]
        tables = [
            Table("Changed facts in the packet", columns, rows),
            Table(
                "Retirements", ["Lives", "Decoys", "Facts", "Retired", "Wrongly", "Conflicts"], retirements
            ),
        ]
        return [*tables, _knowledge_updates(options.data)] if options.data and not options.quick else tables


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_chat(folder: Path) -> Conversation:
    asked = read_rows(folder / "questions.jsonl")
    questions = [Question(row["question"], row["kind"], row["evidence"]) for row in asked]
    return Conversation(folder.parent.name, folder.name, read_rows(folder / "messages.jsonl"), questions)


def spread_over(life: Conversation, chat: Conversation) -> Conversation:
    """Makes another chat the same person's, and spreads it evenly over the same months."""
    first, last = (datetime.fromisoformat(life.messages[end]["at"]) for end in (0, -1))
    step = (last - first) / len(chat.messages)
    messages = [
        {**message, "speaker": None, "at": (first + number * step).isoformat()}
        for number, message in enumerate(chat.messages)
    ]
    return replace(chat, name=f"other-{chat.name}", messages=messages)


@contextmanager
def home_of(*chats: Conversation) -> Iterator[Engine]:
    with TemporaryDirectory() as folder:
        home = Path(folder)
        with Engine(home, environ=environment(home), clock=lambda: ASKED_AT) as engine:
            for chat in chats:
                chat.record(engine)
            engine.embed(all=True)
            yield engine


def packets(engine: Engine, prompts: Sequence[str], *, with_later_word: bool) -> list[str]:
    weights = later_word.WEIGHTS if with_later_word else replace(later_word.WEIGHTS, most=0)
    with patch.object(later_word, "WEIGHTS", weights):
        return [engine.assemble(prompt, session_id="new").packet for prompt in prompts]


def ask(engine: Engine, folder: Path, *, with_later_word: bool) -> Iterator[Outcome]:
    texts = {message["id"]: message["text"] for message in read_rows(folder / "messages.jsonl")}
    asked = read_rows(folder / "questions.jsonl")
    answers = packets(engine, [row["question"] for row in asked], with_later_word=with_later_word)
    for row, packet in zip(asked, answers, strict=True):
        current, outdated = (any(texts[id] in packet for id in row[ids]) for ids in ("evidence", "outdated"))
        yield Outcome(row["kind"], current, outdated, len(packet))


def scores(outcomes: Sequence[Outcome]) -> list[Cell]:
    changed = [outcome for outcome in outcomes if outcome.kind == "changed"]
    return [
        fmean(outcome.has_current for outcome in changed),
        fmean(outcome.has_outdated and not outcome.has_current for outcome in changed),
        fmean(outcome.has_current for outcome in outcomes if outcome.kind == "unchanged"),
        round(fmean(outcome.chars for outcome in outcomes)),
    ]


def _recall_rows(lives: Sequence[Path], buried_in: Path | None) -> list[list[Cell]]:
    outcomes: dict[str, list[Outcome]] = {"off": [], "on": []}
    for folder in lives:
        life = read_chat(folder)
        with home_of(life, *([spread_over(life, read_chat(buried_in))] if buried_in else [])) as engine:
            for setting, found in outcomes.items():
                found += ask(engine, folder, with_later_word=setting == "on")
    return [[setting, *scores(found)] for setting, found in outcomes.items()]


def _retirements(lives: Sequence[Path]) -> list[Cell]:
    """Distils each life, session by session. Retiring is wrong unless the message is labelled outdated."""
    counts = []
    for folder in lives:
        life, asked = read_chat(folder), read_rows(folder / "questions.jsonl")
        outdated_ids = {id for row in asked for id in row["outdated"]}
        outdated = {
            f"m{number}" for number, each in enumerate(life.messages, 1) if each["id"] in outdated_ids
        }
        with home_of(life) as engine:
            for session in dict.fromkeys(message["session"] for message in life.messages):
                engine.distill(mode="syns", session_id=f"{life.name}-{session}")
            engine.embed(all=True)
            facts = engine.facts(include_history=True).facts
            retired = [fact for fact in facts if fact.status == "superseded"]
            wrong = [fact for fact in retired if fact.source not in outdated]
            decoys = [id for row in asked for id in row["decoy"]]
            counts.append(
                [len(each) for each in (decoys, facts, retired, wrong, engine.conflicts().conflicts)]
            )
    return [sum(column) for column in zip(*counts, strict=True)]


def _knowledge_updates(data: Path) -> Table:
    recalls: dict[str, list[float]] = {"off": [], "on": []}
    for folder in sorted((data / "beam").iterdir()):
        chat = read_chat(folder)
        asked = [question for question in chat.questions if question.kind == "knowledge_update"]
        with home_of(chat) as engine:
            for setting, found in recalls.items():
                answers = packets(engine, [each.text for each in asked], with_later_word=setting == "on")
                found += map(chat.packet_recall, asked, answers)
    rows: list[list[Cell]] = [[setting, len(found), fmean(found)] for setting, found in recalls.items()]
    return Table("BEAM's knowledge updates", ["Later word", "Questions", "Packet recall"], rows)
