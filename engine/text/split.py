"""Where sentences end, and how to cut a long text into passages at the most natural boundaries."""

import re
from collections.abc import Iterator
from itertools import pairwise

from engine.text.languages import Words

PASSAGE_CHARS = 500
_MOST_PARTS = 8
_LEAST_PART_BYTES, _LEAST_REST = 70, 30  # bytes tell how much a text says, in any script

Span = tuple[int, int]

_CLOSING = r"""["'”’»)\]」』）]"""
_TERMINATOR = re.compile(rf"[.!?؟۔।]{_CLOSING}?\s|[。！？]++{_CLOSING}?|\n")
_LONGEST_ABBREVIATION = 8
_LAST_WORD = re.compile(r"(?<![\w.'’/-])[^\W\d][\w.]*+\Z")
_NEXT_WORD = re.compile(r" *+(\w{0,20})")
_PARAGRAPH_END = re.compile(r"\n\s?\n")
_CLAUSE_END = re.compile(r"[,;:]\s|[，、：；]")
_SPACE = re.compile(r"\s")
_VISIBLE = re.compile(r"\S")


def sentence_ends(text: str, start: int = 0, end: int | None = None) -> list[int]:
    """Find the offset just past each sentence that ends within `text[start:end]`. A line break ends one."""
    terminators = _TERMINATOR.finditer(text, start, len(text) if end is None else end)
    return [match.end() for match in terminators if not (match[0] == ". " and _abbreviates(text, match))]


def sentence_spans(text: str) -> list[Span]:
    """Divide all of `text` into sentences. Each keeps the space after it."""
    return [(start, end) for start, end in pairwise([0, *sentence_ends(text), len(text)]) if start < end]


def sentences(text: str) -> list[str]:
    """Split `text` into sentences that, joined, give it back."""
    return [text[start:end] for start, end in sentence_spans(text)]


def part_spans(passage: str) -> list[Span]:
    """Divide a passage into at most eight runs of sentences, each long enough to mean something alone."""
    least, starts = max(_LEAST_PART_BYTES, len(passage.encode()) / _MOST_PARTS), [0]
    for end in sentence_ends(passage):
        if len(passage[starts[-1] : end].encode()) >= least and len(passage[end:].encode()) >= _LEAST_REST:
            starts.append(end)
    return list(pairwise([*starts, len(passage)]))


def _abbreviates(text: str, stop: re.Match[str]) -> bool:
    """Tell whether a full stop belongs to an abbreviation or an initial in mid-sentence."""
    before = _LAST_WORD.search(text, max(0, stop.start() - _LONGEST_ABBREVIATION), stop.start())
    word = before[0] if before else ""
    if word in Words.TITLES:
        return True
    if word not in Words.ABBREVIATIONS and not (len(word) == 1 and word.isupper()):
        return False
    # "Elm St. We moved" has an end and "St. Louis" has none: only a sentence capitalises a stop word.
    after = _NEXT_WORD.match(text, stop.end())
    following = after[1] if after else ""
    return not (following.istitle() and following.lower() in Words.STOP_WORDS)


def split_spans(text: str, limit: int = PASSAGE_CHARS) -> list[Span]:
    """Cut `text` into spans of at most `limit` characters, which lose only the space between them."""
    spans = []
    position = 0
    while visible := _VISIBLE.search(text, position):
        start = visible.start()
        position = len(text)
        if position - start > limit:
            position = next(filter(None, _boundaries(text, start + limit // 2, start + limit)))[-1]
        spans.append((start, start + len(text[start:position].rstrip())))
    return spans


def _boundaries(text: str, start: int, end: int) -> Iterator[list[int]]:
    """Yield the places to cut, the best kind first."""
    yield [match.end() for match in _PARAGRAPH_END.finditer(text, start, end)]
    yield sentence_ends(text, start, end)
    yield [match.end() for match in _CLAUSE_END.finditer(text, start, end)]
    yield [match.end() for match in _SPACE.finditer(text, start, end)]
    yield [end]


def on_one_line(text: str, limit: int | None = None) -> str:
    """With no line breaks, a text cannot pass for a heading or a quotation. An ellipsis shows a cut."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else f"{line[:limit]}…"
