"""Projection: the passages that a stored message gives to the index."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from engine.access import SessionKey
from engine.common.tool_names import is_memory_tool
from engine.index import passages
from engine.index.draft import Draft, ScopeKey
from engine.store.database import Store
from engine.store.models import Message, Session
from engine.text.attribution import QUOTING, Voice, forwarded_speaker, plain_name, stretches
from engine.text.noise import is_host_command, strip_noise
from engine.text.split import split_spans
from engine.text.unicode import storable

_POLLING_TOOL = "process"  # the host's: it repeats the output of a command that is still running
# SQL finds a span by counting from the start, so a long message's passages keep their own copy.
_LONGEST_SHARED_TEXT = 20_000
_ROUTINE_WORK = ("read", "edit", "todo")  # found by a search, like tool output, but not worth a packet's room
_MOSTLY_QUESTION = 0.9


class _Span(NamedTuple):
    """The part of a text that becomes one passage, and whose words it holds."""

    start: int
    end: int
    origin: str
    speaker: str | None


def project(store: Store, session: Session, messages: Iterable[Message]) -> None:
    """Indexes messages that are not indexed yet. Needs `store.writing()`."""
    for reset_at, chat in groupby(messages, lambda message: reset_before(store, session.id, message.at)):
        drafts = (draft for message in chat for draft in _drafts(session, message))
        passages.append(store, f"session:{session.id}:{reset_at}", _without_echoes(store, drafts), session.id)


def reset_before(store: Store, session_id: int, at: int) -> int:
    """When the chat under way at that time began; 0 for a session's first."""
    return int(store.query("chats/reset_before", session_id=session_id, at=at)[0][0])


def spoken_text(session: Session, message: Message) -> str:
    """What a person or the assistant said in a message, without the host's wrapping."""
    key = SessionKey.parse(session.key)
    is_cron_prompt = message.role == "user" and key.is_cron
    is_command = message.role == "user" and not key.project and is_host_command(message.text)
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
    if message.role == "work" and message.speaker in _ROUTINE_WORK:
        yield from _as_drafts(message, message.text, tools, _spans(message.text, "tool", message.speaker))
        return
    said = message.text if message.role == "work" else spoken_text(session, message)
    client = SessionKey.parse(session.key).client_label
    for draft in _as_drafts(message, said, chat, _spoken_spans(message, said)):
        yield replace(draft, context=client) if client else draft
    is_result = message.role == "toolResult"
    for tool, text in [(message.speaker or "tool", message.text)] if is_result else tool_calls(message):
        if tool != _POLLING_TOOL and not is_memory_tool(tool):
            output = strip_noise(text)
            yield from _as_drafts(message, output, tools, _spans(output, "tool", tool))


def _spans(text: str, origin: str, speaker: str | None, offset: int = 0) -> list[_Span]:
    return [_Span(offset + start, offset + end, origin, speaker) for start, end in split_spans(text)]


def _spoken_spans(message: Message, text: str) -> list[_Span]:
    if message.origin == "owner":
        return list(_owners_spans(text, message.speaker))
    is_guest = message.origin == "person"
    speaker = (plain_name(message.speaker or "") or None) if is_guest else message.speaker
    return _spans(text, message.origin, speaker)


def _owners_spans(text: str, owner: str | None) -> Iterator[_Span]:
    """Each forward stands alone. A quotation stays with the words around it, under a label that says so."""
    parts = stretches(text)
    typed = [part for part in parts if part.voice is not Voice.FORWARDED]
    starts, ends = [part.start for part in typed], [part.end for part in typed]
    for span in _spans(text[: max(ends, default=0)], "owner", owner):
        held = typed[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
        is_own = held[0].voice is Voice.OWN and all(part.voice is not Voice.QUOTED for part in held)
        yield span if is_own else span._replace(origin="person", speaker=QUOTING)
    for part in parts[len(typed) :]:
        yield from _spans(text[part.start : part.end], "person", forwarded_speaker(part.author), part.start)


def _as_drafts(message: Message, text: str, scope: ScopeKey, spans: Iterable[_Span]) -> Iterator[Draft]:
    offset = message.text.find(text) if len(message.text) <= _LONGEST_SHARED_TEXT else -1
    for part, (start, end, origin, speaker) in enumerate(spans):
        draft = Draft(text[start:end], scope, origin, message.at, speaker=speaker, part=part)
        yield replace(draft, message_id=message.id, start=offset + start if offset >= 0 else None)


def _without_echoes(store: Store, drafts: Iterable[Draft]) -> Iterator[Draft]:
    """A question asked again, or the assistant repeating something, would only crowd out the original."""
    seen = set()
    for draft in drafts:
        key = {"agent": draft.scope.agent, "audience": draft.scope.audience, "digest": draft.digest}
        echo = (draft.scope, key["digest"])
        is_assistants = draft.origin in ("assistant", "tool") and draft.scope.shelf == "chat"
        adds_nothing_new = is_assistants or draft.asks > _MOSTLY_QUESTION
        if not (adds_nothing_new and (echo in seen or store.query("index/is_repeat", **key))):
            seen.add(echo)
            yield draft
