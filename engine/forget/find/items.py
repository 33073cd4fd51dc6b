"""The units that a forget chooses among, messages and blocks of Markdown, and what it takes from each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from engine.chats.message import ToolCall
from engine.notes.format.blocks import BlockKind
from engine.notes.format.entries import Entry
from engine.store.models import Fact, Session
from engine.text.noise import strip_noise
from engine.text.split import Span, sentence_spans
from engine.text.terms import words

_ERASED_BY_THE_LINE = (BlockKind.FENCE, BlockKind.FRONT_MATTER)
_LABEL = re.compile(
    r" (?:key|topic)=(\S++)(?=[^<>]*+>)|^\*(?:stable_fact_key|topic):(.*)|(?<=```|~~~)([^`~].*)"
)


class Author(Enum):
    OWNER = auto()
    GUEST = auto()
    ASSISTANT = auto()
    PROGRAM = auto()  # a tool's output, or a copy that the engine or the host wrote into a file

    @property
    def is_person(self) -> bool:
        return self in (Author.OWNER, Author.GUEST)


@dataclass(frozen=True, eq=False, kw_only=True)
class Item:
    ref: str  # what the owner types to name it
    place: str
    text: str
    prose: str  # the text with its markup blanked out, so that offsets hold for both
    author: Author
    audience: str
    is_foreign: bool  # it is not the caller's to change: never shown, and erased only as a repeat
    is_quotation: bool = False  # a daily file's copy of a message, with which it goes or stays

    @cached_property
    def sentences(self) -> list[Span]:
        """The span of each sentence, without the space around it."""
        parts = ((start, self.prose[start:end]) for start, end in sentence_spans(self.prose))
        return [
            (start + len(part) - len(part.lstrip()), start + len(part.rstrip()))
            for start, part in parts
            if part.strip()
        ]

    def quote(self, span: Span) -> str:
        return self.prose[span[0] : span[1]]

    def sentences_that(self, test: Callable[[str], object]) -> list[Span]:
        return [span for span in self.sentences if test(self.quote(span))]


@dataclass(frozen=True, eq=False, kw_only=True)
class MessageItem(Item):
    """Its text goes on, after `spoken_chars`, with its thinking and the arguments of its tool calls."""

    id: int
    at: int
    role: str
    session: Session
    speaker: str | None
    spoken_chars: int
    calls: tuple[ToolCall, ...]
    tool_call_id: str | None
    is_error: bool


@dataclass(frozen=True, eq=False)
class StoredTurn:
    """A prompt and what follows it, up to the next prompt."""

    messages: list[MessageItem] = field(default_factory=list)

    @property
    def prompt(self) -> MessageItem | None:
        """None if it has been forgotten, or was never recorded."""
        return self.messages[0] if self.messages[0].role == "user" else None

    def after(self, message: MessageItem) -> list[MessageItem]:
        return self.messages[self.messages.index(message) + 1 :]

    @cached_property
    def previews_a_forget(self) -> bool:
        return any(call.forget_mode for message in self.messages for call in message.calls)


@dataclass(frozen=True, eq=False, kw_only=True)
class NoteItem(Item):
    """A heading, a paragraph, a list item without its children, or one line of any other block."""

    path: str
    kind: BlockKind
    start: int  # its lines, counted from 0
    end: int
    reach: int  # the end of what stands under it: an item's children, or a heading's section
    headings: tuple[str, ...]
    entry: Entry | None  # the fact that it is part of
    fact: Fact | None  # that fact's row, if the file is one that is imported
    citation: str | None  # of the message that it quotes, or was drawn from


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
        touched = (each for each in item.sentences if any(a < each[1] and each[0] < b for a, b in matches))
        return cls.of_spans(item, reason, touched, item.quote(matches[0]))

    @property
    def erased_text(self) -> str:
        return self.item.prose if self.spans is None else "\n".join(map(self.item.quote, self.spans))

    @property
    def kept_text(self) -> str:
        if self.spans is None:
            return ""
        bounds = [0, *(bound for span in self.spans for bound in span), len(self.item.prose)]
        return "\n".join(map(self.item.quote, zip(bounds[::2], bounds[1::2], strict=True)))


class Erased(dict[Item, Erasure]):
    """All that a plan takes from each item."""

    def add(self, erasures: Iterable[Erasure]) -> None:
        """An item's first erasure gives the reason, unless a later one takes it whole."""
        for erasure in list(erasures):  # a finder may be reading this
            item, earlier = erasure.item, self.setdefault(erasure.item, erasure)
            if earlier.spans and not erasure.spans:
                self[item] = erasure
            elif earlier.spans and erasure.spans and earlier is not erasure:
                spans = earlier.spans + erasure.spans
                self[item] = Erasure.of_spans(item, earlier.reason, spans, earlier.match)

    def is_gone(self, item: Item) -> bool:
        return item in self and self[item].spans is None

    def kept_of(self, item: Item) -> str:
        return self[item].kept_text if item in self else item.prose

    @property
    def messages(self) -> list[MessageItem]:
        return [item for item in self if isinstance(item, MessageItem)]

    @property
    def notes(self) -> list[NoteItem]:
        return [item for item in self if isinstance(item, NoteItem)]


def _joined(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sort spans, and join those with only space between them."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def words_in_markup(item: NoteItem) -> Iterator[tuple[Span, str]]:
    """Find people's words within markup: a fact's key and topic, and a code block's title."""
    for label in _LABEL.finditer(item.text):
        if not item.quote(label.span()).strip():
            yield label.span(), "".join(label.groups(""))


@dataclass(frozen=True, eq=False)
class NoteFile:
    path: str
    lines: Sequence[str]
    items: list[NoteItem]
    document_id: int | None  # None for a file that is not imported, such as TOOLS.md
    session_name: str | None  # of the session that it is the host's snapshot of
    is_valid_text: bool

    def under(self, item: NoteItem) -> list[NoteItem]:
        """List an item's children, a heading's section, or the rest of a table or a code block."""
        position = self.items.index(item) + 1
        end = next((n for n in range(position, len(self.items)) if self.items[n].start >= item.reach), None)
        return self.items[position:end]

    def whole_fact(self, note: NoteItem) -> list[NoteItem]:
        return [item for item in self.items if item.entry is note.entry] if note.entry else [note]
