"""The host's messages that the model is about to see, and what the engine's own rows say of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from engine.chats.compaction.chat import Chat
from engine.chats.compaction.cut import WindowMessage
from engine.chats.copies import held_by
from engine.store.database import Store
from engine.store.models import IS_FORGOTTEN, Message, Session


def message_key(message: WindowMessage) -> str:
    """Name a message as the plugin does, since the host's messages have no ids."""
    return f"{message.role}@{message.timestamp}"


def end_of(messages: Sequence[WindowMessage]) -> str | None:
    return message_key(messages[-1]) if messages else None


@dataclass(frozen=True)
class Live:
    messages: Sequence[WindowMessage]
    summary: str  # of what came before them, or ""
    since: int
    reset_at: int = 0
    forgotten: Sequence[WindowMessage] = ()  # since the reset

    @classmethod
    def read(
        cls, store: Store, session: Session | None, messages: Sequence[WindowMessage], summary: str
    ) -> "Live":
        since = min((message.timestamp for message in messages), default=store.now())
        if session is None:
            return cls(messages, summary, since)
        with store.reading():
            reset_at = Chat.current(store, session).began
            rows = Message.select(Message.role, Message.at).where(
                held_by(session), Message.at >= reset_at, IS_FORGOTTEN
            )
            forgotten = [WindowMessage(row.role, row.at, tokens=0) for row in rows]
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
        holders = (
            gone if message_key(gone) in present else self._merged_into(gone) for gone in self.forgotten
        )
        return sorted({message_key(holder) for holder in holders if holder})

    def _merged_into(self, gone: WindowMessage) -> WindowMessage | None:
        """Find the message that holds a forgotten prompt: the host merges a failed one into the next."""
        if gone.role != "user" or (self.summary and gone.timestamp < self.since):
            return None
        following = next((message for message in self.messages if message.timestamp > gone.timestamp), None)
        return following if following and following.role == "user" else None
