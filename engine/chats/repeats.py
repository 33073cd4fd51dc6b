"""A secret that one message of a turn labels is redacted from its other messages too."""

import json
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from engine.chats.message import HostMessage
from engine.text.redact import redact_repeats

_SESSIONS_KEPT = 100

# A turn may arrive in several calls. Its secrets must not be stored, so only this process remembers them.
_open_turns: OrderedDict[Hashable, frozenset[str]] = OrderedDict()


def without_repeats(session: Hashable, messages: Sequence[HostMessage]) -> list[HostMessage]:
    turns: list[list[HostMessage]] = [[]]  # the first carries on the turn of the call before
    for message in messages:
        if message.role == "user":
            turns.append([])
        turns[-1].append(message)
    secrets, redacted = _open_turns.pop(session, frozenset()), list[HostMessage]()
    for number, turn in enumerate(turns):
        secrets = frozenset().union(*(message.secrets for message in turn), () if number else secrets)
        redacted += (_without(secrets, message) if secrets else message for message in turn)
    if secrets:
        _open_turns[session] = secrets
    if len(_open_turns) > _SESSIONS_KEPT:
        _open_turns.popitem(last=False)
    return redacted


def _without(secrets: frozenset[str], message: HostMessage) -> HostMessage:
    def in_json(value: object) -> object:
        if isinstance(value, dict):
            return {key: in_json(member) for key, member in value.items()}
        if isinstance(value, list):
            return list(map(in_json, value))
        return redact_repeats(value, secrets) if isinstance(value, str) else value

    blocks = message.blocks and json.dumps(in_json(json.loads(message.blocks)))
    return replace(message, text=redact_repeats(message.text, secrets), blocks=blocks)
