"""How a passage is quoted: only the part needed, with prose on one line and code on lines of its own."""

import re
from collections.abc import Mapping

from engine.recall.render import one_line
from engine.text.noise import PACKET_TITLE, QUOTE_INDENT
from engine.text.split import sentence_spans, split_spans

EXCERPT_CHARS = 200  # about two sentences: enough to be understood alone
_SLACK = 60  # a smaller saving is not worth a cut
_LONGEST_PART = 120
_LINE_BREAK = f"\n{QUOTE_INDENT}"

# A fence, a table row, a comment, an indented line that is no list item, or a statement's end.
_CODE_OR_TABLE = re.compile(
    r"^(?: {0,8}(?:```|~~~|\||#!|# |// )|(?: {4}|\t)\s{0,40}+(?![-*+•] |\d+[.)] )\S)|[{;]$", re.MULTILINE
)
_OPENS_BLOCK = ("```", "~~~", "|", "#")
_LIKE_THE_PACKETS_OWN = re.compile(rf"\s*(?:##|[-*•] \[\w+[\d:]\]|{PACKET_TITLE})")


def verbatim(text: str) -> str:
    """Lays a text out so that none of its lines can pass for a heading or for another quotation."""
    if not _is_code_or_table(text):
        return one_line(text)
    lines: list[str] = [""] if text.startswith(_OPENS_BLOCK) else []
    for line in filter(str.strip, text.splitlines()):
        if lines and _LIKE_THE_PACKETS_OWN.match(line):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line.rstrip())
    return _LINE_BREAK.join(lines)


def excerpt(text: str, idfs: Mapping[str, int], chars: int = EXCERPT_CHARS) -> str:
    """Quotes about `chars` around the part with the prompt's most telling words. Each cut is marked."""
    if len(text) <= chars + _SLACK:
        return verbatim(text)
    if _is_code_or_table(text):  # half a command is worse than none, and a table's rows need its header
        lines = text.splitlines()
        first, last = _best_run(lines, idfs, chars)
        header = [lines[0]] if first and lines[0].startswith("|") else []
        kept = [*header, *["…"] * (first > len(header)), *lines[first:last], *["…"] * (last < len(lines))]
        return verbatim("\n".join(kept))
    spans = [
        (start + begins, start + ends)
        for start, end in sentence_spans(text)
        for begins, ends in split_spans(text[start:end], _LONGEST_PART)
    ]
    first, last = _best_run([text[start:end] for start, end in spans], idfs, chars)
    return (
        "…" * (first > 0) + one_line(text[spans[first][0] : spans[last - 1][1]]) + "…" * (last < len(spans))
    )


def _best_run(parts: list[str], idfs: Mapping[str, int], chars: int) -> tuple[int, int]:
    """Grows from the best part towards the better neighbour, and else forwards."""
    worth = [sum(idf for term, idf in idfs.items() if term in part) for part in map(str.lower, parts)]
    first = worth.index(max(worth))
    last = first + 1
    while sum(map(len, parts[first:last])) < chars and last - first < len(parts):
        if last == len(parts) or (first and worth[first - 1] > worth[last]):
            first -= 1
        else:
            last += 1
    return first, last


def _is_code_or_table(text: str) -> bool:
    return "\n" in text and _CODE_OR_TABLE.search(text) is not None
