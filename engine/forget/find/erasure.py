"""One thing that a forget erases, or lists, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.forget.find.items import Item, NoteItem
from engine.notes.format.blocks import BlockKind
from engine.text.noise import strip_noise
from engine.text.split import Span
from engine.text.words import words

_ERASED_BY_THE_LINE = (BlockKind.FENCE, BlockKind.FRONT_MATTER)


@dataclass(frozen=True)
class Erasure:
    item: Item
    reason: str
    spans: tuple[Span, ...] | None = None  # None for the whole item
    match: str = ""  # the words by which it was found

    @classmethod
    def of_spans(cls, item: Item, reason: str, spans: Iterable[Span], match: str = "") -> "Erasure":
        """Erase parts of an item, or all of it if they leave nothing."""
        part = cls(item, reason, _joined(item.text, spans), match)
        is_code = isinstance(item, NoteItem) and item.kind in _ERASED_BY_THE_LINE
        is_emptied = words(part.erased_text) and not words(strip_noise(part.kept_text))
        return cls(item, reason, None, match) if is_code or is_emptied else part

    @classmethod
    def of_sentences(cls, item: Item, reason: str, matches: list[Span]) -> "Erasure":
        """Erase each sentence that one of `matches` touches."""
        return cls.of_spans(item, reason, sentences_touched(item, matches), item.quote(matches[0]))

    @property
    def erased_text(self) -> str:
        return self.item.prose if self.spans is None else "\n".join(map(self.item.quote, self.spans))

    @property
    def kept_text(self) -> str:
        if self.spans is None:
            return ""
        bounds = [0, *(bound for span in self.spans for bound in span), len(self.item.prose)]
        return "\n".join(map(self.item.quote, zip(bounds[::2], bounds[1::2], strict=True)))


@dataclass(frozen=True)
class Related:
    """It may belong with what is erased. It stays unless the owner adds it."""

    item: Item
    reason: str
    text: str


def merged(erasures: Iterable[Erasure]) -> dict[Item, Erasure]:
    """Combine the erasures of each item. The first gives the reason, unless a later one takes it whole."""
    by_item: dict[Item, Erasure] = {}
    for erasure in erasures:
        earlier = by_item.setdefault(erasure.item, erasure)
        if earlier is erasure or earlier.spans is None:
            continue
        by_item[erasure.item] = (
            erasure
            if erasure.spans is None
            else Erasure.of_spans(erasure.item, earlier.reason, earlier.spans + erasure.spans, earlier.match)
        )
    return by_item


def sentences_touched(item: Item, matches: list[Span]) -> Iterator[Span]:
    waiting = sorted(matches, reverse=True)
    for start, end in item.sentences:
        while waiting and waiting[-1][1] <= start:
            waiting.pop()
        if waiting and waiting[-1][0] < end:
            yield start, end


def _joined(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sort spans, and join those with only space between them."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)
