"""Whether packets come only when needed, on model-labelled prompts about a small invented history.

data/prompts.jsonl marks each prompt's evidence in data/history.jsonl; with none, it needs no memory.
The ranking was tuned while looking at the dev half only.
"""

import json
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from benchmarks.conversations import Conversation
from benchmarks.homes import environment, temporary_home
from benchmarks.suite import Cell, Options, Table
from engine import Engine

DATA = Path(__file__).parent / "data"
ASKED_AT = datetime(2026, 3, 20, tzinfo=UTC).timestamp()
LANGUAGES = {"en": "English", "zh": "Chinese", "ru": "Russian"}


@dataclass(frozen=True)
class Answer:
    prompt: str
    language: str
    kind: str
    split: str
    evidence: list[str]  # the texts that the packet should hold
    packet: str

    @property
    def recall(self) -> float:
        return sum(text in self.packet for text in self.evidence) / len(self.evidence)


Group = Callable[[Answer], bool]
Stores = dict[str, list[Answer]]


def run(options: Options) -> list[Table]:
    filler = 1_000 if options.quick else 100_000
    stores = {
        "alone": ask_all(0, options.cache),
        "alone, English model": ask_all(0, options.cache, model="english"),
        "alone, no model": ask_all(0, options.cache, model=None),
        f"with {filler:,} others": ask_all(filler, options.cache),
        f"with {filler:,} others, no model": ask_all(filler, options.cache, model=None),
    }
    return [_silence(stores), _recall(stores), _sizes(stores)]


def ask_all(filler: int, cache: Path, *, model: str | None = "multilingual") -> list[Answer]:
    history = _rows("history.jsonl")
    texts = {row["id"]: row["text"] for row in history}
    with temporary_home(filler, cache) as home:
        setting = f'model = "{model}"' if model else 'mode = "off"'
        (home / "moon.toml").write_text(f"[embed]\n{setting}\n", encoding="utf-8")
        with Engine(home, environ=environment(home), clock=lambda: ASKED_AT) as engine:
            _load(engine, history)
            return [
                Answer(
                    **{**row, "evidence": [texts[cited] for cited in row["evidence"]]},
                    packet=engine.assemble(row["prompt"], session_id="new", dry_run=True).packet,
                )
                for row in _rows("prompts.jsonl")
            ]


def _rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def _load(engine: Engine, history: list[dict]) -> None:
    notes = [row for row in history if "file" in row]
    for (name, heading), rows in groupby(notes, lambda row: (row["file"], row["heading"])):
        path = engine.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.writelines([f"## {heading}\n", *(f"- {row['text']}\n" for row in rows), "\n"])
    engine.import_md()
    messages = [{**row, "speaker": None} for row in history if "session" in row]
    Conversation("history", "history", messages, []).record(engine)
    engine.embed(all=True)


def _silence(stores: Stores) -> Table:
    groups = _by_split_and_language(("en", "zh"))
    rows = _compare(
        stores, groups, lambda answers: statistics.fmean(not a.packet for a in answers), needy=False
    )
    return Table("Prompts that need no memory: share with no packet", ["Prompts", "Count", *stores], rows)


def _recall(stores: Stores) -> Table:
    groups = _by_split_and_language(tuple(LANGUAGES))
    groups |= {f"answered by a {kind}": _having("kind", kind) for kind in ("note", "chat")}
    rows = _compare(stores, groups, lambda answers: statistics.fmean(a.recall for a in answers), needy=True)
    return Table("Prompts that need memory: packet recall", ["Prompts", "Count", *stores], rows)


def _sizes(stores: Stores) -> Table:
    def mean_size(answers: list[Answer]) -> int:
        return round(statistics.fmean(len(answer.packet) for answer in answers))

    rows = [
        *_compare(stores, {"need no memory": lambda _: True}, mean_size, needy=False),
        *_compare(stores, {"need memory": lambda _: True}, mean_size, needy=True),
    ]
    return Table("Mean packet size, characters", ["Prompts", "Count", *stores], rows)


def _by_split_and_language(languages: Sequence[str]) -> dict[str, Group]:
    splits = {f"{split} half": _having("split", split) for split in ("dev", "test")}
    return splits | {LANGUAGES[code]: _having("language", code) for code in languages}


def _having(name: str, value: str) -> Group:
    return lambda answer: getattr(answer, name) == value


def _compare(
    stores: Stores, groups: dict[str, Group], measure: Callable[[list[Answer]], float], *, needy: bool
) -> list[list[Cell]]:
    """A row for each group of prompts and a column for each store."""
    rows = []
    for name, belongs in groups.items():
        chosen = [
            [a for a in answers if belongs(a) and bool(a.evidence) == needy] for answers in stores.values()
        ]
        rows.append([name, len(chosen[0]), *map(measure, chosen)])
    return rows
