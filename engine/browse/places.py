"""Where in a text a search matched, so that a hit opens at those words and an action acts on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from engine.common.refs import Ref
from engine.store.database import Store
from engine.text.split import Span
from engine.text.terms import UNSPACED, terms

_WORD = regex.compile(rf"[^\W_{UNSPACED}]+")  # unlike re's, its \w has the vowel signs of Indic scripts
_RUN = regex.compile(rf"[{UNSPACED}]+")
_ALPHABETIC = regex.compile(r"[\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}]")
_SHORTEST_PART, _SHORTEST_ALPHABETIC_PART = 2, 4  # anything less of a word matches by chance
_LEAD_CHARS = 40  # before the match, in a snippet


class Passage(NamedTuple):
    text: str
    line: int | None
    next_line: int | None


def passage_of(store: Store, ref: str, passage_id: int | None) -> Passage | None:
    """Gives nothing if the id has gone to other words since, as it may in a rebuild."""
    rows = store.query("browse/passage", id=passage_id) if passage_id else []
    return next((Passage(*rest) for owner, *rest in rows if Ref.parse(owner) == Ref.parse(ref)), None)


@dataclass(frozen=True)
class Sought:
    query: str = ""
    terms: frozenset[str] = frozenset()  # those searched for, with completions and near spellings

    @classmethod
    def of(cls, query: str | None, searched: Iterable[str] | None) -> "Sought":
        return cls(query or "", frozenset(searched or terms(query or "")))

    def spans(self, text: str) -> list[Span]:
        """Lists the stretches that match, in order and apart."""
        found = [word.span() for word in _WORD.finditer(text) if not self.terms.isdisjoint(terms(word[0]))]
        found += [span for run in _RUN.findall(self.query) for span in _unspaced_spans(run, text)]
        merged: list[Span] = []
        for start, end in sorted(found):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def pieces(self, text: str) -> Iterator[tuple[str, bool]]:
        """Cuts a text up, and tells of each piece whether it matches."""
        position = 0
        for start, end in self.spans(text):
            yield from ((text[position:start], False), (text[start:end], True))
            position = end
        yield text[position:], False

    def best(self, texts: Sequence[str]) -> int | None:
        """Picks the text with most of what was sought, if any has some."""
        shares = [len("".join({text[a:b].casefold() for a, b in self.spans(text)})) for text in texts]
        return shares.index(max(shares)) if any(shares) else None

    def snippet(self, text: str) -> str:
        """Opens near the longest match, so that a narrow screen shows it."""
        start, _ = max(self.spans(text), key=lambda span: span[1] - span[0], default=(0, 0))
        if start <= 2 * _LEAD_CHARS:
            return text
        lead = start - _LEAD_CHARS
        return "…" + text[max(lead, text.find(" ", lead, start) + 1) :]


def _unspaced_spans(run: str, text: str) -> list[Span]:
    """Such a script does not show where words end. So it is the whole run, or else each long enough part."""
    size = _SHORTEST_ALPHABETIC_PART if _ALPHABETIC.match(run) else _SHORTEST_PART
    parts = [run] if run in text else [run[start : start + size] for start in range(len(run) - size + 1)]
    patterns = (regex.escape(part) + r"\p{M}*" for part in parts if terms(part))
    return [found.span() for pattern in patterns for found in regex.finditer(pattern, text)]
