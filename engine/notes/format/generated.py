"""Generated text in Markdown: markers say where it stands, and a seal says that nobody has edited it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.notes.format.blocks import Block, BlockKind, read_blocks
from engine.notes.format.page import Page
from engine.notes.format.statement import write_marks

_OPENING = re.compile(r"<!-- MOON_([A-Z_]+)_BEGIN(?::(.*))? -->")


@dataclass(frozen=True)
class Part:
    """The lines between `<!-- MOON_<name>_BEGIN -->` and `<!-- MOON_<name>_END -->`."""

    name: str
    label: str = ""

    @classmethod
    def opened_by(cls, line: str) -> "Part | None":
        match = _OPENING.fullmatch(line.strip())
        return cls(match[1], match[2] or "") if match else None

    @property
    def begin(self) -> str:
        return f"<!-- MOON_{self.name}_BEGIN{':' * bool(self.label)}{self.label} -->"

    @property
    def end(self) -> str:
        return self.begin.replace("_BEGIN", "_END", 1)

    def span(self, lines: Sequence[str], blocks: Sequence[Block]) -> range:
        """Locate the part, with its opening marker. Unless the markers are one pair, no line is in it."""
        match self.markers_in(lines, blocks):
            case [begin], [end]:
                return range(begin, end)
        return range(0)

    def find(self, page: Page) -> range | None:
        """Locate the lines between the markers, in order to change them."""
        markers = (self.begin, self.end)
        last = max((at for at, line in enumerate(page.lines) if line.strip() in markers), default=-1)
        blocks = read_blocks(page.lines[: last + 1])
        if span := self.span(page.lines, blocks):
            return span[1:]
        if any(self.markers_in(page.lines, blocks)):
            # Guessing where the part ends could overwrite what a person wrote.
            raise InputError(f"{page.path} must have one {self.begin} and then one {self.end}, or neither")
        return None

    def find_or_add(self, page: Page) -> range:
        if (span := self.find(page)) is not None:
            return span
        page.start_block()
        page.append([self.begin, self.end], scaffolding=True)
        return range(len(page.lines) - 1, len(page.lines) - 1)

    def read(self, page: Page) -> list[str] | None:
        span = self.find(page)
        return None if span is None else page.lines[span.start : span.stop]

    def write(self, page: Page, lines: Sequence[str]) -> None:
        span = self.find_or_add(page)
        page.replace(span.start, span.stop, lines)

    def markers_in(self, lines: Sequence[str], blocks: Sequence[Block]) -> list[list[int]]:
        comments = [block.start for block in blocks if block.kind is BlockKind.COMMENT]
        return [[at for at in comments if lines[at].strip() == marker] for marker in (self.begin, self.end)]


DISTILLED = Part("MEMORY")


def sealed(lines: Sequence[str]) -> list[str]:
    """Append a hash of the lines. It ignores spacing, which editors change without anyone meaning to."""
    words = "".join("".join(lines).split()).encode(errors="replace")
    return [*lines, write_marks({"seal": hashlib.sha256(words).hexdigest()[:12]})]


def is_sealed(lines: Sequence[str]) -> bool:
    written = [line.strip() for line in lines if line.strip()]
    return written == sealed(written[:-1])
