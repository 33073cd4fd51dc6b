"""Chats as people know them. A chat is all the sessions that share a key."""

from dataclasses import dataclass
from typing import Any

from engine.access import SessionKey
from engine.common.refs import RefKind, id_in
from engine.errors import NotFound
from engine.notes.format.generated import read_snapshot
from engine.store.database import Store
from engine.store.models import Message, Session

TITLE = "title"  # the speaker of an imported chat's title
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


def session_name(store: Store, session_id: int, key: str) -> str:
    """Its chat's name, and its own title where an import brought one."""
    titles = store.query("browse/title", session_id=session_id, speaker=TITLE)
    return ": ".join([chat_name(key), *(title for (title,) in titles)])


def chat_threads(store: Store, agent: str, chat: str) -> dict[int, int | None]:
    """Maps the threads of a chat, its snapshots' too, to their sessions.

    `chat` is a session key, with or without its agent, or one session's id.
    """
    key = SessionKey.parse(chat, agent)
    with store.reading():
        rows = store.query("browse/chat_threads", agent=agent, key=str(key), name=chat)
    threads = {thread: session for thread, session, opening in rows if session or _is_snapshot(opening, key)}
    if not threads:
        advice = "`engine chats` lists them"
        raise NotFound(f"no chat with the key or session id {chat!r:.60} holds anything; {advice}")
    return threads


def _is_snapshot(opening: bytes, key: SessionKey) -> bool:
    snapshot = read_snapshot(opening.decode(errors="replace").splitlines())
    return snapshot is not None and SessionKey.parse(snapshot.session_key) == key


def chats_of(store: Store, refs: list[str]) -> dict[str, str]:
    """Names the chat of each ref that is a message's."""
    ids = [message_id for ref in refs if (message_id := id_in(ref, RefKind.MESSAGE))]
    joined: Any = Message.select(Message.id, Session.id, Session.key)
    joined = joined.join(Session, on=Session.id == Message.session_id).where(Message.id.in_(ids))
    with store.reading():
        return {f"m{id}": session_name(store, session, key) for id, session, key in list(joined.tuples())}
