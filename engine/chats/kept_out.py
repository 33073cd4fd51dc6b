"""Makes the database follow the ledger: pauses, withheld messages, deleted sessions and rewinds.

A rewind erases nothing, because the host keeps every branch, and may switch back.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict
from peewee import chunked

from engine.access import SessionKey
from engine.chats.compaction.chat import delete_summaries
from engine.chats.compaction.window import shed_all
from engine.chats.projection import project
from engine.index import passages
from engine.store import ledger
from engine.store.database import Store
from engine.store.ledger import Deleted, Entry, Paused, Rewound, Withheld
from engine.store.models import Message, RewoundMessage, Session, Summary
from engine.text.unicode import storable

_BATCH = 500


def keep_out(store: Store, entries: Sequence[Entry]) -> None:
    """Enters something in the ledger, and carries it out."""
    if entries:
        with store.writing():
            catch_up(store)
            ledger.append(store.path.parent, entries)
            carry_out(store, entries)


def catch_up(store: Store) -> None:
    """Gives the database and the ledger each what only the other has."""
    if ledger.is_ahead_of(store):
        with store.writing():
            carry_out(store, ledger.enter_missing(store.path.parent, entries_of(store)))


def entries_of(store: Store) -> Iterator[Entry]:
    """Restates a database's tables. An older one has no ledger, and a copied one may have left it behind."""
    kinds: dict[str, Callable[..., Entry]] = {k.__name__: k for k in (Paused, Withheld, Deleted, Rewound)}
    return (kinds[kind](*fields) for kind, *fields in store.query("chats/kept_out"))


def begin_pause(store: Store, key: str, at: int) -> bool:
    """Tells whether the chat was being recorded."""
    pauses = store.query("chats/pauses", key=key)
    if is_new := all(until is not None for _, _, until in pauses):
        keep_out(store, [Paused(key, max([at, *(since + 1 for _, since, _ in pauses)]))])
    return is_new


def end_pause(store: Store, key: str, at: int) -> bool:
    """Tells whether the chat was paused."""
    pauses = store.query("chats/pauses", key=key)
    keep_out(store, ended := [Paused(key, since, at) for _, since, until in pauses if until is None])
    return bool(ended)


def paused_chats(store: Store) -> list[str]:
    """Leaves out subagents, which are paused for good along with the chat that started them."""
    keys = {key for key, _, until in store.query("chats/pauses", key=None) if until is None}
    return sorted(key for key in keys if not SessionKey.parse(key).is_subagent)


def delete_chat(store: Store, key: SessionKey) -> None:
    """Withdraws every session that has had this key."""
    store.flush()
    with store.writing():
        sessions = Session.select().filter(key=str(key))
        keep_out(store, [Deleted(each.agent, each.name, max(store.now(), each.last_at)) for each in sessions])


def withdraw(store: Store, message_ids: Collection[int]) -> list[int]:
    """Keeps messages, but takes them out of the index, summaries and live packets. Needs `store.writing()`.

    Returns those that were being served.
    """
    withdrawn: list[int] = []
    for batch in chunked(sorted(message_ids), _BATCH):
        if ids := list(Message.select(Message.id).filter(id__in=batch, noise=0).scalars()):
            passages.remove_messages(store, ids)
            Message.update(noise=1).where(Message.id.in_(ids)).execute()
            holders = {session_id for session_id, _ in store.query("forget/moments_of", ids=ids)}
            shed_all(store, list(Session.select(Session.agent).filter(id__in=holders).distinct().scalars()))
            store.run_each("chats/reread_snapshots", ({"id": id} for id in holders))
            covering = Summary.select().filter(session_id__in=holders, last_message_id__gte=min(ids))
            delete_summaries(store, list(covering))
            withdrawn += ids
    return withdrawn


def carry_out(store: Store, entries: Sequence[Entry]) -> None:
    """Needs `store.writing()`."""
    store.run_each("chats/add_pause", (asdict(each) for each in entries if isinstance(each, Paused)))
    store.run_each("chats/add_withheld", (asdict(each) for each in entries if isinstance(each, Withheld)))
    _follow_branches(store, [each for each in entries if isinstance(each, Rewound)])
    withheld = [each.stored_as for each in entries if isinstance(each, Withheld) and each.stored_as]
    for batch in chunked(withheld, _BATCH):  # another home may have stored them
        _blank(store, Message.identity.in_(batch))
    for each in entries:
        match each:
            case Deleted():
                held = [id for (id,) in store.query("chats/delete_session", **asdict(each))]
                _erase_packets(store, withdraw(store, held))
            case Paused(key, since=0):  # a subagent, whose work was stored before its parent's turn
                _blank(store, Message.session_id.in_(Session.select(Session.id).filter(key=key)))
    ledger.mark_taken_in(store)


def _blank(store: Store, condition: object) -> None:
    if ids := list(Message.select(Message.id).where(condition, Message.forgotten == 0).scalars()):
        _erase_packets(store, withdraw(store, ids))
        store.query("forget/blank_messages", ids=ids)


def _erase_packets(store: Store, message_ids: list[int]) -> None:
    """`why` and the browser would go on showing those that carried or answered the messages."""
    if message_ids:
        packets = [ref for (ref,) in store.query("chats/packets_of", ids=message_ids)]
        store.query("forget/erase_packets", refs=packets, before=0)


def _follow_branches(store: Store, entries: Sequence[Rewound]) -> None:
    stands = {each.identity: each.stands for each in sorted(entries, key=lambda each: each.at)}
    for batch in chunked(stands, _BATCH):
        messages = list(Message.select().where(Message.identity.in_(batch)).order_by(Message.id))
        left = withdraw(store, [each.id for each in messages if not stands[bytes(each.identity)]])
        RewoundMessage.insert_many([{"message_id": id} for id in left]).on_conflict_ignore().execute()
        for message in (each for each in messages if stands[bytes(each.identity)]):
            if RewoundMessage.delete().where(RewoundMessage.message_id == message.id).execute():
                message.noise = 0
                message.save(only=[Message.noise])
                project(store, Session.get_by_id(message.session_id), [message])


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
