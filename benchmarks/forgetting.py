"""What `forget` takes beyond its target, and what it leaves of a secret without saying so.

Collateral: each BEAM chat is replayed with a packet before every turn, and then each of its user messages
is planned in turn. Reach: secrets are planted in one of those chats in the forms that people use, and each is
forgotten for real, with every ref that the preview listed for it. Both run on keywords alone.
"""

import random
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice, pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.conversations import Conversation, as_the_host_sends, load
from benchmarks.homes import environment
from benchmarks.suite import Options, Table
from engine import Engine
from engine.common.refs import mentioned_in
from engine.forget.find.corpus import Corpus
from engine.forget.find.plan import make_plan
from engine.forget.find.target import ForgetRequest
from engine.store.models import ServedPacket

LABELS = [
    "passport number",
    "locker code",
    "IBAN",
    "case reference",
    "alarm word",
    "护照号码",
    "Steuernummer",
]


def run(options: Options) -> list[Table]:
    is_beam = options.data and not options.quick
    chats = [chat for chat in load(options) if chat.corpus == "BEAM"] if is_beam else [made_up_chat()]
    found = [damage for chat in chats for damage in damages(chat)]
    return [collateral(chats[0].corpus, found), reach(chats[0], options.quick)]


def made_up_chat() -> Conversation:
    """Turns that share most of their words, for when there is no outside data."""
    start, messages = datetime(2024, 3, 1, tzinfo=UTC), []
    for number in range(24):
        service, role = (
            f"http://localhost:50{number // 6}0/api/v{number // 2}",
            ("user", "assistant")[number % 2],
        )
        text = (
            f"My Flask app at {service} fails." if role == "user" else f"Restart Flask, then try {service}."
        )
        at = (start + timedelta(hours=number)).isoformat()
        messages.append(
            {
                "id": str(number),
                "session": f"s{number // 8}",
                "role": role,
                "speaker": None,
                "at": at,
                "text": text,
            }
        )
    return Conversation("made up", "made-up", messages, [])


@dataclass
class Replay:
    engine: Engine
    now: list[float]

    def turn(self, session: str, *texts: str) -> str:
        """Records a turn after its packet, and gives the prompt's ref."""
        self.now[0] += 60
        self.engine.assemble(texts[0], session_id=session)
        messages = [
            {"role": role, "content": text, "timestamp": self.now[0] * 1000 + position}
            for position, (role, text) in enumerate(zip(("user", "assistant"), texts, strict=False))
        ]
        self.engine.record(messages=messages, session_id=session)
        return f"m{self.engine.sql('SELECT max(id) FROM messages').rows[0][0] - len(texts) + 1}"

    def write(self, text: str) -> None:
        file = self.engine.workspace / "memory" / f"note-{self.now[0]:.0f}.md"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"# Notes\n\n{text}\n", encoding="utf-8")
        self.now[0] += 60


@contextmanager
def replayed(chat: Conversation) -> Iterator[Replay]:
    now = [0.0]
    with (
        TemporaryDirectory() as home,
        Engine(home, environ=environment(Path(home)), clock=lambda: now[0]) as engine,
    ):
        for row in chat.messages:
            message, session = as_the_host_sends(row), row["session"]
            now[0] = message["timestamp"] / 1000
            if row["role"] == "user":
                engine.assemble(row["text"], session_id=session)
            engine.record(messages=[message], session_id=session)
        engine.store.flush()
        yield Replay(engine, now)


class Damage(NamedTuple):
    """What forgetting one message would do."""

    touched: int
    listed: int
    earlier: bool
    unlinked: bool
    copy: bool
    carried: bool
    whole: bool


def damages(chat: Conversation) -> Iterator[Damage]:
    prompts = [number for number, row in enumerate(chat.messages, 1) if row["role"] == "user"]
    with replayed(chat) as replay, replay.engine.store.reading():
        corpus = Corpus.read(
            replay.engine.context.notes, replay.engine.context.viewer
        )  # once, since a plan changes nothing
        carried = {ref for packet in ServedPacket.select() for ref in mentioned_in(packet.refs)}
        for prompt, next_prompt in pairwise([*prompts, len(chat.messages) + 1]):
            plan = make_plan(corpus, ForgetRequest(f"m{prompt}"), near=lambda _text: [])
            touched = {item.id: erasure for item, erasure in plan.erased.items()}
            text = chat.messages[prompt - 1]["text"]
            copies = {id for id in touched if id > prompt and chat.messages[id - 1]["text"] == text}
            beyond = {id for id in touched if id >= next_prompt} - copies - {id + 1 for id in copies}
            was_carried = any(f"m{id}" in carried for id in range(prompt, next_prompt))
            yield Damage(
                touched=len(touched),
                listed=len(plan.related),
                earlier=min(touched) < prompt,
                unlinked=bool(beyond) and not was_carried,
                copy=bool(copies),
                carried=bool(beyond) and was_carried,
                whole=any(touched[id].spans is None for id in beyond),
            )


def collateral(title: str, found: list[Damage]) -> Table:
    each = Damage(*zip(*found, strict=True))
    rows = [
        ["user messages forgotten, one at a time", len(found)],
        ["that touch an earlier message", sum(each.earlier)],
        ["that touch a later turn with no packet to link it", sum(each.unlinked)],
        ["that take a later message which is an exact copy", sum(each.copy)],
        ["that cut a later reply after a packet carried their turn", sum(each.carried)],
        ["that take all of such a reply", sum(each.whole)],
        ["messages touched, median", int(median(each.touched))],
        ["messages touched, worst", max(each.touched)],
        ["items listed, median", int(median(each.listed))],
    ]
    return Table(f"Forgetting: collateral ({title})", ["", "count"], rows)


Plant = Callable[[Replay, str, str], dict[str, str]]  # plants a label and its value, and says what to forget


def in_note(form: str) -> Plant:
    def plant(replay: Replay, label: str, value: str) -> dict[str, str]:
        replay.write(form.format(label=label, key=label.replace(" ", "-"), value=value))
        return {"query": label}

    return plant


def in_chat(*turns: tuple[str, ...], by_ref: bool = False, apart: bool = False) -> Plant:
    def plant(replay: Replay, label: str, value: str) -> dict[str, str]:
        session = f"planted-{replay.now[0]:.0f}"
        refs = [
            replay.turn(
                f"{session}-{number * apart}", *(text.format(label=label, value=value) for text in turn)
            )
            for number, turn in enumerate(turns)
        ]
        return {"ref": refs[0]} if by_ref else {"query": label}

    return plant


def as_fact(replay: Replay, label: str, value: str) -> dict[str, str]:
    began = f"{replay.now[0]:.0f}"
    replay.turn(f"told-{began}", f"By the way, my {label} is {value}.", "I will keep that.")
    ref = replay.engine.remember(f"Sam's {label}: {value}").ref
    replay.engine.promote(ref, to="USER.md")
    replay.turn(f"asked-{began}", f"What is my {label}?", f"It is {value}.")
    replay.engine.distill(mode="daily", session_id=f"asked-{began}")
    return {"ref": ref}


TOLD = ("My {label} is {value}.", "Noted.")
FORMS: dict[str, Plant] = {
    "in the label's sentence": in_note("Rain today. My {label} is {value}. Lunch at noon."),
    "in the next sentence": in_note("I found my {label}. It is {value}."),
    "in the next paragraph": in_note("The {label}:\n\n{value}"),
    "under a heading": in_note("## {label}\n\n- issued in May\n- {value}"),
    "in a table's column": in_note("| Who | {label} |\n|---|---|\n| Ada | none |\n| Sam | {value} |"),
    "in a key's fact": in_note("- [P0] Use {value} <!-- moon key={key} -->"),
    "in the assistant's answer": in_chat(("What is my {label}?", "It is {value}.")),
    "in the owner's answer": in_chat(("Fill in the form.", "What is your {label}?"), ("{value}", "Thanks.")),
    "used later without its label": in_chat(TOLD, ("Put {value} on the form.", "Done."), apart=True),
    "repeated in the same chat": in_chat(
        TOLD, ("Draft the letter.", "Dear Sir, I quote {value}."), by_ref=True
    ),
    "recalled in another chat": in_chat(
        TOLD, ("What is my {label}?", "That is {value}."), by_ref=True, apart=True
    ),
    "saved, promoted and recalled": as_fact,
}


def secrets(seed: int) -> Iterator[str]:
    """A code, a number in groups, and two made-up words, by turns."""
    chance = random.Random(seed)
    for number in count():
        word = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))
        digits = f"{chance.randrange(10**8, 10**9)}7"
        yield (f"QZ{digits}", f"{digits[:5]} {digits[5:]}", f"{word} {word[::-1]}")[number % 3]


def reach(chat: Conversation, quick: bool) -> Table:
    outcomes: dict[str, Counter[str]] = {form: Counter() for form in FORMS}
    values, labels = secrets(seed=1), cycle(LABELS)
    with replayed(chat) as replay:
        for form, plant in FORMS.items():
            for value in islice(values, 1 if quick else 6):
                outcomes[form][_outcome(replay.engine, plant(replay, next(labels), value), value)] += 1
    outcomes["all"] = sum(outcomes.values(), Counter())
    rows = [
        [
            form,
            each.total(),
            each["erased"],
            each["listed"],
            each["missed"],
            1 - each["missed"] / each.total(),
        ]
        for form, each in outcomes.items()
    ]
    return Table(
        "Forgetting: planted secrets",
        ["the secret is", "planted", "erased", "listed", "missed", "reached"],
        rows,
    )


def _outcome(engine: Engine, named: dict[str, str], value: str) -> str:
    """Forgets it, with the listed items that show the value, and then reads every byte."""
    also = [each.ref for each in engine.forget(**named).related if value in each.text]
    engine.forget(**named, also=also, yes=True)
    # In another process, since opening the live database here would drop its locks.
    is_left = subprocess.run(["grep", "-rqF", value, engine.settings.home], check=False).returncode == 0
    return "missed" if is_left else "listed" if also else "erased"
