"""How a passage is quoted: only the part needed, with prose on one line and code on lines of its own."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from engine.text.noise import PACKET_TITLE, QUOTE_INDENT
from engine.text.split import Span, on_one_line, part_spans, sentence_spans, split_spans

EXCERPT_CHARS = 200  # about two sentences: enough to be understood alone
_SLACK = 30  # a smaller saving is not worth a cut
_LONGEST_PIECE = 90
_BY_MEANING, _BY_WORDS = 12, 4  # what each adds to the log-odds that a piece is the one needed
_ANYWHERE = 0.08  # the chance that both mislead. So a likely passage is quoted whole
_LINE_BREAK = f"\n{QUOTE_INDENT}"

# A fence, a table row, a comment, an indented line that is no list item, or a statement's end.
_CODE_OR_TABLE = re.compile(
    r"^(?: {0,8}(?:```|~~~|\||#!|# |// )|(?: {4}|\t)\s{0,40}+(?![-*+•] |\d+[.)] )\S)|[{;]$", re.MULTILINE
)
_OPENS_BLOCK = ("```", "~~~", "|", "#")
_LIKE_THE_PACKETS_OWN = re.compile(rf"\s*(?:##|[-*•] \[\w+[\d:]\]|{PACKET_TITLE})")


class Bearing(NamedTuple):
    """What tells which piece of a passage bears on the prompt."""

    idfs: Mapping[str, int] = {}  # of the prompt's terms
    parts: Sequence[float] = ()  # each part's cosine to the prompt, where they have vectors

    def shares(self, text: str, spans: Sequence[Span]) -> list[float]:
        """For each span, the chance that what is needed lies at any one of its characters."""
        parts = list(zip(part_spans(text), self.parts, strict=False)) if self.parts else []
        whole_idf, odds = sum(self.idfs.values()) or 1, []
        for start, end in spans:
            piece = text[start:end].lower()
            words = sum(idf for term, idf in self.idfs.items() if term in piece) / whole_idf
            meaning = next((cosine for (_, part_end), cosine in parts if start < part_end), 0)
            odds.append(math.exp(_BY_MEANING * meaning + _BY_WORDS * words))
        total = sum(each * (end - start) for each, (start, end) in zip(odds, spans, strict=True))
        return [(1 - _ANYWHERE) * each / total + _ANYWHERE / len(text) for each in odds]


def verbatim(text: str) -> str:
    """Lays a text out so that none of its lines can pass for a heading or for another quotation."""
    if not _is_code_or_table(text):
        return on_one_line(text)
    lines: list[str] = [""] if text.startswith(_OPENS_BLOCK) else []
    for line in filter(str.strip, text.splitlines()):
        if lines and _LIKE_THE_PACKETS_OWN.match(line):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line.rstrip())
    return _LINE_BREAK.join(lines)


def excerpt(text: str, bearing: Bearing, chars: int = EXCERPT_CHARS, least_share: float = 1) -> str:
    """Quotes the piece that bears most on the prompt, and about `chars` in all. Each cut is marked.

    It goes on to any other piece whose share, as `Bearing` gives it, is at least `least_share`.
    """
    if len(text) <= chars + _SLACK:
        return verbatim(text)
    is_lines = _is_code_or_table(text)  # half a command is worse than none
    spans = _line_spans(text) if is_lines else _prose_spans(text)
    shares = bearing.shares(text, spans)
    wanted = [shares.index(max(shares)), *(i for i, share in enumerate(shares) if share >= least_share)]
    first, last = min(wanted), max(wanted)
    while spans[last][1] - spans[first][0] < chars and last - first + 1 < len(spans):
        if last + 1 == len(spans) or (first and shares[first - 1] > shares[last + 1]):
            first -= 1
        else:
            last += 1
    start, end = spans[first][0], spans[last][1]
    if len(text) - (end - start) <= _SLACK:
        return verbatim(text)
    opening, closing = "…" * (first > 0), "…" * (last + 1 < len(spans))
    if not is_lines:
        return opening + on_one_line(text[start:end]) + closing
    if first and text.startswith("|"):  # a table's rows need its header
        opening = text[: spans[0][1]] + "…" * (first > 1)
    return verbatim(f"{opening}\n{text[start:end]}\n{closing}".strip("\n"))


def _line_spans(text: str) -> list[Span]:
    return list(pairwise(accumulate(map(len, text.splitlines(keepends=True)), initial=0)))


def _prose_spans(text: str) -> list[Span]:
    return [
        (start + begins, start + ends)
        for start, end in sentence_spans(text)
        for begins, ends in split_spans(text[start:end], _LONGEST_PIECE)
    ]


def _is_code_or_table(text: str) -> bool:
    return "\n" in text and _CODE_OR_TABLE.search(text) is not None
