"""Finds the words that say that a credential may be near."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache
from itertools import groupby
from typing import NamedTuple

from engine.text.languages import Cue, Words


class LabelKind(Enum):
    PASSWORD = Words.PASSWORD_LABELS
    MAYBE_PASSWORD = Words.WEAK_PASSWORD_LABELS
    TOKEN = Words.TOKEN_LABELS
    MAYBE_TOKEN = Words.WEAK_TOKEN_LABELS
    PIN = Words.PIN_LABELS
    LOGIN = Words.LOGIN_LABELS
    ACCESS = Words.ACCESS_LABELS


class Label(NamedTuple):
    start: int
    end: int  # after the rest of a variable's name, as in DB_PASSWORD_PROD
    kind: LabelKind
    word: str
    suffix: str
    is_in_name: bool  # as in db_password or PrivateKey
    is_attribute: bool  # as in self.password

    @property
    def takes_a_phrase(self) -> bool:
        return Cue.PASSPHRASE.found_in(self.word)


NAME_PART = re.compile(r"[A-Z]?[^\W\dA-Z_\u2e80-\uabff]+|[A-Z]+|[\u4e00-\u9fff]")
# An email address with something set beside it, as a password is.
_ADDRESS = r"@(?P<address>[\w-]{1,40}+(?:\.[a-z]{2,20}+){1,3}+)(?= ?[/|,;—–-] |:[^\d/]|\t| \w{1,20}+ )"
_DEVICE_REACH = 22
_SHORT_LABEL = 5  # one of this length may be the end of another word
_SUFFIX = re.compile(
    r"(?<=[A-Za-z])(?:[_-]?\d{1,2}+(?![A-Za-z\d])|[_.-][A-Za-z]{1,12}+|[A-Z][a-z]{1,11}+){1,3}+"
)
_JOINED = re.compile(r"(?<=[A-Za-z\d][_.])|(?<=[A-Za-z\d])[A-Z]|(?<=_)")
_RUNS_ON = re.compile("[A-Za-z][a-z]|[A-Z]{2}")  # a capital after a small letter starts a new word
# Parts of a variable's name that make it about a secret, or about another kind of key.
NOT_THE_SECRET = re.compile(
    r"(?i)file|path|dir|ur[il]|id$|name|len|count|type|policy|hash|salt|field|label|exp|ttl|time|age$"
    r"|regex|pattern|size|limit|usage|ref|arn|header|prefix|version|algo|reset|hint|error|mode|at$"
    r"|kind|endpoint|command|cmd|manager|sha|finger"
)
_OTHER_KEYS = re.compile(
    r"(?i)(?:public|pub|publishable|site|primary|foreign|sort|partition|cache|idempotency|row|object"
    r"|s3|issue|project|page|next|continuation|sync|cancel\w*|design|eos|bos|pad|unk|max|lock"
    r"|dedup\w*|gpg|host)[ _-]?(?:key)?$|\d:$"
)


def labels_in(text: str, folded: str) -> Iterator[Label]:
    """In order. Of two that overlap, as "api key" and "key" do, only the first and longest."""
    position = 0
    while match := _any_label().search(folded, position):
        start, end = match.span()
        position = start + 1
        if _is_a_word(text, start, end) and (kind := _kind_of(match)):
            position = end
            suffix = found[0] if (found := _SUFFIX.match(text, end)) else ""
            before = text[max(start - 20, 0) : start]
            is_method = suffix.startswith(".") and text.startswith("(", end + len(suffix))
            if not is_method and not _means_something_else(before, kind, suffix):
                is_in_name, is_attribute = bool(suffix or _JOINED.match(text, start)), before.endswith(".")
                yield Label(start, end + len(suffix), kind, text[start:end], suffix, is_in_name, is_attribute)


def names_a_secret(value: str) -> bool:
    """Tells a variable, a placeholder or a message in any language: dbPass, tu_clave_aqui, ПАРОЛЬ."""
    return not any(map(str.isdigit, value)) and any(
        _spellings().get(part.lower()) not in (None, LabelKind.LOGIN, LabelKind.ACCESS)
        for part in (value, *NAME_PART.findall(value))
    )


def _kind_of(match: re.Match[str]) -> LabelKind | None:
    if match["address"]:
        return LabelKind.LOGIN
    if match[0] in Words.CODE_LABELS:
        near = match.string[max(match.start() - _DEVICE_REACH, 0) : match.end() + _DEVICE_REACH]
        if Cue.DEVICE.found_in(near) and Words.OTHER_FIELDS.all.isdisjoint(NAME_PART.findall(near)):
            return LabelKind.PIN
    return _spellings().get(match[0])


@cache
def _spellings() -> dict[str, LabelKind]:
    """Spells each label every way: a language writes one of several words with underscores."""
    words = [(word, kind) for kind in LabelKind for word in sorted(kind.value.all)]
    return {word.replace("_", gap): kind for word, kind in words for gap in ("_", " ", "-", "")}


@cache
def _any_label() -> re.Pattern[str]:
    return re.compile(f"{_tree(sorted({*_spellings(), *Words.CODE_LABELS.all}))}|{_ADDRESS}")


def _tree(words: list[str]) -> str:
    """Words that start alike share a branch, so that more labels cost hardly more time."""
    return "|".join(
        f"{re.escape(first)}(?:{_tree([word[1:] for word in alike])})"
        for first, alike in groupby(filter(None, words), key=lambda word: word[0])
    ) + ("|" if "" in words and len(words) > 1 else "")


def _is_a_word(text: str, start: int, end: int) -> bool:
    edges = (start, end) if start and end - start <= _SHORT_LABEL else (end,)
    return not any(_RUNS_ON.match(text, edge - 1) for edge in edges)


def _means_something_else(before: str, kind: LabelKind, suffix: str) -> bool:
    if suffix and NOT_THE_SECRET.search(suffix):
        return True
    is_key = kind in (LabelKind.TOKEN, LabelKind.MAYBE_TOKEN)
    return bool(_OTHER_KEYS.search(before) if is_key else Cue.DOOR.found_in(before))
