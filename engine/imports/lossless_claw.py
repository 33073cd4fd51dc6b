"""lossless-claw's database. It gains columns as it needs them, so each row is read by name."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from engine.access import SessionKey
from engine.chats.message import held_by, parse_time
from engine.chats.record import find_session
from engine.errors import InputError
from engine.imports.intake import likely_key
from engine.imports.openclaw import GROUP_MARKS, reading_only
from engine.imports.past_chat import SPEAKING_ROLES, PastChat, unknown_among
from engine.store.connection import named_rows
from engine.store.database import Store
from engine.store.models import Message, Session
from engine.text.noise import strip_noise
from engine.text.redact import redact
from engine.text.split import on_one_line

_TABLES = ("conversations", "messages", "summaries")
_CONVERSATIONS = "SELECT * FROM conversations ORDER BY conversation_id"
_MESSAGES = "SELECT * FROM messages WHERE conversation_id = ? AND role IS NOT 'tool' ORDER BY seq"
_STUBS = ("[LCM File:", "[LCM Tool Output:")
_ROUNDING_MS = 1_000


def read_lossless_claw(store: Store, agent: str, database: Path) -> Iterator[PastChat]:
    """Yields nothing from another program's database."""
    with reading_only(database) as connection:
        if not all(connection.table_exists("main", name) for name in _TABLES):
            return
        for conversation in named_rows(connection.execute(_CONVERSATIONS)):
            rows = named_rows(connection.execute(_MESSAGES, [conversation["conversation_id"]]))
            rows = list(filter(_text, rows))
            messages = [_message(conversation, row) for row in rows if row["role"] in SPEAKING_ROLES]
            name, shows_a_group = str(conversation["session_id"]), partial(any, map(_is_a_groups, messages))
            with store.reading():
                named = conversation.get("session_key") or likely_key(agent, name, shows_a_group)
                key = SessionKey.parse(named, agent)
                new = _not_recorded(known, messages) if (known := find_session(key.agent, name)) else messages
            is_deleted = conversation.get("archive_cause") == "session-deleted"
            unknown = unknown_among(str(row["role"]) for row in rows)
            yield PastChat(name, key, new, "deleted in OpenClaw" if is_deleted else "", unknown)


def _text(row: dict[str, Any]) -> str:
    text = str(row["content"] or "")
    return str(row.get("large_content") or "") if text.startswith(_STUBS) else text


def _message(conversation: dict[str, Any], row: dict[str, Any]) -> dict[str, Any]:
    try:
        sender = json.loads(row.get("openclaw_sender_metadata") or "{}")
    except ValueError:
        raise InputError(f"the sender of message {row['message_id']} is not JSON") from None
    return {
        "role": row["role"],
        "content": _text(row),
        "timestamp": parse_time(row["created_at"]),
        "idempotencyKey": f"lossless-claw:{conversation['conversation_id']}:{row['seq']}",
        "__openclaw": {name: sender[name] for name in ("senderId", "senderName") if name in sender},
    }


def _is_a_groups(message: dict[str, Any]) -> bool:
    """Only a group's messages have senders."""
    return bool(message["__openclaw"] or GROUP_MARKS.search(message["content"].encode()))


def _not_recorded(session: Session, messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leave out what came from OpenClaw's own history, which shares only its text with these rows.

    A forgotten message has no text to match. So in such a session only what is older than all of it is new.
    """
    stored = list(Message.select().where(held_by(session), Message.role.in_(["user", "assistant"])))
    if any(each.forgotten or each.cuts for each in stored):
        first = min(each.at for each in stored)
        return [each for each in messages if each["timestamp"] < first - _ROUNDING_MS]
    unmatched = Counter((each.role, _spoken(each.text)) for each in stored)
    new = []
    for each in messages:
        said = each["role"], _spoken(redact(each["content"]))
        unmatched[said] -= 1
        new += [each] if unmatched[said] < 0 else []
    return new


def _spoken(text: str) -> str:
    return on_one_line(strip_noise(text))
