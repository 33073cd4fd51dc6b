"""Withdrawing messages that the host has taken back. They are kept, but nothing serves them any more."""

from collections.abc import Sequence

from engine.access import SessionKey
from engine.chats.compaction.window import shed_all
from engine.index.passages import remove_messages
from engine.store.database import Store
from engine.store.models import Message, Session, Summary


def withdraw(store: Store, agent: str, message_ids: Sequence[int]) -> None:
    """Takes messages out of the index, and out of the packets in live windows. Needs `store.writing()`."""
    if message_ids:
        remove_messages(store, message_ids)
        store.query("chats/withdraw", ids=list(message_ids))
        shed_all(store, [agent])


def withdraw_chat(store: Store, key: SessionKey) -> int:
    """Withdraws every session that has had this key, and returns the number of messages."""
    store.flush()
    with store.writing():
        sessions = Session.select(Session.id).where(Session.key == str(key))
        messages = Message.select(Message.id).where(Message.session_id.in_(sessions), Message.noise == 0)
        withdraw(store, key.agent, ids := list(messages.scalars()))
        Summary.delete().where(Summary.session_id.in_(sessions)).execute()
    return len(ids)
