"""Telling generated text from a person's: markers say where it stands, a seal that it is unedited."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.workspace.blocks import BlockKind, read_blocks
from engine.workspace.page import Page
from engine.workspace.placing import start_block
from engine.workspace.statement import write_marks


@dataclass(frozen=True)
class Part:
    """The lines between `<!-- MOON_<name>_BEGIN -->` and `<!-- MOON_<name>_END -->`."""

    name: str
    label: str = ""

    def find(self, page: Page) -> range | None:
        comments = [block.start for block in read_blocks(page.lines) if block.kind is BlockKind.COMMENT]
        begin, end = self.around([])
        begins = [line for line in comments if page.lines[line].strip() == begin]
        ends = [line for line in comments if page.lines[line].strip() == end]
        if not begins and not ends:
            return None
        if len(begins) != 1 or len(ends) != 1 or ends < begins:
            # Guessing where the part ends could overwrite what a person wrote.
            raise InputError(f"{page.path} must have one {begin} and then one {end}, or neither")
        return range(begins[0] + 1, ends[0])

    def find_or_add(self, page: Page) -> range:
        if (span := self.find(page)) is not None:
            return span
        start_block(page)
        page.append(self.around([]), scaffolding=True)
        return range(len(page.lines) - 1, len(page.lines) - 1)

    def read(self, page: Page) -> list[str] | None:
        span = self.find(page)
        return None if span is None else page.lines[span.start : span.stop]

    def write(self, page: Page, lines: Sequence[str]) -> None:
        span = self.find_or_add(page)
        page.replace(span.start, span.stop, lines)

    def around(self, lines: Sequence[str]) -> list[str]:
        label = f":{self.label}" if self.label else ""
        return [f"<!-- MOON_{self.name}_BEGIN{label} -->", *lines, f"<!-- MOON_{self.name}_END{label} -->"]


def sealed(lines: Sequence[str]) -> list[str]:
    """The lines and a hash of them. It ignores spacing, which editors change without anyone meaning to."""
    words = "".join("".join(lines).split()).encode(errors="replace")
    return [*lines, write_marks({"seal": hashlib.sha256(words).hexdigest()[:12]})]


def is_sealed(lines: Sequence[str]) -> bool:
    written = [line.strip() for line in lines if line.strip()]
    return written == sealed(written[:-1])
