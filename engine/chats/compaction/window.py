"""The packets in a live window.

A packet that moves or vanishes breaks the provider's prompt cache from there on. So each stays after
the message it first followed, and when one must go, all go at once.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.chats.compaction.cut import WindowMessage
from engine.chats.compaction.live import Live, message_key
from engine.store.database import Store
from engine.store.models import ServedPacket, WindowRow
from engine.text.tokens import window_tokens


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

    def weighed(self, messages: Sequence[WindowMessage]) -> list[WindowMessage]:
        """Add to each message the tokens of the packet that follows it."""
        first = message_key(messages[0]) if messages else None
        extra = {packet.after or first: window_tokens(packet.text) for packet in self.packets}
        return [
            replace(message, tokens=message.tokens + extra.pop(message_key(message), 0))
            for message in messages
        ]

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


# No turn waits for the write lock, so the next may begin before this one's rows are written.
_unwritten: dict[tuple[Store, WindowKey], Additions] = {}


def load(store: Store, key: WindowKey) -> Additions:
    if unwritten := _unwritten.get((store, key)):
        return unwritten
    with store.reading():
        row = WindowRow.get_or_none(**key._asdict())
        if row is None:
            return Additions()
        anchors = dict(json.loads(row.anchors))
        stored = ServedPacket.select(ServedPacket.ref, ServedPacket.text, ServedPacket.refs).where(
            ServedPacket.ref.in_(list(anchors))
        )
        contents = {packet.ref: (packet.text, json.loads(packet.refs)) for packet in stored}
    packets = (Anchored(ref, *contents.get(ref, ("", [])), after) for ref, after in anchors.items())
    return Additions(row.basis, tuple(packets), row.thinking_stripped_through)


def save(store: Store, key: WindowKey, additions: Additions, used_tokens: int, budget_tokens: int) -> None:
    def write() -> None:
        WindowRow.insert(
            **key._asdict(),
            basis=additions.cache_key,
            anchors=json.dumps([[packet.ref, packet.after] for packet in additions.packets]),
            thinking_stripped_through=additions.thinking_stripped_through,
            used_tokens=used_tokens,
            budget_tokens=budget_tokens,
            at=store.now(),
        ).on_conflict_replace().execute()

    def release() -> None:
        if _unwritten.get((store, key)) is additions:
            _unwritten.pop((store, key), None)

    _unwritten[store, key] = additions
    store.defer(write)
    store.defer(release)  # apart, so that it runs after the commit


def shed_all(store: Store, agents: Sequence[str]) -> None:
    """Makes these agents' windows shed their packets and thinking at their next turn."""
    with store.writing():
        WindowRow.update(basis="", anchors="[]").where(WindowRow.agent.in_(list(agents))).execute()
    for owner, key in list(_unwritten):
        if owner is store and key.agent in agents:
            _unwritten.pop((owner, key), None)
