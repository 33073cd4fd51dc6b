"""A stretch of one session, read around a message or behind a summary, and where in it a search matched."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import regex
from peewee import Tuple

from engine.chats.compaction.chat import Chat
from engine.chats.projection import tool_calls
from engine.common.refs import Ref
from engine.notes.statements import statement_ref
from engine.store.database import Store
from engine.store.models import Message, Session, Summary
from engine.text.attribution import speaker_label
from engine.text.noise import strip_noise
from engine.text.split import Span, sentence_spans
from engine.text.terms import UNSPACED, terms

_WORD = regex.compile(rf"[^\W_{UNSPACED}]+")  # unlike re's, its \w has the vowel signs of Indic scripts
_RUN = regex.compile(rf"[{UNSPACED}]+")
_ALPHABETIC = regex.compile(r"[\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}]")
_SHORTEST_PART, _SHORTEST_ALPHABETIC_PART = 2, 4  # anything less of a word matches by chance
_LEAD_CHARS = 40  # before the match, in a snippet
PAGE_MESSAGES = 30
LEAD_MESSAGES = 6  # shown before the message that was asked for
_MESSAGE_CHARS = 4_000
_PACKET_WITHIN_MS = 120_000  # the host stamps a prompt at about the time that it asks for the packet

_PLACE = Tuple(Message.at, Message.id)
_READABLE = (Message.noise == 0) & (Message.forgotten == 0)


class MatchedPassage(NamedTuple):
    text: str
    line: int | None
    next_line: int | None


def passage_of(store: Store, ref: str, passage_id: int | None) -> MatchedPassage | None:
    """Gives nothing if the id has gone to other words since, as it may in a rebuild."""
    rows = store.query("browse/passage", id=passage_id) if passage_id else []
    return next((MatchedPassage(*rest) for owner, *rest in rows if Ref.parse(owner) == Ref.parse(ref)), None)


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


def focus_in(message: Message, passage: MatchedPassage, sought: Sought) -> Focus | None:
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
    near = {"agent": session.agent, "session": session.name, "at": message.at, "within": _PACKET_WITHIN_MS}
    packets = message.origin in ("owner", "person") and store.query("browse/packet_near", **near)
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
