"""What programs write into notes: OpenClaw, Git, Excalidraw and the engine itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from engine.notes.format.blocks import front_matter_end
from engine.notes.format.dating import parse_stamp
from engine.notes.format.generated import Part
from engine.text.noise import strip_noise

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
_OPENING = re.compile(r"<{7}(?: |$)")
_OTHER_SIDE = re.compile(r"={7}$|\|{7}(?: |$)")
_CLOSING = re.compile(r">{7}(?: |$)")
_DRAWING_DATA = re.compile(r"##? (?:Element Links|Embedded [Ff]iles|Drawing)$")
_DRAWING_MARKUP = re.compile(r"^(?:%%|==⚠.*|##? (?:Excalidraw Data|Text Elements))$| \^[\w-]{8,}$")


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
        if _OPENING.match(line):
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
