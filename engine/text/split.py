"""Cuts text into pieces at the most natural boundary that a size limit allows."""

import re

PASSAGE_CHARS = 500

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"""[.!?]["')\]]?\s|[。！？；]|\n""")
# Best first: paragraph, line or sentence, clause, word.
_BOUNDARIES = [re.compile(r"\n\s?\n"), _SENTENCE_END, re.compile(r"[,;:]\s|[，、：]"), re.compile(r"\s")]
_VISIBLE = re.compile(r"\S")


def split_spans(text: str, limit: int = PASSAGE_CHARS) -> list[Span]:
    """Spans of at most `limit` characters that together hold everything but surrounding space."""
    spans = []
    position = 0
    while visible := _VISIBLE.search(text, position):
        start = visible.start()
        position = len(text) if len(text) - start <= limit else _last_boundary(text, start, limit)
        spans.append((start, start + len(text[start:position].rstrip())))
    return spans


def _last_boundary(text: str, start: int, limit: int) -> int:
    for boundary in _BOUNDARIES:
        if ends := [match.end() for match in boundary.finditer(text, start + limit // 2, start + limit)]:
            return ends[-1]
    return start + limit


def sentences(text: str) -> list[str]:
    """Each keeps the space after it, so that joining them gives the text back."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]
