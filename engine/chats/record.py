"""Stores a session's messages: each once, however often and by whichever route it arrives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.access import OWNER, Sender, SessionKey, audience_of
from engine.chats.blanking import apply_tombstones, without_forgotten
from engine.chats.compaction.trimming import restore_trimmed
from engine.chats.kept_out import EventLink, follow_rewind, withdraw_left_behind
from engine.chats.message import HostMessage, find_original, held_by, parse_time
from engine.chats.projection import project, reset_before
from engine.chats.withholding import Withholder
from engine.common.report import Result
from engine.errors import InputError
from engine.store.database import Store
from engine.store.models import CopiedMessage, Delegation, Message, Reset, Session

# A long transcript is stored in many short transactions, so that live turns get the lock in between.
_BATCH_MESSAGES = 200
_BATCH_CHARS = 500_000
_MOST_ISSUES = 20
_AS_THEY_ARRIVE = "at", "role", "speaker", "tool_call_id", "is_error", "blocks", "text"


class Recorded(Result):
    session_id: str = ""
    recorded: int = 0
    duplicates: int = 0
    malformed: int = 0
    withheld: int = 0  # paused, off the record, or left out by a setting
    dry_run: bool = False

    def show(self) -> list[str]:
        verb = "Would record" if self.dry_run else "Recorded"
        known = f"; {self.duplicates:,} were there already" if self.duplicates else ""
        withheld = f"; {self.withheld:,} were kept out" if self.withheld else ""
        counts = f"{self.recorded:,} messages of session {self.session_id}{known}{withheld}"
        return [f"{verb} {counts}.", *self.details]


class _Event(NamedTuple):
    content: HostMessage | int | None  # the time of a reset; None for the host's other bookkeeping
    link: EventLink | None  # None for a message that came on its own


class _Turn(NamedTuple):
    """What the replies to a user's message inherit from it."""

    audience: str
    is_heartbeat: bool


@dataclass
class Recorder:
    store: Store
    key: SessionKey
    session_name: str
    owner_named: bool = True
    heartbeat: bool = False  # the host says that all of this is one
    dry_run: bool = False
    left_out: bool = False  # by a setting
    result: Recorded = field(default_factory=Recorded)
    has_rewound: bool = False  # the chat has left a branch, or gone back to one
    _turn: _Turn | None = None

    def record(self, events: Iterable[tuple[str, object]]) -> Recorded:
        """Takes messages or transcript events, each with a label such as "line 3" for reporting it."""
        self.result.session_id, self.result.dry_run = self.session_name, self.dry_run
        if self.key.is_incognito:
            self.result.details.append("An incognito chat is never recorded.")
            return self.result
        withholder = Withholder(self.store, self.key, self.session_name, self.left_out, self.dry_run)
        for arrived in self._batches(events):
            sifted = zip(withholder.sift([event.content for event in arrived]), arrived, strict=True)
            # A withheld message keeps its link, or a later rewind could not be followed past it.
            batch = [_Event(content, link) for content, (_, link) in sifted if content or link]
            if batch and not self.left_out:
                (self._count if self.dry_run else self._store)(batch)
        self.result.withheld += withholder.withheld
        return self.result

    def report_malformed(self, label: str, error: InputError) -> None:
        self.result.malformed += 1
        if self.result.malformed <= _MOST_ISSUES:
            self.result.issues.append(f"{label}: {error}")

    def _batches(self, events: Iterable[tuple[str, object]]) -> Iterator[list[_Event]]:
        batch, size = [], 0
        for label, event in events:
            try:
                parsed = _parse(event)
            except InputError as error:
                self.report_malformed(label, error)
                continue
            if isinstance(parsed, HostMessage) and parsed.at is None:
                parsed = replace(parsed, at=self.store.now())
            if (link := EventLink.parse(event)) or parsed:
                batch.append(_Event(parsed, link))
                size += len(parsed.text) if isinstance(parsed, HostMessage) else 0
            if len(batch) >= _BATCH_MESSAGES or size >= _BATCH_CHARS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _count(self, batch: list[_Event]) -> None:
        messages = (message for message, _ in batch if isinstance(message, HostMessage))
        identities = {message.identity(self.key.agent, self.session_name) for message in messages}
        with self.store.reading():
            known = Message.select().where(Message.identity.in_(identities)).count()
        self.result.recorded += len(identities) - known
        self.result.duplicates += known

    def _store(self, batch: list[_Event]) -> None:
        with self.store.writing():
            session = open_session(self.store, self.key, self.session_name)
            added: list[Message] = []
            rewinds = []
            for event in batch:
                identity = self._take(session, event, added)
                if link := event.link:
                    place = {"session_id": session.id, "event": link.event, "parent": link.parent}
                    if self.store.query("chats/add_event", **place, identity=identity) and link.rewound_from:
                        rewinds.append(link)  # one that was not known before
            restore_trimmed(session, added)
            project(self.store, session, without_forgotten(self.store, session, added))
            for rewind in rewinds:
                follow_rewind(self.store, session, rewind)
            left_behind = withdraw_left_behind(self.store, session)
            self.has_rewound |= bool(rewinds or left_behind)
            latest = max(added, key=lambda message: message.at, default=None)
            if latest and latest.at >= session.last_at:
                session.last_at, session.audience = latest.at, latest.audience
                session.save()
        self.result.recorded += len(added)

    def _take(self, session: Session, event: _Event, added: list[Message]) -> bytes | None:
        """Stores what an event holds, and gives the identity of its message. A new one joins `added`."""
        content = event.content
        if isinstance(content, int):
            add_reset(self.store, session, content)
        if not isinstance(content, HostMessage):
            return None
        if original := find_original(self.store, session, content, is_event=event.link is not None):
            CopiedMessage.insert(session_id=session.id, message_id=original.id).on_conflict_ignore().execute()
            self._turn = _Turn(original.audience, is_heartbeat=False)
            self.result.duplicates += 1
            return bytes(original.identity)
        if message := self._add(session, content):
            added.append(message)
        else:
            self.result.duplicates += 1
        return content.identity(session.agent, session.name)

    def _add(self, session: Session, message: HostMessage) -> Message | None:
        turn = self._turn = self._turn_of(session, message)
        columns = {name: getattr(message, name) for name in _AS_THEY_ARRIVE} | {
            "session_id": session.id,
            "identity": message.identity(session.agent, session.name),
            "origin": self._origin(message, turn),
            "audience": turn.audience,
            "noise": self.heartbeat or turn.is_heartbeat or (message.is_from_host and message.role != "user"),
            "forgotten": False,
            **message.exported,
        }
        for (id,) in self.store.query("chats/add_message", **columns):
            return apply_tombstones(self.store, session, message, Message(id=id, **columns))
        return None

    def _turn_of(self, session: Session, message: HostMessage) -> _Turn:
        if message.role == "user":
            sender = message.sender
            if self.key.is_main and (message.is_from_host or message.is_heartbeat):
                sender = replace(sender, is_owner=None)  # the host calls its own turns "not the owner's"
            audience = audience_of(self.key, sender, owner_named=self.owner_named)
            return _Turn(audience, message.is_heartbeat)
        if self._turn:
            return self._turn
        earlier = self.store.query("chats/turn_at", session_id=session.id, at=message.at)
        return _Turn(*earlier[0]) if earlier else _Turn(session.audience, is_heartbeat=False)

    def _origin(self, message: HostMessage, turn: _Turn) -> str:
        if message.role != "user":
            return "assistant" if message.role == "assistant" else "tool"
        if message.is_from_host or self.key.is_subagent or self.key.is_cron:
            return "assistant"  # an agent wrote this prompt, so it must not pass for the owner's words
        return "owner" if turn.audience == OWNER or message.sender.is_owner else "person"


def _parse(event: object) -> HostMessage | int | None:
    if not isinstance(event, dict) or "role" in event:
        return HostMessage.parse(event)
    if "message" in event or event.get("type") in (None, "message"):
        return HostMessage.parse(event.get("message"), event.get("timestamp"))
    return parse_time(event.get("timestamp")) if event["type"] == "reset" else None


def find_session(agent: str, name: str) -> Session | None:
    return Session.get_or_none((Session.agent == agent) & (Session.name == name))


def open_session(store: Store, key: SessionKey, name: str) -> Session:
    """The session's row, created if need be."""
    with store.writing():
        row = {"agent": key.agent, "name": name, "key": str(key), "last_at": 0}
        return find_session(key.agent, name) or Session.create(**row, audience=audience_of(key, Sender()))


def add_reset(store: Store, session: Session, at: int) -> None:
    """The plugin and the transcript each report a reset; one that clears nothing is the same one."""
    since = reset_before(store, session.id, at)
    if Message.select().where(held_by(session) & Message.at.between(since, at)).exists():
        Reset.insert(session_id=session.id, at=at).on_conflict_ignore().execute()


def delegate(store: Store, child: SessionKey, audience: str) -> None:
    """Gives a subagent's session its parent's audience."""
    if not child.is_incognito:
        with store.writing():
            Delegation.insert(key=str(child), audience=audience).on_conflict_replace().execute()
