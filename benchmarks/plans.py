"""What the agenda makes of model-labelled lives.

In a life's file, `= name` starts a life. Each other line is a day of March 2026 (`+` for the same as the line
before), labels, and a message. A label is a plan's name, then `moved`, `cancelled`, `done` or `again` unless
the message makes it, then its day if it has one. `-` marks a decoy. A bullet is a line of that day's note.
The agenda is read on 22 March. Examples and weights may be changed against `development` only.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.embeddings import cached_vectors, default_model
from benchmarks.homes import environment
from benchmarks.suite import Cell, Options, Table
from engine import Engine
from engine.learn.plans.agenda import AgendaItem

DATA = Path(__file__).parent / "data"
ASKED_AT = datetime(2026, 3, 22, 8, tzinfo=UTC)
PROMPTS, SMALL_NEWS = 25, 25  # messages around each life
COLUMNS = ["Live", "Listed as open", "On the right day", "Wrongly closed", "Dead", "Not listed as open"]


class Label(NamedTuple):
    plan: str
    effect: str | None
    day: date | None


class Line(NamedTuple):
    day: str
    labels: list[Label]
    text: str
    role: str = "user"


class Life(NamedTuple):
    name: str
    lines: list[Line]


def run(options: Options) -> list[Table]:
    default_model()
    rows = []
    with cached_vectors(options.cache):
        for name in ("development",) if options.quick else ("blind", "development"):
            for title, mode in ((name, "auto"), (f"{name}, no model", "off")):
                outcomes = Counter[str]()
                for life in lives(name)[: 1 if options.quick else None]:
                    with recorded(life, mode) as engine:
                        outcomes.update(outcome for outcome, _ in judged(life, agenda_of(engine)))
                rows.append([title, *figures(outcomes)])
    return [Table("The agenda, on model-labelled lives", ["Lives", *COLUMNS, "Open items", "No plan"], rows)]


def lives(name: str) -> list[Life]:
    """Each is buried in prompts and small news in its language. No two sets share any small news."""
    prompts = [json.loads(line) for line in (DATA / "prompts.jsonl").read_text("utf-8").splitlines()]
    prompts = [(each["language"], each["prompt"]) for each in prompts if not each["evidence"]]
    news = _rows("small-news")[name != "development" :: 2]
    found: list[Life] = []
    for first, *rest in _rows(name):
        if first.startswith("= "):
            found.append(Life(first[2:], []))
        else:
            labels, text = rest
            named = [_label(*each.split()) for each in labels.split(",") if each not in ("-", "assistant")]
            found[-1].lines.append(Line(first, named, text, "assistant" if labels == "assistant" else "user"))
    for life in found:
        chance = random.Random(life.name)
        for pool, count in ((prompts, PROMPTS), (news, SMALL_NEWS)):
            chance.shuffle(pool := list(pool))
            pool.sort(key=lambda each: (each[0] != life.name[:2], each[0] != "en"))
            life.lines.extend(Line(str(chance.randint(2, 21)), [], text) for _, text in pool[:count])
    return found


def _rows(name: str) -> list[list[str]]:
    lines = (DATA / "plans" / f"{name}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def _label(plan: str, *rest: str) -> Label:
    day = date.fromisoformat(f"2026-{rest[-1]}") if rest and not rest[-1].isalpha() else None
    return Label(plan, rest[0] if rest and rest[0].isalpha() else None, day)


@contextmanager
def recorded(life: Life, embed_mode: str) -> Iterator[Engine]:
    with TemporaryDirectory() as folder:
        home, notes = Path(folder, "home"), Path(folder, "workspace", "memory")
        home.mkdir()
        notes.mkdir(parents=True)
        (home / "moon.toml").write_text(f'[embed]\nmode = "{embed_mode}"\n')
        environ = environment(home) | {"TZ": "UTC"}
        with Engine(home, workspace=notes.parent, environ=environ, clock=ASKED_AT.timestamp) as engine:
            for number, (day, _, text, role) in enumerate(life.lines):
                if day != "+":
                    session, morning = f"day-{day}", datetime(2026, 3, int(day), 9, tzinfo=UTC)
                if text.startswith("- "):
                    with (notes / f"{morning.date()}.md").open("a", encoding="utf-8") as note:
                        print(text, file=note)
                else:
                    at = int(morning.timestamp() + 60 * number) * 1000
                    engine.record(
                        messages=[{"role": role, "content": text, "timestamp": at}], session_id=session
                    )
            yield engine


def agenda_of(engine: Engine) -> list[AgendaItem]:
    """Days that have passed are listed too, so an event is not dead merely for being over."""
    return engine.agenda(since=date(2026, 1, 1), catch_up_secs=10**5).items


def judged(life: Life, items: list[AgendaItem]) -> Iterator[tuple[str, str]]:
    """Yields each outcome with its text. A moved plan is dead at its old time, and live at its new one."""
    live, dead = {}, []  # the messages that state each, and its day
    for line in life.lines:
        for plan, effect, day in line.labels:
            if effect == "again":
                live[plan][0].append(line.text)
            elif effect:
                dead.append(live.pop(plan))
            if effect in (None, "moved"):
                live[plan] = [line.text], day
    unclaimed = [item for item in items if item.state == "open"]
    yield from (("open", item.text) for item in unclaimed)
    for is_live, (texts, day) in [
        *((True, each) for each in live.values()),
        *((False, each) for each in dead),
    ]:
        its = [item for item in items if any(item.text in text for text in texts)]
        found = sorted((item for item in unclaimed if item in its), key=lambda item: item.when != day)
        unclaimed = [item for item in unclaimed if item not in found[: len(texts)]]
        if not is_live:
            yield "still open" if found else "gone", texts[0]
        elif not found:
            yield "closed" if its else "missed", texts[0]
        else:
            yield "misdated" if day and found[0].when != day else "listed", texts[0]
    yield from (("junk", item.text) for item in unclaimed)


def figures(n: Counter[str]) -> list[Cell]:
    listed, dead = n["listed"] + n["misdated"], n["gone"] + n["still open"]
    live = listed + n["missed"] + n["closed"]
    of_live = [live, listed / live, n["listed"] / max(listed, 1), n["closed"] / live]
    return [*of_live, dead, n["gone"] / dead, n["open"], n["junk"] / max(n["open"], 1)]
