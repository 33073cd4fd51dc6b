"""The time and memory that `engine import BUNDLE` needs, as the bundle grows tenfold."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.homes import environment
from benchmarks.importing import imported
from benchmarks.suite import Options, Table
from engine import Engine

CHAT_MESSAGES = 100
WORDS = [
    f"{a}{b}{c}{d}" for a in "bdgklmnprst" for b in "aeiou" for c in "dklmnrst" for d in ("a", "on", "er")
]


def run(options: Options) -> list[Table]:
    rows = [measure(messages) for messages in ((100,) if options.quick else (10_000, 100_000))]
    columns = ["messages merged", "peak memory, MB", "CPU seconds", "the second time"]
    return [Table("Merging another home's bundle", columns, rows)]


def bundle_of(folder: Path, messages: int) -> Path:
    chance = random.Random(0)
    with Engine(folder / "theirs", environ=environment(folder / "theirs")) as engine:
        for first in range(0, messages, CHAT_MESSAGES):
            said = [
                {
                    "role": "assistant" if number % 2 else "user",
                    "content": " ".join(chance.choices(WORDS, k=25)),
                    "timestamp": 1_700_000_000_000 + number * 60_000,
                }
                for number in range(first, first + CHAT_MESSAGES)
            ]
            engine.record(messages=said, session_id=f"chat-{first}")
        return engine.backup(folder / "theirs.zip", all=True).path


def measure(messages: int) -> list[int | float]:
    with TemporaryDirectory() as folder:
        bundle, home = bundle_of(Path(folder), messages), Path(folder, "ours")
        (recorded, peak, seconds), (again, _, seconds_again) = imported(bundle, home), imported(bundle, home)
        assert (recorded, again) == (messages, 0)
        return [recorded, peak, seconds, seconds_again]
