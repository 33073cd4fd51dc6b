"""Reads stored conversations as turns of items. Every message is read, since echoes are in no index."""

import json
from collections.abc import Iterator

from engine.chats.forget_calls import calls_in
from engine.chats.projection import reset_before
from engine.forget.find.items import Author, MessageItem, StoredTurn
from engine.store.database import Store
from engine.store.models import Session
from engine.text.unicode import storable

_AUTHORS = {"owner": Author.OWNER, "person": Author.GUEST, "assistant": Author.ASSISTANT}


def read_turns(store: Store, session: Session, agent: str, after: int = 0) -> list[StoredTurn]:
    """Read one session, leaving out what is already forgotten. `agent` is the one who forgets."""
    turns = [StoredTurn()]
    for row in store.query("forget/session_messages", session_id=session.id, after=after):
        id, at, role, origin, audience, speaker, is_forgotten, tool_call_id, is_error, blocks, spoken = row
        if role == "user":
            turns.append(StoredTurn())
        if is_forgotten:
            continue
        text = "\n".join([spoken, *_unspoken(blocks)]) if blocks else spoken
        message = MessageItem(
            ref=f"m{id}",
            place=f"m{id}",
            text=text,
            prose=text,
            author=_AUTHORS.get(origin, Author.PROGRAM),
            audience=audience,
            is_foreign=session.agent != agent,
            id=id,
            at=at,
            role=role,
            session=session,
            speaker=speaker,
            spoken_chars=len(spoken),
            calls=calls_in(blocks) if blocks else (),
            tool_call_id=tool_call_id,
            is_error=bool(is_error),
        )
        turns[-1].messages.append(message)
    return [turn for turn in turns if turn.messages]


def chats_holding(store: Store, message_ids: list[int]) -> set[tuple[int, int]]:
    """Give the session's id and the start of each chat that these messages are part of."""
    moments = store.query("forget/moments_of", ids=message_ids)
    return {(session_id, reset_before(store, session_id, at)) for session_id, at in moments}


def _unspoken(blocks: str) -> Iterator[str]:
    """Yield thinking, tool arguments, and what is known of attachments."""
    for block in json.loads(blocks):
        labels = ("type", "id", "name") if block.get("type") == "toolCall" else ("type", "mimeType")
        yield from _strings_in([value for name, value in block.items() if name not in labels])


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(part)
    elif value is not None and not isinstance(value, bool):
        yield storable(str(value))
