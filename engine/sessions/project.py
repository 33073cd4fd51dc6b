"""Projection: the passages that a stored message gives to the index."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from engine.access import SessionKey
from engine.index import passages
from engine.index.draft import Draft, ScopeKey
from engine.store.database import Store
from engine.store.models import Message, Session
from engine.text.noise import strip_noise
from engine.text.split import split_spans
from engine.text.unicode import storable

# Their traffic is polling, or memory being read back: indexing it would store recall as experience.
_UNINDEXED_TOOLS = ("memory_", "expand", "process")
# SQL finds a span by counting from the start, so a long message's passages keep their own copy.
_LONGEST_SHARED_TEXT = 20_000
_MOSTLY_QUESTION = 0.9
_HOST_COMMAND = re.compile(r"/(?:new|reset|compact|memory|status|stop|model|think|help)(?:\s|$)")


def project(store: Store, session: Session, messages: Iterable[Message]) -> None:
    """Indexes messages that are not indexed yet. Needs `store.writing()`."""
    for reset_at, chat in groupby(messages, lambda message: reset_before(store, session.id, message.at)):
        drafts = (draft for message in chat for draft in _drafts(session, message))
        passages.append(store, f"session:{session.id}:{reset_at}", _without_echoes(store, drafts), session.id)


def reset_before(store: Store, session_id: int, at: int) -> int:
    """When the chat under way at that time began; 0 for a session's first."""
    return int(store.query("sessions/reset_before", session_id=session_id, at=at)[0][0])


def spoken_text(session: Session, message: Message) -> str:
    """What a person or the assistant said in a message, without the host's wrapping."""
    is_cron_prompt = message.role == "user" and SessionKey.parse(session.key).is_cron
    is_command = message.role == "user" and _HOST_COMMAND.match(message.text)
    if message.noise or is_cron_prompt or is_command or message.role not in ("user", "assistant"):
        return ""
    return strip_noise(message.text)


def tool_calls(message: Message) -> list[tuple[str, str]]:
    """The name and the arguments, as JSON, of each call that a message makes."""
    return [
        (storable(str(block.get("name"))), storable(json.dumps(block.get("arguments"), ensure_ascii=False)))
        for block in json.loads(message.blocks or "[]")
        if block.get("type") == "toolCall"
    ]


def _drafts(session: Session, message: Message) -> Iterator[Draft]:
    if message.noise:
        return
    chat, tools = (ScopeKey(session.agent, "", message.audience, shelf) for shelf in ("chat", "tools"))
    yield from _split(message, spoken_text(session, message), chat, message.origin, message.speaker)
    traffic = (
        [(message.speaker or "tool", message.text)] if message.role == "toolResult" else tool_calls(message)
    )
    for tool, text in traffic:
        if not tool.startswith(_UNINDEXED_TOOLS):
            yield from _split(message, strip_noise(text), tools, "tool", tool)


def _split(message: Message, text: str, scope: ScopeKey, origin: str, speaker: str | None) -> Iterator[Draft]:
    offset = message.text.find(text) if len(message.text) <= _LONGEST_SHARED_TEXT else -1
    for part, (start, end) in enumerate(split_spans(text)):
        yield Draft(
            text[start:end],
            scope,
            origin,
            at=message.at,
            speaker=speaker,
            part=part,
            message_id=message.id,
            start=offset + start if offset >= 0 else None,
        )


def _without_echoes(store: Store, drafts: Iterable[Draft]) -> Iterator[Draft]:
    """A question asked again, or the assistant repeating something, would only crowd out the original."""
    seen = set()
    for draft in drafts:
        key = {"agent": draft.scope.agent, "audience": draft.scope.audience, "digest": draft.digest}
        mark = (draft.scope, key["digest"])
        adds_nothing_new = draft.origin == "assistant" or draft.asks > _MOSTLY_QUESTION
        if not (adds_nothing_new and (mark in seen or store.query("index/is_repeat", **key))):
            seen.add(mark)
            yield draft
