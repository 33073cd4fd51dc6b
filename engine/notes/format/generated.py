"""What programs write into notes: the engine itself, OpenClaw, Git and Excalidraw.

Markers say where the engine's own text stands, and a seal says that nobody has edited it.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from engine.errors import InputError
from engine.notes.format.blocks import Block, BlockKind, read_blocks
from engine.notes.format.dating import parse_stamp
from engine.notes.format.front_matter import front_matter_end
from engine.notes.format.page import Page
from engine.notes.format.statement import write_marks
from engine.text.noise import strip_noise

ANCHOR = "- session_id="  # opens the line that lists a logged chat's topics

_OPENING = re.compile(r"<!-- MOON_([A-Z_]+)_BEGIN(?::(.*))? -->")
# These parts copy text that is indexed elsewhere, as do dreams and the packets of other memory plugins.
_COPIES = ("SESSION", "ENTITY_ANCHORS", "REVIEW")
_DREAM_OPENING = re.compile(r"<!-- openclaw:dreaming:\w++:start -->")
_SESSION_KEY = re.compile(r"[-*] \*\*Session Key:?\*\*:?\s*+`?([^\s`]++)", re.IGNORECASE)
_SESSION_ID = re.compile(r"[-*] \*\*Session ID:?\*\*:?\s*+`?([^\s`]++)", re.IGNORECASE)
_SESSION_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?) ?(?:UTC|GMT|Z)(?:([+-])(\d\d?)(?::?(\d\d))?)?"
)
_TURN = re.compile(r"(user|assistant):(?:\s|$)")
_HEADER_LINE = re.compile(
    r"# Session:|[-*] \*\*(?:Session Key|Session ID|Source|Reason)|## Conversation Summary"
)
_HEADER_LINES = 12
_CONFLICT = re.compile(r"<{7}(?: |$)")
_OTHER_SIDE = re.compile(r"={7}$|\|{7}(?: |$)")
_CLOSING = re.compile(r">{7}(?: |$)")
_DRAWING_DATA = re.compile(r"##? (?:Element Links|Embedded [Ff]iles|Drawing)$")
_DRAWING_MARKUP = re.compile(r"^(?:%%|==⚠.*|##? (?:Excalidraw Data|Text Elements))$| \^[\w-]{8,}$")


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


@dataclass(frozen=True)
class Snapshot:
    """Raw dialogue that the host saved at a /new."""

    session_key: str
    session_id: str | None
    at: int | None
    turns: list[tuple[int, str, str]]  # the line, role and text of each


def blank_copies(lines: Sequence[str]) -> list[str]:
    """The same lines, with every marked copy emptied. A span that never closes is left as text."""
    kept = list(lines)
    opened_at, closing = 0, None
    for position, line in enumerate(lines):
        if "<" not in line:
            continue
        marker = line.strip()
        if marker == closing:
            kept[opened_at : position + 1] = [""] * (position + 1 - opened_at)
            closing = None
        elif (expected := _closing_of(marker)) and not (closing and marker.startswith("<relevant")):
            opened_at, closing = position, expected
    return kept


def read_snapshot(lines: Sequence[str]) -> Snapshot | None:
    header = [line.strip() for line in lines[:_HEADER_LINES] if line.strip()]
    if not header or not header[0].lower().startswith("# session:"):
        return None
    key = next((match[1] for line in header if (match := _SESSION_KEY.match(line))), None)
    name = next((match[1] for line in header if (match := _SESSION_ID.match(line))), None)
    return Snapshot(key, name, _session_time(header[0]), list(_turns(lines))) if key else None


def _closing_of(line: str) -> str | None:
    """Give the line that ends the copy which `line` opens, if it opens one."""
    if part := Part.opened_by(line):
        return part.end if part.name in _COPIES else None
    if _DREAM_OPENING.fullmatch(line):
        return line.replace(":start", ":end")
    return "</relevant-memories>" if line == "<relevant-memories>" else None


def _session_time(title: str) -> int | None:
    match = _SESSION_TIME.search(title)
    if not match:
        return None
    local, sign, hours, minutes = match.groups()
    return parse_stamp(f"{local}{sign or '+'}{int(hours or 0):02}:{minutes or '00'}")


def _turns(lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    starts = [position for position, line in enumerate(lines) if _TURN.match(line)]
    preamble = [line for line in lines[: starts[0] if starts else None] if not _HEADER_LINE.match(line)]
    if summary := strip_noise("\n".join(preamble)):
        yield 0, "assistant", summary
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        role, _, opening = lines[start].partition(":")
        if text := strip_noise("\n".join([opening.lstrip(), *lines[start + 1 : end]])):
            yield start, role, text


def first_side_only(lines: Sequence[str]) -> list[str]:
    """The same lines, with the markers of each conflict and its incoming side emptied."""
    kept = list(lines)
    opened_at = other_side_at = None
    for position, line in enumerate(lines):
        if _CONFLICT.match(line):
            opened_at, other_side_at = position, None
        elif opened_at is None:
            continue
        elif other_side_at is None and _OTHER_SIDE.match(line):
            other_side_at = position
        elif other_side_at is not None and _CLOSING.match(line):
            kept[opened_at] = ""
            kept[other_side_at : position + 1] = [""] * (position + 1 - other_side_at)
            opened_at = None
    return kept


def own_text(lines: list[str]) -> list[str]:
    """One side of each conflict, and of an Excalidraw note only the words: its shapes are pages of JSON."""
    start = front_matter_end(lines := first_side_only(lines))
    if not any(line.startswith("excalidraw-plugin:") for line in lines[:start]):
        return lines
    words = takewhile(lambda line: not _DRAWING_DATA.match(line), lines[start:])
    return [""] * start + [_DRAWING_MARKUP.sub("", line) for line in words]


def session_blocks(lines: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yields each logged chat's label, and its lines between the markers, or to the end if one is missing."""
    opened: dict[str, tuple[str, int]] = {}
    for at, line in enumerate(lines):
        if (part := Part.opened_by(line)) and part.name == "SESSION":
            opened.setdefault(part.end, (part.label, at + 1))
        elif closed := opened.pop(line.strip(), None):
            yield closed[0], range(closed[1], at)
    yield from ((label, range(start, len(lines))) for label, start in opened.values())
