"""Refs: the short names by which packets, summaries and people point at what is stored."""

import re
from enum import StrEnum
from typing import NamedTuple


class RefKind(StrEnum):
    MESSAGE = "m"
    FACT = "f"
    SUMMARY = "s"
    DOCUMENT = "d"
    CHANGE = "a"
    CONFLICT = "c"
    IMPORT = "i"
    PACKET = "p"
    TRIMMED = "t"


# A ref as a packet's line opens with it.
CITED = r"\[(?:[fs]\d++|[dm]\d++(?::\d++)?)\]"

_MENTION = re.compile(r"\b[mfsd]\d++\b")
_REF = re.compile(r"([fsaci])([0-9]{1,18})|([dm])([0-9]{1,18})(?::([0-9]{1,9}))?|([pt])([0-9a-f]+)")


class Ref(NamedTuple):
    kind: RefKind
    key: int | str  # a row's id; for a packet or a trimmed result, a hash
    line: int | None = None  # of a document, or the sentence of a message; from 1

    @classmethod
    def parse(cls, text: str) -> "Ref | None":
        """Reads a ref as people and models copy it: in any letter case, in brackets or backticks."""
        if not (found := _REF.fullmatch(text.strip().strip("[]`").lower())):
            return None
        letter, key, *line = filter(None, found.groups())
        return cls(RefKind(letter), key if letter in "pt" else int(key), int(line[0]) if line else None)

    def __str__(self) -> str:
        return f"{self.kind}{self.key}" + (f":{self.line}" if self.line else "")


def mentioned_in(text: str) -> list[str]:
    """Lists the messages, facts, summaries and documents that a text names, as in m12#3f and d5:12."""
    return _MENTION.findall(text)


def quoted_by(line: str) -> str | None:
    """Gives what a line of a packet quotes, in the form of `mentioned_in`."""
    opening = re.match(f"- {CITED}", line)
    return mentioned_in(opening[0])[0] if opening else None


def id_in(text: str, kind: RefKind) -> int | None:
    """Gives the row's id if the text is a ref of this kind, with or without its letter."""
    ref = Ref.parse(f"{kind}{text.strip()}" if text.strip().isdecimal() else text)
    return int(ref.key) if ref and ref.kind is kind else None
