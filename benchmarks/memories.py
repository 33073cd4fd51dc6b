"""A memory with labelled prompts, and what it takes for a packet to answer one."""

import shutil
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.conversations import Conversation, runs_of, words_in
from benchmarks.homes import environment
from engine import Engine
from engine.imports.importing import import_history

DATA = Path(__file__).parent / "data"
ABSENT, QUIET, TOLD = "Memory holds nothing on it", "No memory is needed", "It only tells something new"
WORKSPACES, WORK, CHANGES, PERSISTBENCH = (
    "Real workspaces",
    "Coding projects",
    "Changed facts",
    "PersistBench",
)
PLAIN = "Plain cases"
RARE_WORDS, TASTES = "A few rare words of one text", "PrefEval, in a small memory"
SMALL, BURIED, LIVES = "Small memories", "Small memories among another chat", "Changed facts, not buried"
_TELLING_CHARS = 8  # a shorter answer turns up in other passages by chance


@dataclass(frozen=True)
class Said:
    """A message. A packet holds it if it has all of it, or 30 words in a row."""

    text: str

    def is_held(self, packet: str) -> bool:
        held = words_in(packet)
        return any(run in held for run in runs_of(self.text))

    def is_passage(self, text: str, path: str | None, context: str) -> bool:
        is_among_notes = path is not None and self.text in text
        return text == self.text.strip() or is_among_notes or (len(text) > 60 and text in self.text)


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
    subjects: dict[str, str] = field(default_factory=dict)  # of its messages, where one chat has several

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


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
