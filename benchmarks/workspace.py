"""Importing a workspace: a full import, a sync with nothing changed, and single edits.

The files are generated: Zipf-distributed made-up words in the shapes of real notes, most of them in
subfolders. The first size is that of the largest public workspace we know of.
"""

import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from benchmarks.suite import Cell, Options, Table
from engine import Engine

FILE_BYTES = 5_150
VOCABULARY = 30_000
FACTS = 300
REPEATS = 9
SETTLING_SECS = 2.1  # a sync reads any file younger than two seconds, whatever its stamp says


class Writer:
    def __init__(self) -> None:
        self.random = random.Random(1)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self.words = ["".join(self.random.choices(syllables, k=3)) for _ in range(VOCABULARY)]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def phrase(self, length: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=length))

    def section(self) -> str:
        bullets = "".join(f"- {self.phrase(9)}\n" for _ in range(self.random.randint(2, 7)))
        forms = [
            bullets,
            f"**{self.phrase(2)}:**\n{bullets}  - {self.phrase(6)}\n",
            f"{self.phrase(40)}.\n",
            "| name | note |\n|---|---|\n"
            + "".join(f"| {self.phrase(1)} | {self.phrase(6)} |\n" for _ in range(5)),
            f"```sh\n# {self.phrase(4)}\n{self.phrase(12)}\n```\n",
        ]
        return f"## {self.phrase(3)}\n\n{self.random.choices(forms, weights=[5, 2, 2, 1, 1])[0]}\n"

    def fill(self, root: Path, files: int) -> None:
        (root / "MEMORY.md").write_text("".join(f"- {self.phrase(12)}\n" for _ in range(FACTS)))
        for number in range(files - 1):
            text = f"# {self.phrase(3)}\n\n"
            while len(text) < FILE_BYTES:
                text += self.section()
            folder = root / "memory" / (self.words[number % 40] if number % 4 else "")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{date(2025, 1, 1) + timedelta(number % 400)}-note-{number}.md").write_text(text)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_ms(action: Callable[[], object]) -> float:
    return 1000 * statistics.median(seconds(action) for _ in range(REPEATS))


def measure(files: int, folder: Path) -> list[Cell]:
    root, writer = folder / "workspace", Writer()
    root.mkdir()
    writer.fill(root, files)
    megabytes = sum(file.stat().st_size for file in root.rglob("*.md")) / 1e6
    time.sleep(SETTLING_SECS)

    def edit_by_hand() -> None:
        with (root / "MEMORY.md").open("a") as memory:
            memory.write(f"- {writer.phrase(12)}\n")
        engine.import_md()

    with Engine(folder / "home", workspace=root, environ={}) as engine:
        full = seconds(engine.import_md)
        if not engine.recall(writer.words[500]).hits:
            raise RuntimeError("the import left nothing to find")
        idle = median_ms(engine.import_md)
        edited = median_ms(edit_by_hand)
        remembered = median_ms(lambda: engine.remember(writer.phrase(12)))
    return [files, megabytes, full, full / megabytes, idle, f"{idle / 1000 / full:.2%}", edited, remembered]


def run(options: Options) -> list[Table]:
    rows = []
    for files in (30,) if options.quick else (1_500, 15_000):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(files, Path(folder)))
    columns = ["files", "MB", "full import, s", "s per MB", "nothing changed, ms", "of a full import"]
    return [Table("Importing a workspace", [*columns, "one hand edit, ms", "remember, ms"], rows)]
