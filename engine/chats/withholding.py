"""What a recording leaves out: a paused chat, a turn that is off the record, and echoes of private text.

The host keeps all of it and offers it again with every backfill. So each withheld message leaves a hash.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, TypeVar

from engine.access import SessionKey
from engine.chats.message import HostMessage
from engine.store.database import Store
from engine.store.pauses import WithheldMessage
from engine.text.languages import Cue
from engine.text.private import PLACEHOLDER, without_echoes, without_private
from engine.text.terms import terms

Event = TypeVar("Event")

CHANNEL_CLOCK_MS = 1000  # a chat service may give a message's time in whole seconds
_MEMORY_COMMAND = re.compile(r"/memory(?:@\w+)?(?:\s|$)", re.IGNORECASE)


@dataclass(frozen=True)
class _Verdict:
    """What a prompt decides for its whole turn."""

    withheld: bool = False
    private_terms: frozenset[str] = frozenset()
    postponed: bool = False  # its private words are not at hand, so its replies must come again with it


@dataclass
class Withholder:
    store: Store
    key: SessionKey
    session_name: str
    left_out: bool  # a setting leaves this chat or its agent out
    dry_run: bool
    withheld: int = 0
    _verdict: _Verdict | None = field(default=None, init=False)

    def sift(self, batch: Sequence[HostMessage | Event]) -> list[HostMessage | Event | None]:
        """Gives each event as it may be stored, or None if it may not. Batches must come in order."""
        withheld: list[HostMessage] = []
        with self.store.reading():
            sifted = [
                self._sifted(event, following, withheld) if isinstance(event, HostMessage) else event
                for event, following in zip_longest(batch, batch[1:])
            ]
        self.withheld += len(withheld)
        if withheld and not self.dry_run:
            rows = [(self._identity(message), str(self.key), self._time(message)) for message in withheld]
            with self.store.writing():
                WithheldMessage.insert_many(rows).on_conflict_ignore().execute()
        return sifted

    def _sifted(
        self, message: HostMessage, following: object, withheld: list[HostMessage]
    ) -> HostMessage | None:
        if message.role == "user":
            self._verdict = self._judge_prompt(message, following)
        verdict = self._verdict = self._verdict or self._judge_stray_reply(message)
        if verdict.withheld or self.left_out:
            withheld.append(message)
            return None
        if verdict.postponed:
            return None
        return message if message.role == "user" else _masked(message, verdict.private_terms)

    def _judge_prompt(self, prompt: HostMessage, following: object) -> _Verdict:
        if (
            is_off_the_record(prompt.text)
            or _MEMORY_COMMAND.match(prompt.text)  # it may name what it has just forgotten
            or self._came_in_a_pause(prompt, following)
            or self.store.query("chats/is_withheld", identity=self._identity(prompt))
        ):
            return _Verdict(withheld=True)
        if not prompt.private:
            return _Verdict()
        public = terms(prompt.text.replace(PLACEHOLDER, " "))
        return _Verdict(private_terms=frozenset(terms(prompt.private)).difference(public))

    def _judge_stray_reply(self, reply: HostMessage) -> _Verdict:
        [(withheld, has_private_part)] = self.store.query(
            "chats/turn_start",
            agent=self.key.agent,
            name=self.session_name,
            key=str(self.key),
            at=self._time(reply),
            placeholder=PLACEHOLDER,
        )
        return _Verdict(withheld=bool(withheld), postponed=bool(has_private_part))

    def _came_in_a_pause(self, prompt: HostMessage, following: object) -> bool:
        """Whether it was sent in a pause, or reached the host in one. Only the second time is exact."""
        is_answered = isinstance(following, HostMessage) and following.role != "user"
        first_reply_at = following.at if isinstance(following, HostMessage) and is_answered else None
        sent = self._time(prompt)
        arrived = prompt.logged_at or first_reply_at or sent
        spans = {(sent, sent + CHANNEL_CLOCK_MS), (arrived, arrived)}
        return any(self.store.query("chats/paused", key=str(self.key), since=a, until=b) for a, b in spans)

    def _time(self, message: HostMessage) -> int:
        return self.store.now() if message.at is None else message.at

    def _identity(self, message: HostMessage) -> bytes:
        """By the chat's key, since a rewind copies the transcript to a new session id."""
        return message.identity(self.key.agent, str(self.key))


def is_off_the_record(prompt: str) -> bool:
    """Whether a prompt is private from end to end, or says in so many words that it must not be kept."""
    public = without_private(prompt).strip()
    return public == PLACEHOLDER or Cue.OFF_THE_RECORD.found_in(f"{public[:200]}\n{public[-200:]}")


def _masked(reply: HostMessage, private_terms: frozenset[str]) -> HostMessage:
    if not private_terms:
        return reply
    blocks = [_masked_block(block, private_terms) for block in json.loads(reply.blocks or "[]")]
    text = without_echoes(reply.text, private_terms)
    return replace(reply, text=text, blocks=json.dumps(blocks) if blocks else None)


def _masked_block(block: dict[str, Any], private_terms: frozenset[str]) -> dict[str, Any]:
    """A tool call or a thought that has a private word keeps only what names it."""
    content = json.dumps(block, ensure_ascii=False).replace("\\n", " ").replace("\\t", " ")
    if private_terms.isdisjoint(terms(content)):
        return block
    return {name: block[name] for name in ("type", "id", "name") if name in block}
