"""What the agenda makes of model-labelled lives.

In a life's file, `= name` starts a life. Each other line is a day of March 2026 (`+` goes on with the chat
before), labels, and a message. A label is a plan's name, then `moved`, `cancelled`, `done` or `again` unless
the message makes it, then its day if it has one. `-` marks a decoy. A bullet is a line of that day's note.
The agenda is read on 22 March. Examples and weights may be changed against `development` only.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.embeddings import cached_vectors, default_model
from benchmarks.homes import environment
from benchmarks.suite import Cell, Options, Table
from engine import Engine

DATA = Path(__file__).parent / "data"
ASKED_AT = datetime(2026, 3, 22, 8, tzinfo=UTC)
OTHER_CHAT = 40  # messages around each life


@dataclass
class Life:
    name: str
    lines: list[list[str]] = field(default_factory=list)


def run(options: Options) -> list[Table]:
    default_model()
    rows = []
    with cached_vectors(options.cache):
        for name in ("development",) if options.quick else ("blind", "development"):
            for label, mode in ((name, "auto"), (f"{name}, no model", "off")):
                counts = [score(life, mode) for life in lives(name)[: 1 if options.quick else None]]
                rows.append(_row(label, sum(counts, Counter())))
    columns = [
        "Lives",
        "Live",
        "Listed as open",
        "On the right day",
        "Wrongly closed",
        "Dead",
        "Not listed as open",
    ]
    return [Table("The agenda, on model-labelled lives", [*columns, "Open items", "No plan at all"], rows)]


def lives(name: str) -> list[Life]:
    found: list[Life] = []
    for line in (DATA / "plans" / f"{name}.tsv").read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            found.append(Life(line[2:]))
        elif line and not line.startswith("#"):
            found[-1].lines.append(line.split("\t"))
    return found


def score(life: Life, embed_mode: str, mistakes: list[str] | None = None) -> Counter[str]:
    """A moved plan counts twice: its old time is dead, and its new one is live."""
    with _recorded(life, embed_mode) as engine:
        items = engine.agenda(since=date(2026, 1, 1), catch_up_secs=10**5).items
    live, dead = {}, []  # the messages that state each, and its day
    for _, labels, text in life.lines:
        for name, *rest in (label.split() for label in labels.split(",") if label not in ("-", "assistant")):
            effect = rest.pop(0) if rest and rest[0].isalpha() else None
            if effect == "again":
                live[name][0].append(text)
            elif effect:
                dead.append(live.pop(name))
            if effect in (None, "moved"):
                live[name] = [text], date.fromisoformat(f"2026-{rest[0]}") if rest else None
    counts, unclaimed = Counter[str](), [item for item in items if item.state == "open"]
    counts["open"] = len(unclaimed)

    def note(outcome: str, text: str) -> None:
        counts[outcome] += 1
        if mistakes is not None:
            mistakes.append(f"{outcome}: {text}")

    for is_live, (texts, day) in [*((True, e) for e in live.values()), *((False, e) for e in dead)]:
        text, its = texts[0], [item for item in items if any(item.text in each for each in texts)]
        found = sorted((item for item in unclaimed if item in its), key=lambda item: item.when != day)
        claimed = found[:1] if len(texts) == 1 else found
        unclaimed = [item for item in unclaimed if item not in claimed]
        counts["live" if is_live else "dead"] += 1
        if is_live and not found:
            note("closed" if its else "missed", text)
        elif is_live and day and not any(item.when == day for item in claimed):
            note("misdated", f"{text} {found[0].when}")
        elif found and not is_live:
            note("still open", text)
    for item in unclaimed:
        note("junk", item.text)
    return counts


@contextmanager
def _recorded(life: Life, embed_mode: str) -> Iterator[Engine]:
    """Prompts that need no memory, in its language, go in between."""
    prompts = map(json.loads, (DATA / "prompts.jsonl").read_text(encoding="utf-8").splitlines())
    other = [
        each["prompt"]
        for each in prompts
        if not each["evidence"] and each["language"] in (life.name[:2], "en")
    ]
    chance = random.Random(life.name)
    lines = [
        *life.lines,
        *([str(chance.randint(2, 21)), "-", text] for text in chance.sample(other, OTHER_CHAT)),
    ]
    with TemporaryDirectory() as folder:
        home, notes = Path(folder, "home"), Path(folder, "workspace", "memory")
        notes.mkdir(parents=True)
        environ = environment(home) | {"TZ": "UTC", "MOON_EMBED_MODE": embed_mode}
        with Engine(home, workspace=notes.parent, environ=environ, clock=ASKED_AT.timestamp) as engine:
            for number, (day, labels, text) in enumerate(lines):
                if day != "+":
                    session, morning = f"s{number}", datetime(2026, 3, int(day), 9, tzinfo=UTC)
                if text.startswith("- "):
                    with (notes / f"{morning.date()}.md").open("a", encoding="utf-8") as note:
                        print(text, file=note)
                    continue
                role = "assistant" if labels == "assistant" else "user"
                at = int(morning.timestamp() + 60 * number) * 1000
                engine.record(messages=[{"role": role, "content": text, "timestamp": at}], session_id=session)
            yield engine


def _row(name: str, n: Counter[str]) -> list[Cell]:
    listed = n["live"] - n["missed"] - n["closed"]
    live = [n["live"], listed / n["live"], 1 - n["misdated"] / max(listed, 1), n["closed"] / n["live"]]
    return [name, *live, n["dead"], 1 - n["still open"] / n["dead"], n["open"], n["junk"] / max(n["open"], 1)]
