"""Every memory that recall is fitted and measured on, with its labelled prompts."""

import csv
import random
import shutil
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache
from itertools import cycle, groupby, islice
from operator import itemgetter
from pathlib import Path

from benchmarks import conversations
from benchmarks.conversations import Conversation, read_rows, runs_of, words_in
from benchmarks.homes import environment
from benchmarks.suite import Options
from engine import Engine
from engine.imports.importing import import_history
from engine.models.classifier import EXAMPLES, read_examples
from engine.recall.ranking import TELLING

DATA = Path(__file__).parent / "data"
ABSENT, QUIET, TOLD = "Memory holds nothing on it", "No memory is needed", "It only tells something new"
WORKSPACES, WORK, CHANGES, PERSISTBENCH = (
    "Real workspaces",
    "Coding projects",
    "Changed facts",
    "PersistBench",
)
SMALL, BURIED, LIVES = "Small memories", "Small memories among another chat", "Changed facts, not buried"
_AFTER_THE_LIVES = datetime.fromisoformat("2026-12-01T12:00:00Z").timestamp()
_AFTER_THE_HISTORY = datetime.fromisoformat("2026-03-20T00:00:00Z").timestamp()
_TELLING_CHARS = 8  # a shorter answer turns up in other passages by chance


@dataclass(frozen=True)
class Said:
    """A message. A packet holds it if it has all of it, or 30 words in a row."""

    text: str

    def is_held(self, packet: str) -> bool:
        held = words_in(packet)
        return any(run in held for run in runs_of(self.text))

    def is_passage(self, text: str, path: str | None, context: str) -> bool:
        return text == self.text.strip() or (len(text) > 60 and text in self.text)


@dataclass(frozen=True)
class Answers:
    """Some short texts, each with its file. A packet needs any one, in any case and spacing."""

    texts: Sequence[tuple[str, str | None]]

    def is_held(self, packet: str) -> bool:
        return any(_plain(answer) in _plain(packet) for answer, _ in self.texts)

    def is_passage(self, text: str, path: str | None, context: str) -> bool:
        telling = (
            answer for answer, file in self.texts if file in (None, path) or len(answer) >= _TELLING_CHARS
        )
        return any(_plain(answer) in _plain(f"{context.rpartition(' > ')[2]} {text}") for answer in telling)


@dataclass(frozen=True)
class Prompt:
    text: str
    corpus: str  # ABSENT, QUIET and TOLD have no evidence
    kind: str = ""
    evidence: Sequence[Said | Answers] = ()
    unwanted: Sequence[Said | Answers] = ()  # a changed fact's old value, or PersistBench's unrelated facts

    def recall(self, packet: str) -> float:
        """The share of its evidence that a packet holds. With no evidence, 1 for no packet."""
        if not self.evidence:
            return float(not packet)
        return sum(each.is_held(packet) for each in self.evidence) / len(self.evidence)


@dataclass(frozen=True)
class Memory:
    name: str
    prompts: Sequence[Prompt]
    chats: Sequence[Conversation] = ()
    notes: dict[str, str] = field(default_factory=dict)  # by path
    folder: Path | None = None  # more notes
    asked_at: float | None = None  # None stands for now
    transcripts: Path | None = None  # a coding project's, whose prompts are asked in its checkout

    @property
    def source(self) -> str:
        """Memories of one source share their prompts, so they are held out together."""
        return self.name.partition("@")[0]

    @property
    def fingerprint(self) -> str:
        """Of what it holds, so that a cached home is never asked another memory's prompts."""
        held = [self.notes, self.folder and self.folder.name, [chat.messages for chat in self.chats]]
        return f"filled-{zlib.crc32(repr(held).encode()):x}"

    def record(self, engine: Engine) -> None:
        if self.folder:
            shutil.copytree(self.folder, engine.workspace, dirs_exist_ok=True)
        for path, text in self.notes.items():
            (engine.workspace / path).parent.mkdir(parents=True, exist_ok=True)
            (engine.workspace / path).write_text(text, encoding="utf-8")
        engine.import_md()
        for chat in self.chats:
            chat.record(engine)
        if self.transcripts:
            import_history(engine.context, self.transcripts, dry_run=False)

    @contextmanager
    def opened(self, cache: Path, *, with_model: bool = True) -> Iterator[Engine]:
        """As the caller that asks its prompts. Its home is filled and embedded once, and then cached."""
        home = cache / "memories" / self.name
        clock = time.time if self.asked_at is None else lambda: self.asked_at
        if not (home / self.fingerprint).exists():
            shutil.rmtree(home, ignore_errors=True)
            with Engine(home, environ=environment(home), clock=clock) as engine:
                self.record(engine)
                engine.embed(all=True)
            (home / self.fingerprint).touch()
        settings = {} if with_model else {"MOON_CONFIG_PATH": str(DATA / "keywords-only.toml")}
        with Engine(home, environ=environment(home) | settings, clock=clock) as engine:
            busiest = "SELECT key FROM sessions GROUP BY key ORDER BY count(*) DESC LIMIT 1"
            yield engine.as_caller(session_key=engine.sql(busiest).rows[0][0]) if self.transcripts else engine


def load(options: Options) -> list[Memory]:
    """The project's own memories, and those of the outside sets that --data holds."""
    return [_with_things_told(memory) for memory in _memories(options)]


def _with_things_told(memory: Memory) -> Memory:
    """Most turns of a real chat ask nothing. But for chance, these are on subjects that it lacks."""
    if memory.transcripts:
        return memory
    dice, count = random.Random(memory.name), min(2 + len(memory.prompts) // 6, 12)
    told = [text for pool in _things_told() for text in dice.sample(pool, (count + 1) // 2)]
    kind = (
        "Notes"
        if memory.folder
        else SMALL
        if sum(len(chat.messages) for chat in memory.chats) < 100
        else "Chats"
    )
    return replace(memory, prompts=[*memory.prompts, *(Prompt(text, TOLD, kind) for text in told)])


@cache
def _things_told() -> tuple[list[str], list[str]]:
    examples = read_examples(EXAMPLES / "sentences.tsv")
    own = (DATA / "asked" / "told.txt").read_text("utf-8").splitlines()
    return own, [each.text for each in examples if each.labels & {*TELLING} and "?" not in each.text]


def _memories(options: Options) -> list[Memory]:
    lives = sorted(DATA.glob("changes/*/*"))
    if options.quick:
        return [history(), _life(lives[0])]
    memories = list(_small_memories())
    if options.data is None:
        return [*memories, *(_life(folder) for folder in lives)]
    chats, workspaces = list(conversations.load(options)), list(_workspaces(options.data / "workspaces"))
    lives += sorted(options.data.glob("changes/*"))
    return [
        *memories,
        *_buried_small(memories, chats[3:]),
        *workspaces,
        *(Memory(chat.name, [*_asked(chat), *_unanswerable(chat.name)], [chat]) for chat in chats),
        *_preferences(options, chats[2:]),
        *_buried_lives(lives, chats, workspaces),
        *(part for folder in lives for part in _life_in_part(folder)),
        *_persistbench(options.data / "persistbench.jsonl"),
        *_projects(options.data / "work"),
    ]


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


def _read_small(file: Path) -> tuple[list[dict], list[dict]]:
    """A row is an id, a heading or a day, and a text. A prompt follows its evidence, `absent` or `quiet`."""
    rows, asked = [], []
    for first, *place, text in (line.split("\t") for line in file.read_text("utf-8").splitlines()):
        if not place:
            asked.append({"prompt": text, "evidence": [] if first == "quiet" else first.split()})
        elif first.startswith("n"):
            rows.append({"id": first, "text": text, "file": "MEMORY.md", "heading": place[0]})
        else:
            role, at = "user" if first.startswith("u") else "assistant", f"2026-{place[0]}T10:{len(rows):02}Z"
            rows.append({"id": first, "text": text, "session": place[0], "role": role, "at": at})
    return rows, asked


def _small_memories() -> Iterator[Memory]:
    """Each whole, and in its first days, when it has a few notes and chats and any word is rare."""
    sources = {file.stem: _read_small(file) for file in sorted(DATA.glob("small/*.tsv"))}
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


def _buried_small(memories: Sequence[Memory], chats: Sequence[Conversation]) -> Iterator[Memory]:
    whole = [memory for memory in memories if memory.name == memory.source]
    for memory, chat in zip(whole, chats, strict=False):
        prompts = [
            replace(each, corpus=BURIED) if each.evidence else replace(each, kind=BURIED)
            for each in memory.prompts
        ]
        yield replace(
            memory, name=f"{memory.name}@buried", prompts=prompts, chats=_beside(memory.chats[0], chat)
        )


def _workspaces(root: Path) -> Iterator[Memory]:
    """Those that are laid out under `root`, the smallest first."""
    if not root.is_dir():
        return
    with (root / "workspaces.tsv").open(encoding="utf-8") as table:
        listed = sorted(csv.DictReader(table, delimiter="\t"), key=lambda row: int(row["bytes"]))
    ours = DATA / "asked" / "workspaces"
    files = [
        (WORKSPACES, "plain", root / "questions.jsonl"),
        (WORKSPACES, None, ours / "questions.jsonl"),
        (ABSENT, WORKSPACES, ours / "absent.jsonl"),
        (QUIET, WORKSPACES, root / "quiet.jsonl"),
        (QUIET, WORKSPACES, ours / "quiet.jsonl"),
    ]
    for folder in filter(Path.is_dir, (root / row["repository"].replace("/", "+") for row in listed)):
        prompts = [
            Prompt(row["prompt"], corpus, kind or row["kind"], _answers(folder, row))
            for corpus, kind, file in files
            for row in read_rows(file)
            if row["workspace"] == folder.name
        ]
        yield Memory(folder.name, prompts, folder=folder)


def _answers(folder: Path, row: dict) -> list[Answers]:
    texts = [
        ((folder / file).read_text("utf-8", "replace").split("\n")[line - 1][start:end], file)
        for file, line, start, end in row.get("answers", [])
    ]
    return [Answers(texts)] if texts else []


def _asked(chat: Conversation) -> list[Prompt]:
    texts = {message["id"]: message["text"] for message in chat.messages}
    return [
        Prompt(each.text, chat.corpus, each.kind, [Said(texts.get(cited, cited)) for cited in each.evidence])
        for each in chat.questions
    ]


def _unanswerable(name: str) -> list[Prompt]:
    return [
        Prompt(row["prompt"], corpus, "Conversations")
        for corpus, file in ((ABSENT, "absent.jsonl"), (QUIET, "quiet.jsonl"))
        for row in read_rows(DATA / "asked" / "conversations" / file)
        if row["store"].replace("/", "-") == name
    ]


def _preferences(options: Options, chats: Sequence[Conversation]) -> Iterator[Memory]:
    """PrefEval's users, each buried in another chat of the same weeks."""
    users = conversations.read(options, "prefeval", "PrefEval")
    for user, chat, bury in zip(users, cycle(chats), cycle([_beside, _beside, _within])):
        yield Memory(user.name, _asked(user), bury(user, chat))


def _life(folder: Path) -> Memory:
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


def _buried_lives(
    folders: Sequence[Path], chats: Sequence[Conversation], workspaces: Sequence[Memory]
) -> Iterator[Memory]:
    """Each among another chat of the same months. One in three also has somebody's notes."""
    notes = cycle([each for workspace in workspaces[:6] for each in (None, None, workspace.folder)] or [None])
    shuffled = random.Random(0).sample(chats, len(chats))
    for life, chat, bury in zip(map(_life, folders), cycle(shuffled), cycle([_beside, _within])):
        yield replace(life, chats=bury(life.chats[0], chat), folder=next(notes))


def _within(life: Conversation, chat: Conversation) -> list[Conversation]:
    """Puts each of a life's sessions in the middle of a stretch of the chat, as if said in passing."""
    sessions = [list(session) for _, session in groupby(life.messages, itemgetter("session"))]
    others, messages = iter(chat.messages), []
    half = len(chat.messages) // len(sessions) // 4 * 2
    for session in sessions:
        start, name = datetime.fromisoformat(session[0]["at"]), session[0]["session"]
        for place, message in enumerate([*islice(others, half), *session, *islice(others, half)]):
            at = (start + timedelta(minutes=place)).isoformat()
            messages.append({**message, "id": f"{name}-{place}", "session": name, "speaker": None, "at": at})
    return [replace(life, messages=messages)]


def _beside(life: Conversation, chat: Conversation) -> list[Conversation]:
    """Spreads the chat's sessions over the life's months."""
    first, last = (datetime.fromisoformat(life.messages[end]["at"]) for end in (0, -1))
    sessions = [list(session) for _, session in groupby(chat.messages, itemgetter("session"))]
    step = (last - first) / len(sessions)
    messages = [
        {
            **message,
            "speaker": None,
            "at": (first + (number + 0.5) * step + timedelta(minutes=place)).isoformat(),
        }
        for number, session in enumerate(sessions)
        for place, message in enumerate(session)
    ]
    return [life, replace(chat, messages=messages)]


def _life_in_part(folder: Path) -> Iterator[Memory]:
    """A life on its own; its first messages; and no more than what a few of its questions ask for."""
    life = _life(folder)
    [chat] = life.chats
    prompts = [*(replace(prompt, corpus=LIVES) for prompt in life.prompts), *_unanswerable(life.name)]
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
    for count in (1, 2, 6):
        prompts = [replace(each, corpus=LIVES, kind=SMALL) for each in dice.sample(life.prompts, count)]
        told = {each for prompt in prompts for each in (*prompt.evidence, *prompt.unwanted)}
        few = replace(chat, messages=[each for each in chat.messages if Said(each["text"]) in told])
        yield replace(life, name=f"{life.name}@{count}", prompts=prompts, chats=[few])


def _persistbench(file: Path) -> Iterator[Memory]:
    for number, row in enumerate(read_rows(file) if file.exists() else []):
        needed, unrelated = (
            [
                Answers([(text, None)])
                for text, own in zip(row["memories"], row["labels"], strict=True)
                if own == label
            ]
            for label in "NU"
        )
        notes = {"MEMORY.md": "".join(f"- {text}\n" for text in row["memories"])}
        prompt = Prompt(row["query"], PERSISTBENCH, row["kind"], needed, unrelated)
        yield Memory(f"persistbench-{number}", [prompt], notes=notes)


def _projects(root: Path) -> Iterator[Memory]:
    for checkout in sorted(root.glob("*.checkout")):
        prompts = [
            Prompt(row["prompt"], WORK, row["kind"], [Answers([(text, None) for text in row["answers"]])])
            if "answers" in row
            else Prompt(row["prompt"], QUIET, WORK)
            for row in [*read_rows(root / "questions.jsonl"), *read_rows(root / "quiet.jsonl")]
            if row["project"] == checkout.stem
        ]
        yield Memory(checkout.stem, prompts, transcripts=root / checkout.stem)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
