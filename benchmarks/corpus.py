"""Seeded filler: chat with a natural vocabulary, made from what every machine has.

A third of the sessions quote the docstrings of one standard-library module. The rest are about an everyday
subject: chat phrases filled with the subject's nearest words in the English model's vocabulary, with common
words by Zipf's law, and with a long tail of coined names. The statistics are those of chat; the sense is not.
"""

import ast
import itertools
import json
import random
import re
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.embeddings import embed_cached
from engine.models.embedding.catalog import ENGLISH
from engine.models.embedding.model import load_model
from engine.models.embedding.model_files import ModelCache
from engine.text.terms import terms

SESSION_LENGTH = 40
ORIGINALS = 100_000  # later passages are altered copies of these
_SUBJECT_WORDS = 150
_PHRASES = json.loads((Path(__file__).parent / "data" / "chat-phrases.json").read_text(encoding="utf-8"))
# Not the engine's list: a change to that must not change the corpus, which takes minutes to embed.
_STOP_WORDS = frozenset(_PHRASES["stop words"].split())
_SYLLABLES = [
    first + second for first in "bdfgklmnprstvz" for second in ("a", "e", "i", "o", "u", "ar", "en")
]


class Corpus:
    def __init__(self, cache: Path) -> None:
        self._words, self._vectors = _embedded_vocabulary(cache)
        self._everyday = [self._words.index(word) for word in _PHRASES["subjects"].split()]

    def passages(self, count: int) -> Iterator[str]:
        """User and assistant in turn. A smaller corpus is the start of a larger one."""
        sessions = itertools.chain.from_iterable(map(self._session, itertools.count()))
        originals = list(itertools.islice(sessions, min(count, ORIGINALS)))
        yield from originals
        rng = random.Random("copies")
        for index in range(ORIGINALS, count):
            yield self._altered(originals[index % ORIGINALS], rng)

    def word_sums(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, the sum of its words' vectors at unit length: a cheap sketch of what it is about."""
        rows = {word: row for row, word in enumerate(self._words)}
        known = (
            [rows[word] for word in re.findall("[a-z]+", text.lower()) if word in rows] for text in texts
        )
        sums = np.array([self._vectors[found].sum(axis=0) for found in known])
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)

    def _session(self, number: int) -> list[str]:
        rng = random.Random(number)
        if number % 3 == 2:
            manual = rng.choice(_manuals())
            subject = [word for word in re.findall(r"\b[a-z_]{4,}\b", " ".join(manual)) if _is_content(word)]
            rng.shuffle(subject)
        else:
            manual, subject = [], self._subject(rng)
        return [self._passage(rng, subject, manual) for _ in range(SESSION_LENGTH)]

    def _subject(self, rng: random.Random) -> list[str]:
        """The words nearest to a mix of two, so that few sessions share a subject exactly."""
        centre = self._vectors[rng.choice(self._everyday)] + 0.6 * self._vectors[rng.randrange(8000)]
        nearest = np.argsort(-(self._vectors @ centre), kind="stable")[:_SUBJECT_WORDS]
        return [self._words[index] for index in nearest]

    def _passage(self, rng: random.Random, subject: list[str], manual: list[str]) -> str:
        length = rng.randint(150, 260)
        text = self._sentence(rng, subject)
        while len(text) < length:
            text += " " + (
                rng.choice(manual) if manual and rng.random() < 0.7 else self._sentence(rng, subject)
            )
        return text[:400].strip()

    def _sentence(self, rng: random.Random, subject: list[str]) -> str:
        fillers = {
            "S": lambda: _zipf(rng, subject, 5),
            "W": lambda: _zipf(rng, self._words, 10),
            "N": lambda: _name(rng),
            "D": lambda: str(int(10 ** rng.uniform(0.3, 3))),
        }
        frame = " ".join(rng.choice(_PHRASES[part]) for part in ("openings", "clauses", "endings"))
        return re.sub(r"\{(\w)\}", lambda slot: fillers[slot[1]](), frame).strip()

    def _altered(self, text: str, rng: random.Random) -> str:
        words = text.split()
        for replacement in (_name(rng), _zipf(rng, self._words, 10), _zipf(rng, self._words, 10)):
            words[rng.randrange(len(words))] = replacement
        return " ".join(words)


def questions(passages: Sequence[str], count: int, seed: int = 0) -> list[str]:
    """Questions as a user would put them, each about two to five neighbouring keywords of one passage."""
    rng = random.Random(seed)
    phrase_terms = set(
        terms(" ".join(itertools.chain(*(_PHRASES[p] for p in ("openings", "clauses", "endings")))))
    )
    asked = []
    while len(asked) < count:
        words = dict.fromkeys(re.findall(r"[A-Za-z]{3,}", rng.choice(passages)))
        keywords = [word for word in words if not phrase_terms.issuperset(terms(word))][: rng.randint(2, 5)]
        if len(keywords) >= 2:
            asked.append(rng.choice(_PHRASES["questions"]).format(" ".join(keywords[:-1]), keywords[-1]))
    return asked


def _is_content(word: str) -> bool:
    return word.strip("_") not in _STOP_WORDS


def _zipf(rng: random.Random, ranked: Sequence[str], offset: int) -> str:
    """Picks rank r with a chance proportional to 1 / (r + offset)."""
    return ranked[int(offset * (1 + len(ranked) / offset) ** rng.random()) - offset]


def _name(rng: random.Random) -> str:
    number = int(len(_SYLLABLES) ** rng.uniform(1, 3))
    syllables = []
    while number:
        number, index = divmod(number, len(_SYLLABLES))
        syllables.append(_SYLLABLES[index])
    return "".join(syllables).title()


@cache
def _embedded_vocabulary(folder: Path) -> tuple[list[str], np.ndarray]:
    model = load_model(ENGLISH, download=True)  # not the default, whose change would change the text
    words = _vocabulary()
    vectors = embed_cached(words, folder, model).astype(np.float32)
    return words, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _vocabulary() -> list[str]:
    """The English model's whole words, which its tokenizer lists from common to rare."""
    ranks = json.loads(ModelCache().locate(ENGLISH).tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
    return [
        word for word in sorted(ranks, key=ranks.get) if re.fullmatch("[a-z]{3,}", word) and _is_content(word)
    ]


@cache
def _manuals() -> list[list[str]]:
    """The sentences in the docstrings of each well-documented standard-library module."""
    library = Path(sysconfig.get_path("stdlib"))
    packages = ("", "asyncio", "email", "http", "importlib", "logging", "tkinter", "unittest", "urllib")
    files = [file for package in packages for file in sorted((library / package).glob("*.py"))]
    return [sentences for file in files if len(sentences := _sentences_in(file)) >= 40]


def _sentences_in(file: Path) -> list[str]:
    documented = ast.Module | ast.ClassDef | ast.FunctionDef
    nodes = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, documented)]
    prose = " ".join(" ".join(ast.get_docstring(node) or "" for node in nodes).split())
    return [s for s in re.split(r"(?<=\.) ", prose) if re.fullmatch(r"[A-Z][\w ,'()-]{30,140}\.", s)]
