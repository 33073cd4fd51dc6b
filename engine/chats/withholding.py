"""What a recording leaves out: a paused chat, a turn that is off the record, and echoes of either's words.

The host keeps all of it and offers it again with every backfill. So each withheld message leaves a hash.
"""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import filterfalse, zip_longest
from pathlib import Path
from typing import Any, TypeVar

from engine.access import SessionKey
from engine.chats.echoes import Echoes
from engine.chats.kept_out import begin_pause, catch_up, end_pause, keep_out, paused_chats
from engine.chats.message import HostMessage
from engine.common import tool_names
from engine.common.report import Finding
from engine.context import Context
from engine.errors import InputError, NotAllowed
from engine.store import projects
from engine.store.database import Store, read_state, write_state
from engine.store.ledger import Entry, Paused, Withheld
from engine.store.models import Agent, TrimmedResult
from engine.text.off_record import is_off_the_record
from engine.text.redact import PLACEHOLDER, redact_repeats, secrets_in_answer

Event = TypeVar("Event")

_UNKEPT = "unkept:"  # in the table `state`, before a chat's key: the notice that its latest turn was given
CHANNEL_CLOCK_MS = 1000  # a chat service may give a message's time in whole seconds

_MEMORY_COMMAND = re.compile(r"/memory(?:@\w+)?(?:\s|$)", re.IGNORECASE)
# Claude Code keeps /memory for itself, so there the slash is left off.
_PAUSE_COMMAND = re.compile(r"\s*/?memory\s+(pause|resume)[.!]?\s*", re.IGNORECASE)
_CLAUSE = re.compile(r".+?(?:[,:.!?]\s|[，：。\n]|$)", re.DOTALL)
_NOTED_CHARS = 4_000  # of a prompt that is off the record, to know its echoes by
_SUBAGENT = re.compile(r"agent:[\w-]+:subagent:[\w-]+")

_TELL = "Tell the user so in a few words."
_PAUSED = "Memory is paused, so this {} is not being kept, until the user {}. " + _TELL
_RESUMED = f"Memory keeps this session again from the next turn on. {_TELL}"
_OFF_RECORD = f"This turn is off the record, and is not being kept in memory; others are. {_TELL}"


@dataclass
class _Turn:
    at: int
    prompt: str
    is_withheld: bool = False
    is_postponed: bool = False  # its private words are not known, so its replies must come again with it
    secrets: set[str] = field(default_factory=set)
    answers: set[str] = field(default_factory=set)  # those of them that were asked for, however short


@dataclass
class Sifter:
    """Judges a session's messages, in order, by their own words."""

    echoes: Echoes = field(default_factory=Echoes, kw_only=True)
    _turn: _Turn | None = field(default=None, init=False)
    _previous: str | None = field(default=None, init=False)  # the text of the message before

    def sift(self, batch: Sequence[HostMessage | Event]) -> list[HostMessage | Event | None]:
        """Gives each event as it may be stored, or None if it may not."""
        turns = [
            self._turn_of(event, following) if isinstance(event, HostMessage) else None
            for event, following in zip_longest(batch, batch[1:])
        ]
        return [
            self._sifted(event, turn) if turn and isinstance(event, HostMessage) else event
            for event, turn in zip(batch, turns, strict=True)
        ]

    def _turn_of(self, message: HostMessage, following: object) -> _Turn:
        at = _time(message)
        is_new = self._opens_a_turn(message)
        turn = _Turn(at, message.text) if is_new else self._turn or self._turn_under_way(at)
        if message.role == "user" and not turn.is_withheld and self._is_kept_out(message, following):
            turn = _Turn(at, message.text, is_withheld=True)
        if message.role == "user" and message.private:
            self.echoes.note_private(turn.at, message.private, message.text)
        if message.role in ("user", "assistant") and message.text:
            turn.answers |= secrets_in_answer(self._said_before(message), message.text)
            self._previous = message.text
        turn.secrets |= message.secrets | turn.answers
        self.echoes.note_secrets(turn.secrets)
        self._turn = turn
        return turn

    def _sifted(self, message: HostMessage, turn: _Turn) -> HostMessage | None:
        if turn.is_withheld or (turn.is_postponed and message.role != "user"):
            return None
        if message.role != "user" or message.is_from_host:
            said_openly = "" if message.role == "user" else turn.prompt
            message = self.echoes.without_words(message, turn.at, said_openly)
        if turn.answers:
            message = replace(message, text=redact_repeats(message.text, turn.answers, shortest=1))
        return self.echoes.without_secrets(message, turn.secrets)

    def _is_kept_out(self, prompt: HostMessage, following: object) -> bool:
        if not prompt.is_from_host and is_off_the_record(prompt.text):
            clauses = _CLAUSE.findall(prompt.text[:_NOTED_CHARS])
            self.echoes.note_said(_time(prompt), "".join(filterfalse(is_off_the_record, clauses)))
            return True
        return bool(_MEMORY_COMMAND.match(prompt.text))  # it may name what it has just forgotten

    def _opens_a_turn(self, message: HostMessage) -> bool:
        return message.role == "user" and not message.is_mid_turn

    def _turn_under_way(self, at: int) -> _Turn:
        return _Turn(at, "")

    def _said_before(self, message: HostMessage) -> str:
        return self._previous or ""


@dataclass
class Withholder(Sifter):
    """Also judges them by what the database knows, and enters those that it withholds in the ledger."""

    store: Store
    key: SessionKey
    session_name: str
    left_out: bool  # a setting leaves this chat or its agent out
    dry_run: bool
    withheld: int = 0
    _entries: list[Entry] = field(default_factory=list, init=False)
    _tool_calls: list[str] = field(default_factory=list, init=False)  # whose whole results must not be kept

    def __post_init__(self) -> None:
        catch_up(self.store)
        self.echoes = Echoes.of(self.store.path.parent, self.key.agent, self.session_name)
        [(self._deleted_at,)] = self._query("chats/deleted_at")

    def sift(self, batch: Sequence[HostMessage | Event]) -> list[HostMessage | Event | None]:
        self._entries, self._tool_calls = [], []
        sifted = super().sift(batch)
        if not self.dry_run:
            self.echoes.save()
            keep_out(self.store, self._entries)
            if self._tool_calls:
                with self.store.writing():
                    waiting = TrimmedResult.delete().where(TrimmedResult.message_id.is_null())
                    waiting.where(TrimmedResult.tool_call_id.in_(self._tool_calls)).execute()
        return sifted

    def _sifted(self, message: HostMessage, turn: _Turn) -> HostMessage | None:
        if message.tool_call_id and (turn.is_withheld or self.echoes.is_watching(turn.at)):
            self._tool_calls.append(message.tool_call_id)
        if not (turn.is_withheld or self.left_out or _time(message) <= self._deleted_at):
            return super()._sifted(message, turn)
        self.withheld += 1
        identity, stored_as = self._identities(message)
        if not any(self.store.query("chats/is_withheld", identity=identity, stored_as=stored_as)[0]):
            at = _time(message)
            self._entries.append(Withheld(identity, str(self.key), at, self.session_name, stored_as))
            if self.key.project and message.role == "assistant" and not self.dry_run:  # the turn is over
                self.store.defer(lambda: write_state(self.store, f"{_UNKEPT}{self.key}", ""))
            if message.speaker == "sessions_spawn":
                self._entries += [Paused(child, 0) for child in _SUBAGENT.findall(message.text)[:1]]
        return None

    def _is_kept_out(self, prompt: HostMessage, following: object) -> bool:
        identity, stored_as = self._identities(prompt)
        [(was_withheld, _)] = self.store.query("chats/is_withheld", identity=identity, stored_as=stored_as)
        if self.key.project and (command := _PAUSE_COMMAND.fullmatch(prompt.text)):
            if not (was_withheld or self.dry_run):
                switch = begin_pause if command[1].lower() == "pause" else end_pause
                switch(self.store, _key_of_session(self.key, self.session_name), _time(prompt))
            return True
        if is_paused := self._came_in_a_pause(prompt, following):
            self.echoes.note_said(_time(prompt), prompt.text[:_NOTED_CHARS], only_telling=True)
        return super()._is_kept_out(prompt, following) or was_withheld or is_paused

    def _came_in_a_pause(self, prompt: HostMessage, following: object) -> bool:
        """Whether it was sent in a pause, or reached the host in one. Only the second time is exact."""
        is_answered = isinstance(following, HostMessage) and following.role != "user"
        first_reply_at = following.at if isinstance(following, HostMessage) and is_answered else None
        sent = _time(prompt)
        arrived = prompt.logged_at or (sent if self.key.project else first_reply_at or sent)
        spans = {(sent, sent + CHANNEL_CLOCK_MS), (arrived, arrived)}
        session_key = _key_of_session(self.key, self.session_name)
        return any(self._query("chats/paused", session_key=session_key, since=a, until=b) for a, b in spans)

    def _opens_a_turn(self, message: HostMessage) -> bool:
        """In a coding client, a prompt that no person typed reports on the work of the turn before."""
        return super()._opens_a_turn(message) and not (self.key.project and message.is_from_host)

    def _turn_under_way(self, at: int) -> _Turn:
        [(is_withheld, began, prompt)] = self._query("chats/turn_start", at=at)
        is_unknown = PLACEHOLDER in prompt and not self.echoes.is_watching(began)
        if is_withheld:
            return _Turn(at, "", is_withheld=True)
        return _Turn(began, prompt, is_postponed=is_unknown)

    def _said_before(self, message: HostMessage) -> str:
        if self._previous is not None:
            return self._previous
        return "".join(text for (text,) in self._query("chats/said_before", at=_time(message)))

    def _identities(self, message: HostMessage) -> tuple[bytes, bytes]:
        """The first is by the chat's key, since a rewind copies the transcript to a new session id."""
        agent = self.key.agent
        return message.identity(agent, str(self.key)), message.identity(agent, self.session_name)

    def _query(self, name: str, **more: object) -> list[Any]:
        return self.store.query(name, agent=self.key.agent, name=self.session_name, key=str(self.key), **more)


def fit_to_keep(messages: Sequence[Any]) -> list[Any]:
    """Gives a host's messages as they may wait on disk: recording them gives what the originals would.

    One that is withheld keeps no word. One that cannot be read is left out.
    """
    readable = []
    for event in messages:
        raw = event.get("message", event) if isinstance(event, dict) else event
        with suppress(InputError):
            is_bookkeeping = isinstance(event, dict) and raw is event and "role" not in event
            readable.append((event, raw, None if is_bookkeeping else HostMessage.parse(raw)))
    kept, sifted = [], Sifter().sift([parsed for _, _, parsed in readable])
    for (event, raw, parsed), fit in zip(readable, sifted, strict=True):
        cleaned = _with_content(raw, parsed, fit) if parsed else raw
        kept.append(cleaned if raw is event else event | {"message": cleaned})
    return kept


def _with_content(raw: dict[str, Any], parsed: HostMessage, fit: HostMessage | None) -> dict[str, Any]:
    """A forward's author and a reply's quotation are in the text by now, or must go with it."""
    facts = raw.get("__openclaw")
    if isinstance(facts, dict):
        raw = raw | {"__openclaw": {name: facts[name] for name in facts.keys() - {"moon", "replyToPreview"}}}
    if fit is None:
        return raw | {"content": parsed.text if _PAUSE_COMMAND.fullmatch(parsed.text) else PLACEHOLDER}
    return raw | {"content": [*filter(None, [fit.text]), *json.loads(fit.blocks or "[]")]}


def not_kept(context: Context, session: str | None, prompt: str) -> str:
    """Words a notice for the model if this turn will not be recorded. Otherwise gives ""."""
    store, name, notice = context.store, f"{_UNKEPT}{context.key}", _notice(context, session, prompt)
    if session and notice != read_state(store, name, ""):
        store.defer(lambda: write_state(store, name, notice))
    return notice


def _notice(context: Context, session: str | None, prompt: str) -> str:
    key = context.key
    verb = command[1].lower() if key.project and (command := _PAUSE_COMMAND.fullmatch(prompt)) else ""
    if context.access.is_paused:
        return _PAUSED.format("turn", "runs `engine resume` here" if key.project else "sends /memory resume")
    if verb == "resume":
        return _RESUMED
    if verb or (session and context.store.query("chats/is_paused", key=_key_of_session(key, session))):
        return _PAUSED.format("session", 'types "memory resume" or starts a new one')
    return _OFF_RECORD if is_off_the_record(prompt) else ""


def without_known_secrets(context: Context, session: str | None, prompt: str) -> str:
    """Redacts what only its session shows to be a secret: the answer to a question for one, or a repeat."""
    store = context.store
    asked = store.query("chats/said_before", agent=context.agent, name=session, at=store.now())
    answers = secrets_in_answer("".join(text for (text,) in asked), prompt)
    echoes = Echoes.of(store.path.parent, context.agent, session or "")
    return echoes.redacted(redact_repeats(prompt, answers, shortest=1))


def refuse_if_not_kept(context: Context, tool: str) -> None:
    """Nothing is saved from a turn off the record. In a pause, only a fact is, which the user may ask for."""
    if tool in tool_names.SAVING or tool == tool_names.STATE:
        context.store.flush(wait_secs=1)
        notice = read_state(context.store, f"{_UNKEPT}{context.key}", "")
        is_unasked = tool in (tool_names.LESSON, tool_names.STATE)
        if notice == _OFF_RECORD or (is_unasked and (notice or context.access.is_off_record)):
            raise NotAllowed("this turn is not being kept in memory, so nothing was saved")


def keep_out_checks(context: Context) -> Iterator[Finding]:
    """Names each pause, and each exclusion that matches nothing: a slip there leaves a chat recorded."""
    store, privacy = context.store, context.settings.privacy
    for key in paused_chats(store):
        fix = f"engine resume --session-key {shlex.quote(key)}"
        yield Finding("recording", "note", f"paused in {key}", fix)
    keys = [SessionKey.parse(key) for (key,) in store.query("chats/known_keys")]
    with store.reading():
        agents = {*(key.agent for key in keys), *Agent.select(Agent.name).scalars()}

    def matches(pattern: str) -> bool:
        return (
            any(key.matches(pattern) for key in keys)
            or any(projects.excludes(store, each, [pattern]) for each in projects.all_projects(store))
            or (pattern.startswith(("/", "~/")) and Path(pattern).expanduser().is_dir())
        )

    unmatched = [
        *(f"{name!r} in excluded_agents" for name in privacy.excluded_agents if name.lower() not in agents),
        *(f"{pattern!r} in excluded_chats" for pattern in filterfalse(matches, privacy.excluded_chats)),
    ]
    for each in unmatched:
        yield Finding("recording", "warning", f"{each} matches nothing that was met so far", "engine chats")


def _key_of_session(key: SessionKey, name: str) -> str:
    """What a pause of one session is filed under: the sessions of a coding project share their key."""
    return f"agent:{key.agent}:session:{name}"


def _time(message: HostMessage) -> int:
    return message.at or 0  # the recorder has given a time to each that had none
