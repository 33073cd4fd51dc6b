"""The part of a long passage that a packet has room for."""

from collections.abc import Sequence

from engine.text.noise import QUOTE_INDENT
from engine.text.split import sentence_ends

SHORTEST_EXCERPT = 200  # about two sentences: enough to be understood alone
_SLACK = 40  # how far an excerpt may stretch to end, or begin, with a sentence
_LEAD_IN = 120
_LINE_BREAK = f"\n{QUOTE_INDENT}"  # as `verbatim` lays out code and tables


def excerpt(text: str, rarest_first: Sequence[str]) -> str:
    """Cuts word for word, from the sentence with the query's rarest term. An ellipsis marks each cut."""
    if len(text) <= SHORTEST_EXCERPT + _SLACK:
        return text
    lowered = text.lower()
    focus = next((at for term in rarest_first if (at := lowered.find(term)) >= 0), 0)
    if "\n" in text:
        return _whole_lines(text, focus)
    start = _start_before(text, min(focus, len(text) - SHORTEST_EXCERPT))
    end = _end_after(text, max(start + SHORTEST_EXCERPT, focus + _SLACK))
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def _whole_lines(text: str, focus: int) -> str:
    """Half a command is worse than none, and a table's rows need its header."""
    first, *rest = text.split(_LINE_BREAK)
    lines = [first, *rest] if first else rest
    start = end = max(text.count("\n", 0, focus) - (not first), 0)
    while sum(map(len, lines[start:end])) < SHORTEST_EXCERPT and (start, end) != (0, len(lines)):
        start, end = (start, end + 1) if end < len(lines) else (start - 1, end)
    header = [lines[0]] if start and lines[0].startswith("|") else []
    kept = [*header, *["…"] * (start > len(header)), *lines[start:end], *["…"] * (end < len(lines))]
    return _LINE_BREAK.join(kept if first else ["", *kept])


def _start_before(text: str, position: int) -> int:
    earliest = max(0, position - _LEAD_IN)
    ends = sentence_ends(text, earliest, position)
    if ends or not earliest:
        return ends[-1] if ends else 0
    return text.find(" ", position - _SLACK, position) + 1 or position - _SLACK


def _end_after(text: str, position: int) -> int:
    if len(text) <= position + _SLACK:
        return len(text)
    if ends := sentence_ends(text, position, position + _SLACK):
        return ends[0]
    return max(position, text.find(" ", position, position + _SLACK))
