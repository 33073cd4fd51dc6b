"""Following a chat from one branch of its transcript to another, so that a rewound turn is not served.

Nothing is erased: the host keeps every branch, and may switch back. Every function needs `store.writing()`.
"""

from collections.abc import Collection
from typing import NamedTuple

from peewee import chunked

from engine.chats.kept_out import keep_out
from engine.store.database import Store
from engine.store.ledger import Rewound
from engine.store.models import Message, RewoundMessage, Session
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
    place = {"session_id": session.id, "event": link.event, "parent": link.parent}
    is_new = store.query("chats/add_event", **place, identity=identity)
    return bool(is_new and link.rewound_from)


def follow_rewind(store: Store, session: Session, link: EventLink) -> None:
    taken, left = (
        dict(store.query("chats/branch", session_id=session.id, event=end))
        for end in (link.parent, link.rewound_from)
    )
    if link.parent is None or taken:  # otherwise it is not known where the chat went
        withdraw_rewound(store, {left[event] for event in left.keys() - taken.keys()} - {None})
        reinstate(store, set(taken.values()) - {None})


def withdraw_left_behind(store: Store, session: Session) -> int:
    """Returns the number of messages."""
    rows = store.query("chats/left_behind", session_id=session.id, key=session.key)
    withdraw_rewound(store, [message_id for (message_id,) in rows])
    return len(rows)


def withdraw_rewound(store: Store, message_ids: Collection[int]) -> None:
    """Takes out messages that the person has taken back, until `reinstate`."""
    _enter(store, message_ids, Message.noise == 0, stands=False)


def reinstate(store: Store, message_ids: Collection[int]) -> None:
    _enter(store, message_ids, Message.id.in_(RewoundMessage.select(RewoundMessage.message_id)), stands=True)


def _enter(store: Store, message_ids: Collection[int], is_changed: object, *, stands: bool) -> None:
    for batch in chunked(sorted(message_ids), _BATCH):
        identities = Message.select(Message.identity).where(Message.id.in_(batch), is_changed).scalars()
        keep_out(store, [Rewound(bytes(identity), store.now(), stands) for identity in identities])
