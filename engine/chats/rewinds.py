"""Following a chat from one branch of its transcript to another, so that a rewound turn is not served.

Nothing is erased: the host keeps every branch, and may switch back. Every function needs `store.writing()`.
"""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from peewee import chunked

from engine.chats.projection import project
from engine.chats.withdrawing import withdraw
from engine.index import passages
from engine.store.database import Store
from engine.store.models import Message, RewoundMessage, Session, Summary
from engine.text.unicode import storable

_BATCH = 500


class EventLink(NamedTuple):
    """An event's place in its transcript."""

    event: str
    parent: str | None
    rewound_from: str | None = None  # the end of the branch that the chat left, if this event is a rewind

    @classmethod
    def parse(cls, event: object) -> "EventLink | None":
        if not isinstance(event, dict) or "parentId" not in event or "role" in event:
            return None
        own, parent, target = (
            storable(value) if isinstance(value := event.get(name), str) else None
            for name in ("id", "parentId", "targetId")
        )
        if not own:
            return None
        if event.get("type") != "leaf" or "targetId" not in event:
            return cls(own, parent)
        # With an append field, the host is only writing beside the chat.
        is_aside = "appendMode" in event or "appendParentId" in event
        return cls(own, target, None if is_aside else parent)


def add_event(store: Store, session: Session, link: EventLink, identity: bytes | None) -> bool:
    """Tells whether the event is a rewind that was not known before. `identity` is its message's."""
    is_new = store.query(
        "chats/add_event", session_id=session.id, event=link.event, parent=link.parent, identity=identity
    )
    return bool(is_new and link.rewound_from)


def follow_rewind(store: Store, session: Session, link: EventLink) -> None:
    taken, left = (
        dict(store.query("chats/branch", session_id=session.id, event=end))
        for end in (link.parent, link.rewound_from)
    )
    if link.parent is None or taken:  # otherwise it is not known where the chat went
        _withdraw(store, {left[event] for event in left.keys() - taken.keys()} - {None})
        _reinstate(store, set(taken.values()) - {None})


def withdraw_left_behind(store: Store, session: Session) -> int:
    """Returns the number of messages."""
    rows = store.query("chats/left_behind", session_id=session.id, key=session.key)
    _withdraw(store, [message_id for (message_id,) in rows])
    return len(rows)


def _withdraw(store: Store, message_ids: Collection[int]) -> None:
    for batch in chunked(sorted(message_ids), _BATCH):
        served = Message.select(Message.id, Message.session_id).where(
            Message.id.in_(batch), Message.noise == 0
        )
        for session_id, messages in groupby(list(served), lambda message: message.session_id):
            ids = [message.id for message in messages]
            withdraw(store, Session.get_by_id(session_id).agent, ids)
            RewoundMessage.insert_many([{"message_id": id} for id in ids]).on_conflict_ignore().execute()
            _drop_summaries(store, session_id, min(ids))


def _drop_summaries(store: Store, session_id: int, first_id: int) -> None:
    for summary in list(Summary.select().filter(session_id=session_id, last_message_id__gte=first_id)):
        passages.replace_source(store, f"summary:{summary.id}", [])
        summary.delete_instance()


def _reinstate(store: Store, message_ids: set[int]) -> None:
    returning = sorted(message_ids.intersection(RewoundMessage.select(RewoundMessage.message_id).scalars()))
    for batch in chunked(returning, _BATCH):
        RewoundMessage.delete().where(RewoundMessage.message_id.in_(batch)).execute()
        Message.update(noise=0).where(Message.id.in_(batch)).execute()
        held = Message.select().where(Message.id.in_(batch), Message.forgotten == 0).order_by(Message.id)
        for session_id, messages in groupby(list(held), lambda message: message.session_id):
            project(store, Session.get_by_id(session_id), messages)
