"""A file as lines, edited so that every byte outside the edit stays as it was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from json import detect_encoding
from typing import Self

from engine.errors import InputError
from engine.notes.format.blocks import BlockKind, missing_fence, read_blocks
from engine.text.redact import PLACEHOLDER, redact

# The lines that give a file its structure, in order, each with its level: see `pieces`.
Outline = dict[int, int]

_LINE_END = re.compile(r"(\r\n|\r|\n)")
# A tag that is not closed before the next one hides the rest of its paragraph, and not of the file.
_PRIVATE = re.compile(
    r"(?<!`)<private\s?>(?:(?:(?!<private).)*?</private\s?>|.*?(?=\n\n|\Z))", re.IGNORECASE | re.DOTALL
)


@dataclass(frozen=True)
class Hunk:
    """At `line`, counted from 0, `removed` gave way to `added`. Both keep their line ends."""

    line: int
    removed: str
    added: str
    neighbours: tuple[str, str]
    # Headings, blank lines and stamps put around the content. Later edits may come to rely on them.
    is_scaffolding: bool


class Page:
    def __init__(self, path: str, content: bytes | None, outline: Outline | None = None) -> None:
        """`content` is None for a file that does not exist yet. `outline` lasts until the first edit."""
        self.path = path
        self.original = content
        self.outline = outline or {}
        self.hunks: list[Hunk] = []
        self.is_removed = False
        self._encoding = detect_encoding(content or b"")
        try:
            text = (content or b"").decode(self._encoding, "surrogateescape")
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is damaged {self._encoding}; save it again as UTF-8") from error
        self.lines, self._ends = _lines_and_ends(text)
        self._newline = "".join(self._ends[:1]) or "\n"
        self._content = content

    def content(self) -> bytes | None:
        if self.is_removed or not self.hunks:
            return None if self.is_removed else self.original
        self._content = self._content or self._text(0, None).encode(self._encoding, "surrogateescape")
        return self._content

    def replace(self, start: int, end: int, lines: Sequence[str], *, scaffolding: bool = False) -> None:
        if self.lines[start:end] == list(lines):
            return
        if lines and start == len(self.lines):
            self._end_last_line()
        self.splice(start, end, "".join(line + self._newline for line in lines), scaffolding=scaffolding)

    def insert(self, at: int, lines: Sequence[str], *, scaffolding: bool = False) -> None:
        self.replace(at, at, lines, scaffolding=scaffolding)

    def append(self, lines: Sequence[str], *, scaffolding: bool = False) -> None:
        self.insert(len(self.lines), lines, scaffolding=scaffolding)

    def delete(self, start: int, end: int) -> None:
        self.replace(start, end, [])

    def remove_file(self) -> None:
        self.delete(0, len(self.lines))
        self.is_removed = True

    def would_mix_encodings(self) -> bool:
        """Whether the file's encoding, which we cannot tell, may spell the new characters otherwise."""
        added = "".join(hunk.added for hunk in self.hunks).encode(errors="ignore")
        return not added.isascii() and not is_valid_text(self.original or b"")

    def readable_lines(self) -> list[str]:
        """The lines as an import sees them."""
        return read_lines(self.content() or b"")

    def titled(self, *header: str) -> Self:
        """Gives an empty page its opening lines."""
        if not self.lines:
            self.append(header, scaffolding=True)
        return self

    def start_block(self) -> None:
        """Makes the end of the page ready for a new block."""
        self.append(missing_fence(self._last_lines()), scaffolding=True)
        if self.lines and self.lines[-1].strip():
            self.append([""], scaffolding=True)

    def append_items(self, lines: Sequence[str]) -> None:
        blocks = read_blocks(self._last_lines())
        if blocks and blocks[-1].kind is not BlockKind.ITEM:
            self.start_block()
        self.append(lines)

    def _last_lines(self) -> list[str]:
        """Enough of the end to tell what the last block is."""
        return self.lines[next((line for line, level in reversed(self.outline.items()) if level), 0) :]

    def splice(self, start: int, end: int, text: str, *, scaffolding: bool = False) -> None:
        """Put `text`, with the line ends it has, in place of some lines."""
        self.hunks.append(Hunk(start, self._text(start, end), text, self.neighbours(start, end), scaffolding))
        self.lines[start:end], self._ends[start:end] = _lines_and_ends(text)
        self._content, self.outline = None, {}

    def neighbours(self, start: int, end: int) -> tuple[str, str]:
        above = self.lines[start - 1] if start else ""
        below = self.lines[end] if end < len(self.lines) else ""
        return above, below

    def _text(self, start: int, end: int | None) -> str:
        lines = self.lines[start:end]
        parts = lines * 2
        parts[::2], parts[1::2] = lines, self._ends[start:end]
        return "".join(parts)

    def _end_last_line(self) -> None:
        if self.lines and not self._ends[-1]:
            last = len(self.lines) - 1
            self.splice(last, last + 1, self.lines[last] + self._newline, scaffolding=True)


def read_lines(content: bytes) -> list[str]:
    """The lines of a file, for reading only: trailing space goes, and invalid bytes become U+FFFD."""
    return [line.rstrip() for line in split_lines(content.decode(detect_encoding(content), "replace"))]


def public_lines(lines: Sequence[str]) -> list[str]:
    """Without the private parts, which may span lines. Each line keeps its number."""
    return _PRIVATE.sub(lambda part: PLACEHOLDER + "\n" * part[0].count("\n"), "\n".join(lines)).split("\n")


def served_lines(lines: Sequence[str]) -> list[str]:
    """The same without credentials. It is redacted as one text, since a private key spans lines too."""
    return redact("\n".join(public_lines(lines))).split("\n")


def is_valid_text(content: bytes) -> bool:
    try:
        content.decode(detect_encoding(content))
    except UnicodeDecodeError:
        return False
    return True


def split_lines(text: str) -> list[str]:
    return _lines_and_ends(text)[0]


def _lines_and_ends(text: str) -> tuple[list[str], list[str]]:
    """Splits where an editor does; str.splitlines() also splits at form feeds and U+2028."""
    if "\r" in text:
        parts = _LINE_END.split(text)
        lines, ends = parts[::2], parts[1::2]
    else:  # the same, several times faster
        lines = text.split("\n")
        ends = ["\n"] * (len(lines) - 1)
    return (lines, [*ends, ""]) if lines[-1] else (lines[:-1], ends)
