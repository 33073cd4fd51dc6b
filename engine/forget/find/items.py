"""The units that a forget chooses among: messages, and the paragraphs, items and rows of Markdown."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from engine.chats.forget_calls import ToolCall
from engine.notes.format.blocks import BlockKind
from engine.notes.format.entries import Entry
from engine.store.models import Fact, Session
from engine.text.split import Span, sentence_spans
from engine.text.terms import terms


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
    is_foreign: bool  # it is another agent's: never shown, and erased only as a repeat

    @cached_property
    def sentences(self) -> list[Span]:
        """The span of each sentence, without the space around it."""
        parts = ((start, self.prose[start:end]) for start, end in sentence_spans(self.prose))
        return [
            (start + len(part) - len(part.lstrip()), start + len(part.rstrip()))
            for start, part in parts
            if part.strip()
        ]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.prose))

    def quote(self, span: Span) -> str:
        return self.prose[span[0] : span[1]]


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
