"""A rewind or a fork copies a transcript to a new session id. Each message in it is still the one message.

Every function needs an open transaction.
"""

from typing import Any

from engine.chats.message import HostMessage
from engine.store.database import Store
from engine.store.models import CopiedMessage, Message, Session


def find_original(store: Store, session: Session, message: HostMessage, *, is_event: bool) -> Message | None:
    """The message that would have this one's identity, had it come under its own session's id.

    Two chats may say "ok" at one moment, so a bare message opens a copy only if it has the host's key.
    """
    own = message.identity(session.agent, session.name)
    here = {"session_id": session.id, "agent": session.agent}
    names = store.query("chats/sessions_at", **here, at=message.at, identity=own)
    identities = [message.identity(session.agent, name) for (name,) in names]
    if not identities:
        return None
    original: Message | None = Message.get_or_none(Message.identity.in_(identities), Message.at == message.at)
    if original is None or _copies_in(session).exists():
        return original
    has_key = not message.fingerprint.startswith("[")  # one without is a JSON list of its parts
    has_same_words = original.forgotten or original.text == message.text
    return original if is_event or (has_key and has_same_words) else None


def add_copy(session: Session, original: Message) -> None:
    CopiedMessage.insert(session_id=session.id, message_id=original.id).on_conflict_ignore().execute()


def held_by(session: Session) -> Any:
    """The condition that a message is part of a session's transcript, as its own or as a copy."""
    own, copies = Message.session_id == session.id, _copies_in(session)
    return own | Message.id.in_(copies) if copies.exists() else own


def _copies_in(session: Session) -> Any:
    return CopiedMessage.select(CopiedMessage.message_id).where(CopiedMessage.session_id == session.id)
