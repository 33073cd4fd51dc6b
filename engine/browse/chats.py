"""Chats as people know them. A chat is all the sessions that share a key."""

import json
from dataclasses import dataclass
from typing import Any

from engine.access import SessionKey
from engine.common.refs import RefKind, id_in
from engine.errors import NotFound
from engine.store.database import Store
from engine.store.models import Message, Session

_CHANNEL_NAMES = {"whatsapp": "WhatsApp", "imessage": "iMessage"}


@dataclass(frozen=True)
class NamedChat:
    key: str
    name: str


def chat_name(session_key: str) -> str:
    """Such as "Main chat", "Telegram group -42" or "Codex, shop"."""
    key = SessionKey.parse(session_key)
    if key.is_main:
        return "Main chat"
    if key.is_cron or key.is_subagent:
        return "Scheduled job" if key.is_cron else "Subagent"
    channel, *rest = key.rest.split(":")
    words = ("with" if word == "direct" else word for word in rest)
    return key.client_label or " ".join([_CHANNEL_NAMES.get(channel, channel.capitalize()), *words])


def list_chats(store: Store, agent: str) -> list[NamedChat]:
    """Lists the chats that people took part in, the latest first."""
    rows = store.query("browse/chats", prefix=str(SessionKey(agent, "")))
    return [NamedChat(key, chat_name(key)) for (key,) in rows]


def threads_of_chat(store: Store, agent: str, chat: str) -> list[int]:
    """`chat` is a session key, with or without its agent, or one session's id."""
    with store.reading():
        [(found,)] = store.query(
            "browse/chat_threads", agent=agent, key=str(SessionKey.parse(chat, agent)), name=chat
        )
    threads: list[int] = json.loads(found)
    if not threads:
        raise NotFound(
            f"no chat with the key or session id {chat!r:.60} holds anything; `engine chats` lists them"
        )
    return threads


def chats_of(store: Store, refs: list[str]) -> dict[str, str]:
    """Names the chat of each ref that is a message's."""
    ids = [message_id for ref in refs if (message_id := id_in(ref, RefKind.MESSAGE))]
    keys: Any = Message.select(Message.id, Session.key).join(Session, on=Session.id == Message.session_id)
    with store.reading():
        return {f"m{id}": chat_name(key) for id, key in keys.where(Message.id.in_(ids)).tuples()}
