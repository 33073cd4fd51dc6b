"""The model-written memories in benchmarks/data."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from benchmarks.conversations import Conversation, read_rows
from benchmarks.memories import ABSENT, CHANGES, DATA, LIVES, PLAIN, QUIET, SMALL, Memory, Prompt, Said

_AFTER_THE_LIVES = datetime.fromisoformat("2026-12-01T12:00:00Z").timestamp()
_AFTER_THE_HISTORY = datetime.fromisoformat("2026-03-20T00:00:00Z").timestamp()


def history() -> Memory:
    """A small invented history of notes and chats."""
    return _invented("history", read_rows(DATA / "history.jsonl"), read_rows(DATA / "prompts.jsonl"))


def _invented(name: str, rows: Sequence[dict], asked: Sequence[dict]) -> Memory:
    """A prompt that cites only rows which are not among these is absent."""
    texts, notes = {row["id"]: row["text"] for row in rows}, {}
    for (file, heading), group in groupby((r for r in rows if "file" in r), itemgetter("file", "heading")):
        items = "".join(f"- {row['text']}\n" for row in group)
        notes[file] = f"{notes.get(file, '')}## {heading}\n{items}\n"
    prompts = []
    for row in asked:
        evidence = [Said(texts[cited]) for cited in row["evidence"] if cited in texts]
        prompts.append(
            Prompt(
                row["prompt"], SMALL if evidence else ABSENT if row["evidence"] else QUIET, SMALL, evidence
            )
        )
    chat = Conversation(SMALL, "history", [{**row, "speaker": None} for row in rows if "session" in row], [])
    return Memory(name, prompts, [chat], notes, asked_at=_AFTER_THE_HISTORY)


def _read_small(lines: str) -> tuple[list[dict], list[dict]]:
    """A row is an id, a heading or a day, and a text. A prompt follows its evidence, `absent` or `quiet`."""
    rows, asked = [], []
    for first, *place, text in (line.split("\t") for line in lines.splitlines()):
        if not place:
            asked.append({"prompt": text, "evidence": [] if first == "quiet" else first.split()})
        elif first.startswith("n"):
            rows.append({"id": first, "text": text, "file": "MEMORY.md", "heading": place[0]})
        else:
            role, at = "user" if first.startswith("u") else "assistant", f"2026-{place[0]}T10:{len(rows):02}Z"
            rows.append({"id": first, "text": text, "session": place[0], "role": role, "at": at})
    return rows, asked


def small_memories() -> Iterator[Memory]:
    """Each whole, and in its first days, when it has a few notes and chats and any word is rare."""
    sources = {file.stem: _read_small(file.read_text("utf-8")) for file in sorted(DATA.glob("small/*.tsv"))}
    sources["history"] = read_rows(DATA / "history.jsonl"), read_rows(DATA / "prompts.jsonl")
    dice = random.Random(0)
    for name, (rows, asked) in sources.items():
        yield _invented(name, rows, asked)
        pieces = [list(group) for _, group in groupby(rows, lambda row: row.get("session", row["id"]))]
        for number, size in enumerate([1, 1, 2, 2, 3, 4, 6, 8]):
            chosen = sorted(dice.sample(range(len(pieces)), size))
            part = _invented(f"{name}@{number}", [row for i in chosen for row in pieces[i]], asked)
            answered = [prompt for prompt in part.prompts if prompt.evidence]
            others = dice.sample([prompt for prompt in part.prompts if not prompt.evidence], 8)
            yield replace(part, prompts=[*answered, *others])
            if number > 1:
                yield _in_one_chat(replace(part, prompts=answered))


def plain_cases() -> Iterator[Memory]:
    """Memories of a few lines, with prompts that anyone would get right. A new user tries these first."""
    for number, lines in enumerate((DATA / "plain.tsv").read_text("utf-8").split("\n\n")):
        memory = _invented(f"plain-{number}", *_read_small(lines))
        memory = replace(memory, prompts=[replace(each, corpus=PLAIN) for each in memory.prompts])
        yield memory
        if len({message["session"] for message in memory.chats[0].messages}) in (2, 3):
            yield _in_one_chat(memory)


def _in_one_chat(memory: Memory) -> Memory:
    """People change the subject from one message to the next."""
    [chat], start = memory.chats, datetime.fromisoformat("2026-03-01T10:00Z")
    messages = [
        {**message, "session": "all", "at": (start + timedelta(minutes=place)).isoformat()}
        for place, message in enumerate(chat.messages)
    ]
    subjects = {message["text"]: message["session"] for message in chat.messages}
    return replace(
        memory,
        name=f"{memory.name}{'-' if '@' in memory.name else '@'}mixed",
        chats=[replace(chat, messages=messages)],
        subjects=subjects,
    )


def unanswerable(name: str) -> list[Prompt]:
    return [
        Prompt(row["prompt"], corpus, "Conversations")
        for corpus, file in ((ABSENT, "absent.jsonl"), (QUIET, "quiet.jsonl"))
        for row in read_rows(DATA / "asked" / "conversations" / file)
        if row["store"].replace("/", "-") == name
    ]


def life_of(folder: Path) -> Memory:
    """Facts that change in passing, and decoys that only seem to change one."""
    name, messages = f"changes-{folder.name}", read_rows(folder / "messages.jsonl")
    said = {message["id"]: Said(message["text"]) for message in messages}
    prompts = [
        Prompt(
            row["question"],
            CHANGES,
            row["kind"],
            *([said[i] for i in row[ids]] for ids in ("evidence", "outdated")),
        )
        for row in read_rows(folder / "questions.jsonl")
    ]
    return Memory(name, prompts, [Conversation(CHANGES, name, messages, [])], asked_at=_AFTER_THE_LIVES)


def life_in_part(folder: Path) -> Iterator[Memory]:
    """A life on its own; its first messages; and no more than what a few of its questions ask for."""
    life = life_of(folder)
    [chat] = life.chats
    prompts = [*(replace(prompt, corpus=LIVES) for prompt in life.prompts), *unanswerable(life.name)]
    yield replace(life, name=f"{life.name}@alone", prompts=prompts)
    first = chat.messages[:8]
    said = {Said(message["text"]) for message in first}
    prompts = [
        Prompt(prompt.text, LIVES, "first days", told)
        for prompt in life.prompts
        if (told := [each for each in (*prompt.evidence, *prompt.unwanted) if each in said])
    ]
    yield replace(life, name=f"{life.name}@first", prompts=prompts, chats=[replace(chat, messages=first)])
    dice = random.Random(life.name)
    for number, count in enumerate([1, 2, 6, 1, 1, 2, 3, 4, 6, 10]):
        prompts = [replace(each, corpus=LIVES, kind=SMALL) for each in dice.sample(life.prompts, count)]
        told = {each for prompt in prompts for each in (*prompt.evidence, *prompt.unwanted)}
        few = replace(chat, messages=[each for each in chat.messages if Said(each["text"]) in told])
        yield replace(life, name=f"{life.name}@few{number}", prompts=prompts, chats=[few])
