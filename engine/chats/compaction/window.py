"""A live window: the host's messages that the model is about to see, and the packets among them.

A packet that moves or vanishes breaks the provider's prompt cache from there on. So each stays after
the message it first followed, and when one must go, all go at once.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

from engine.chats.compaction.chat import Chat
from engine.chats.compaction.cut import WindowMessage
from engine.chats.message import held_by
from engine.store.database import Store
from engine.store.models import IS_FORGOTTEN, Message, ServedPacket, Session, WindowRow
from engine.text.tokens import window_tokens

Messages = Sequence[WindowMessage]


def message_key(message: WindowMessage) -> str:
    """Name a message as the plugin does, since the host's messages have no ids."""
    return f"{message.role}@{message.timestamp}"


def end_of(messages: Messages) -> str | None:
    return message_key(messages[-1]) if messages else None


@dataclass(frozen=True)
class Live:
    messages: Messages
    summary: str  # of what came before them, or ""
    since: int
    reset_at: int = 0
    forgotten: Messages = ()  # since the reset

    @classmethod
    def read(cls, store: Store, session: Session | None, messages: Messages, summary: str) -> "Live":
        since = min((message.timestamp for message in messages), default=store.now())
        if session is None:
            return cls(messages, summary, since)
        with store.reading():
            reset_at = Chat.current(store, session).began
            rows = Message.select(Message.role, Message.at).where(held_by(session), IS_FORGOTTEN)
            forgotten = [WindowMessage(row.role, row.at, tokens=0) for row in rows if row.at >= reset_at]
        return cls(messages, summary, since, reset_at, forgotten)

    @property
    def end(self) -> str | None:
        return end_of(self.messages)

    @property
    def cache_key(self) -> str:
        """Hash the resets, compactions and erasures so far. Each of them breaks the prompt cache."""
        facts = [self.reset_at, self.summary, len(self.forgotten)]
        return blake2b(json.dumps(facts).encode(), digest_size=8).hexdigest()

    @property
    def masked(self) -> list[str]:
        present = set(map(message_key, self.messages))
        holders = (it if message_key(it) in present else self._merged_into(it) for it in self.forgotten)
        return sorted({message_key(holder) for holder in holders if holder})

    def _merged_into(self, gone: WindowMessage) -> WindowMessage | None:
        """Find the message that holds a forgotten prompt: the host merges a failed one into the next."""
        if gone.role != "user" or (self.summary and gone.timestamp < self.since):
            return None
        following = next((message for message in self.messages if message.timestamp > gone.timestamp), None)
        return following if following and following.role == "user" else None


class WindowKey(NamedTuple):
    agent: str
    session: str
    audience: str


@dataclass(frozen=True)
class Anchored:
    ref: str
    text: str  # empty once the packet has been erased
    refs: Sequence[str]  # of its lines
    after: str | None  # a message key; None for the start of the window


@dataclass(frozen=True)
class Additions:
    """What one audience's window has beside the host's messages."""

    cache_key: str = ""
    packets: tuple[Anchored, ...] = ()
    thinking_stripped_through: str | None = None

    @property
    def refs(self) -> frozenset[str]:
        return frozenset(ref for packet in self.packets for ref in packet.refs)

    def weighed(self, messages: Messages) -> list[WindowMessage]:
        """Add to each message the tokens of the packet that follows it."""
        first = message_key(messages[0]) if messages else None
        extra = {packet.after or first: window_tokens(packet.text) for packet in self.packets}
        return [replace(it, tokens=it.tokens + extra.pop(message_key(it), 0)) for it in messages]

    def carried_into(self, live: Live, most_tokens: int) -> "Additions":
        """Keep the packets for the next turn, or drop all if the cache is broken or they cost too much."""
        # One at the very end was for an attempt at this same turn, and is about to be made again.
        anchors = {None, *map(message_key, live.messages)} - {live.end}
        packets = tuple(packet for packet in self.packets if packet.after in anchors)
        is_intact = live.cache_key == self.cache_key and all(packet.text for packet in packets)
        if is_intact and sum(window_tokens(packet.text) for packet in packets) <= most_tokens:
            return replace(self, packets=packets)
        # Some models refuse thinking whose context has changed, and it may quote what was erased.
        return Additions(live.cache_key, (), live.end)

    def adding(self, packet: Anchored) -> "Additions":
        return replace(self, packets=(*self.packets, packet)) if packet.text else self


def load(store: Store, key: WindowKey) -> Additions:
    # No turn waits for the write lock, so this one may begin before the last one's rows are written.
    if isinstance(unwritten := store.unwritten.get(key), Additions):
        return unwritten
    with store.reading():
        row = WindowRow.get_or_none(**key._asdict())
        if row is None:
            return Additions()
        anchors = dict(json.loads(row.anchors))
        stored = ServedPacket.select().filter(ref__in=list(anchors))
        contents = {packet.ref: (packet.text, json.loads(packet.refs)) for packet in stored}
    packets = (Anchored(ref, *contents.get(ref, ("", [])), after) for ref, after in anchors.items())
    return Additions(row.basis, tuple(packets), row.thinking_stripped_through)


def save(store: Store, key: WindowKey, additions: Additions, used_tokens: int, budget_tokens: int) -> None:
    anchors = json.dumps([[packet.ref, packet.after] for packet in additions.packets])
    row = WindowRow(**key._asdict(), basis=additions.cache_key, anchors=anchors, at=store.now())
    row.thinking_stripped_through = additions.thinking_stripped_through
    row.used_tokens, row.budget_tokens = used_tokens, budget_tokens

    def release() -> None:
        if store.unwritten.get(key) is additions:
            store.unwritten.pop(key, None)

    store.unwritten[key] = additions
    store.defer(lambda: WindowRow.insert(row.__data__).on_conflict_replace().execute())
    store.defer(release)  # apart, so that it runs after the commit


def shed_all(store: Store, agents: Sequence[str]) -> None:
    """Makes these agents' windows shed their packets and thinking at their next turn."""
    with store.writing():
        WindowRow.update(basis="", anchors="[]").where(WindowRow.agent.in_(list(agents))).execute()
    for key in list(store.unwritten):
        if isinstance(key, WindowKey) and key.agent in agents:
            store.unwritten.pop(key, None)
