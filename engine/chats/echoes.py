"""Knows kept-out words and secrets again when a later message of their session repeats them.

That may be after a restart, so each session's are noted in the home's echoes/, as short salted hashes.
"""

import json
import logging
import math
import re
import secrets
import time
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from hashlib import blake2b
from itertools import accumulate, compress, count
from operator import sub
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from engine.chats.message import HostMessage
from engine.common.files import write_atomically
from engine.text.edits import text_digest
from engine.text.redact import PLACEHOLDER, redact_repeats
from engine.text.split import sentence_spans, sentences
from engine.text.terms import names_in, terms

FOLDER = "echoes"

_LIFETIME_SECS = 30 * 24 * 3600
_MOST_MARKS, _MOST_SECRETS = 300, 30  # the latest of each session
_MOST_SENTENCES = 40  # of one text
_MOST = 0.6  # of a sentence's keywords: enough to give it away
_TELLING_LETTERS, _TELLING_DIGITS = 8, 5  # so long a keyword is seldom used again by chance
_THOUSANDS = re.compile(r"(?<=\d)[,.'’\u00a0\u202f ](?=\d{3}\b)")
_IN_THOUSANDS = re.compile(r"(?<=\d)[kK]\b")
_GROUPED_NUMBER = re.compile(r"\d[\d ()-]{5,24}\d")

log = logging.getLogger(__name__)


class _Mark(NamedTuple):
    """A sentence is an echo if it has enough of these keywords."""

    at: int  # of the prompt
    keywords: frozenset[str]
    enough: int
    lasts: bool  # beyond that prompt's turn


class _Secret(NamedTuple):
    length: int
    total: int  # of its code points, which finds the few places worth hashing
    digest: str


class _Noted(msgspec.Struct):
    salt: str = msgspec.field(default_factory=secrets.token_hex)
    marks: list[_Mark] = msgspec.field(default_factory=list)
    secrets: list[_Secret] = msgspec.field(default_factory=list)


class Echoes:
    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._noted = _Noted()
        self._is_saved = True
        self._known: dict[_Secret, str] = {}  # in clear, so they need not be sought by their hashes
        try:
            if file and file.exists():
                self._noted = msgspec.json.decode(file.read_bytes(), type=_Noted)
        except (OSError, msgspec.DecodeError) as error:
            log.warning("cannot read %s: %s", file, error)

    @classmethod
    def of(cls, home: Path, agent: str, session: str) -> "Echoes":
        return cls(home / FOLDER / text_digest(f"{agent} {session}"))

    def note_said(
        self, at: int, text: str, public: Set[str] = frozenset(), *, only_telling: bool = False
    ) -> None:
        """From now on, a sentence that gives away one of this text's sentences or numbers is an echo.

        `only_telling` passes over those in everyday words: "run the tests" may well be said again.
        """
        for sentence in sentences(text)[:_MOST_SENTENCES]:
            keywords = _keywords(sentence) - public
            self._mark(at, filter(_is_telling_number, keywords), 1, lasts=True)
            if not only_telling or _telling_words(sentence):
                self._mark(at, keywords, max(2, math.ceil(len(keywords) * _MOST)), lasts=True)

    def note_private(self, at: int, text: str, said_openly: str) -> None:
        """Besides, so is one with a name or a long word of it, and in its own turn one with any word."""
        public = _keywords(said_openly.replace(PLACEHOLDER, " "))
        keywords = _keywords(text) - public
        self.note_said(at, text, public)
        self._mark(at, keywords if len(keywords) == 1 else _telling_words(text) - public, 1, lasts=True)
        self._mark(at, {PLACEHOLDER, *keywords}, 1, lasts=False)  # never empty, for `is_watching`

    def note_secrets(self, found: Iterable[str]) -> None:
        """A plain word, as in PASSWORD=postgres, is too common to follow beyond its turn."""
        for secret in sorted(secret for secret in found if not secret.isalpha()):
            noted = _Secret(len(secret), sum(map(ord, secret)), self._digest(secret))
            self._known[noted] = secret
            if noted not in self._noted.secrets:
                self._noted.secrets = [*self._noted.secrets, noted][-_MOST_SECRETS:]
                self._is_saved = False

    def is_watching(self, turn_at: int) -> bool:
        """Tells whether the private words of the turn that began then are known."""
        return any(mark.at == turn_at and not mark.lasts for mark in self._noted.marks)

    def without_words(self, reply: HostMessage, turn_at: int, prompt: str) -> HostMessage:
        """Masks each sentence that is an echo. What a later prompt says openly may be repeated."""
        own = [mark for mark in self._noted.marks if turn_at <= mark.at <= (reply.at or turn_at)]
        earlier = [mark for mark in self._noted.marks if mark.lasts and mark.at < turn_at]
        if not (own or earlier):
            return reply
        public = set(map(self._digest, _keywords(prompt)))
        sought = [(m.keywords, m.enough) for m in own] + [(m.keywords - public, m.enough) for m in earlier]

        def is_echo(text: str) -> bool:
            said = set(map(self._digest, _keywords(text)))
            return any(len(said & keywords) >= enough for keywords, enough in sought)

        def masked_block(block: dict[str, Any]) -> dict[str, Any]:
            """A tool call or a thought keeps only what names it."""
            names: dict[str, Any] = {name: block[name] for name in ("type", "id", "name") if name in block}
            rest = json.dumps([block[name] for name in block.keys() - names], ensure_ascii=False)
            return names if any(map(is_echo, re.split(r"\\[nt]", rest))) else block

        parts = (reply.text[start:end] for start, end in sentence_spans(reply.text))
        text = "".join(PLACEHOLDER + part[len(part.rstrip()) :] if is_echo(part) else part for part in parts)
        blocks = reply.blocks and json.dumps([masked_block(block) for block in json.loads(reply.blocks)])
        return replace(reply, text=text, blocks=blocks)

    def without_secrets(self, message: HostMessage, of_the_turn: Set[str]) -> HostMessage:
        if not (of_the_turn or self._noted.secrets):
            return message

        def redacted(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: redacted(member) for key, member in value.items()}
            if isinstance(value, list):
                return list(map(redacted, value))
            return self.redacted(value, of_the_turn) if isinstance(value, str) else value

        blocks = message.blocks and json.dumps(redacted(json.loads(message.blocks)))
        return replace(message, text=redacted(message.text), blocks=blocks)

    def redacted(self, text: str, of_the_turn: Set[str] = frozenset()) -> str:
        return redact_repeats(text, {*of_the_turn, *self._secrets_in(text)})

    def save(self) -> None:
        """On a full disk the turn is still recorded, if it can be, and only its later echoes are missed."""
        if self._is_saved or not self._file:
            return
        try:
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(self._file, msgspec.json.encode(self._noted))
            self._is_saved = True
            for file in self._file.parent.iterdir():
                if time.time() - file.stat().st_mtime > _LIFETIME_SECS:
                    file.unlink()
        except OSError as error:
            log.warning("cannot write %s: %s", self._file, error)

    def _mark(self, at: int, keywords: Iterable[str], enough: int, *, lasts: bool) -> None:
        mark = _Mark(at, frozenset(map(self._digest, keywords)), enough, lasts)
        if len(mark.keywords) >= enough and mark not in self._noted.marks:
            self._noted.marks = [*self._noted.marks, mark][-_MOST_MARKS:]
            self._is_saved = False

    def _secrets_in(self, text: str) -> Iterator[str]:
        sought = [secret for secret in self._noted.secrets if secret not in self._known]
        sums = [0, *accumulate(map(ord, text))] if sought else []
        for secret in sought:
            for start in compress(count(), map(secret.total.__eq__, map(sub, sums[secret.length :], sums))):
                if self._digest(found := text[start : start + secret.length]) == secret.digest:
                    self._known[secret] = found
                    break
        return (secret for secret in self._known.values() if secret in text)

    def _digest(self, text: str) -> str:
        return blake2b(f"{self._noted.salt}{text}".encode(errors="replace"), digest_size=4).hexdigest()


def _keywords(text: str) -> set[str]:
    """A number is the same however it is grouped, and one character of Chinese tells nothing."""
    numbers = (re.sub(r"\D", "", number) for number in _GROUPED_NUMBER.findall(text))
    plain = _THOUSANDS.sub("", _IN_THOUSANDS.sub("000", text))
    return {word for word in (*terms(plain), *numbers) if len(word) > 1}


def _telling_words(text: str) -> set[str]:
    return {word for word in _keywords(text) if len(word) >= _TELLING_LETTERS} | names_in(text)


def _is_telling_number(keyword: str) -> bool:
    return sum(map(str.isdigit, keyword)) >= _TELLING_DIGITS
