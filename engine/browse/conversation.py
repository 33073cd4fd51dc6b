"""A stretch of one session, read around a message or behind a summary. All need an open transaction."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from peewee import Tuple

from engine.browse.places import Passage, Sought
from engine.chats.compaction.chat import Chat
from engine.chats.projection import tool_calls
from engine.chats.speakers import speaker_label
from engine.notes.statements import statement_ref
from engine.store.database import Store
from engine.store.models import Message, Session, Summary
from engine.text.noise import strip_noise
from engine.text.split import sentence_spans

PAGE_MESSAGES = 30
LEAD_MESSAGES = 6  # shown before the message that was asked for
_MESSAGE_CHARS = 4_000
_PACKET_WITHIN_MS = 120_000  # the host stamps a prompt at about the time that it asks for the packet

_PLACE = Tuple(Message.at, Message.id)
_READABLE = (Message.noise == 0) & (Message.forgotten == 0)


@dataclass(frozen=True)
class ShownMessage:
    ref: str
    at: datetime
    origin: str
    speaker: str
    text: str
    is_cut: bool  # `expand` has the rest
    is_work: bool  # a coding client's command, error or edit
    calls: list[str]  # the tools that it called
    packet: str | None  # the ref of the packet that came with this prompt


@dataclass(frozen=True)
class Focus:
    """The words of a message that a search led to, with what stands around them."""

    before: str
    words: str
    after: str
    ref: str  # for an action on just those words


class MessagePage(NamedTuple):
    messages: list[Message]
    earlier: str | None  # the ref at which the page before starts
    later: str | None


def readable(*conditions: Any) -> Any:
    """Makes a query for messages, without heartbeats and those that were forgotten."""
    return Message.select().where(_READABLE, *conditions)


def behind(summary: Summary) -> Any:
    """Makes a query for the messages that a summary was made from."""
    read = Chat.of(summary).messages(summary.audience)
    return read.where(_READABLE, Message.id <= summary.last_message_id)


def stretch_from(messages: Any, anchor: Message | None, lead: int) -> MessagePage:
    """Gives the page of a query's messages that starts `lead` before the anchor, or else the first page."""
    at, place = (anchor.at, Tuple(anchor.at, anchor.id)) if anchor else (0, Tuple(0, 0))
    backwards = messages.where(Message.at <= at, place > _PLACE)
    before = list(backwards.order_by(Message.at.desc(), Message.id.desc()).limit(lead + PAGE_MESSAGES))
    forwards = messages.where(Message.at >= at, place <= _PLACE)
    shown = [*reversed(before[:lead]), *forwards.order_by(Message.at, Message.id).limit(PAGE_MESSAGES + 1)]
    earlier = f"m{before[-1].id}" if len(before) > lead else None
    later = f"m{shown[PAGE_MESSAGES].id}" if len(shown) > PAGE_MESSAGES else None
    return MessagePage(shown[:PAGE_MESSAGES], earlier, later)


def focus_in(message: Message, passage: Passage, sought: Sought) -> Focus | None:
    """The passage's sentence that matches best. For a match by meaning, it is the whole passage."""
    text = _shown_text(message)
    if (start := text.find(passage.text)) < 0:
        return None
    end = start + len(passage.text)
    spans = [span for span in sentence_spans(text) if span[0] < end and span[1] > start]
    if (best := sought.best([text[max(a, start) : min(b, end)] for a, b in spans])) is not None:
        spans = [spans[best]]
    start, end = spans[0][0], spans[-1][1]
    ref = statement_ref(message.id, message.text, text[start:end]) if len(spans) == 1 else f"m{message.id}"
    room = _MESSAGE_CHARS // 2
    before, after = text[max(0, start - room) : start], text[end : end + room]
    return Focus("…" * (start > room) + before, text[start:end], after + "…" * (end + room < len(text)), ref)


def _shown_text(message: Message) -> str:
    return str(message.text) if message.origin == "tool" else strip_noise(message.text)


def as_shown(store: Store, session: Session, message: Message) -> ShownMessage:
    text = _shown_text(message)
    packets = message.origin in ("owner", "person") and store.query(
        "browse/packet_near",
        agent=session.agent,
        session=session.name,
        at=message.at,
        within=_PACKET_WITHIN_MS,
    )
    return ShownMessage(
        f"m{message.id}",
        datetime.fromtimestamp(message.at // 1000, store.zone),
        message.origin,
        speaker_label(message.origin, message.speaker),
        text[:_MESSAGE_CHARS],
        len(text) > _MESSAGE_CHARS,
        message.role == "work",
        [tool for tool, _ in tool_calls(message)],
        packets[0][0] if packets else None,
    )
