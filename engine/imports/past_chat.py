"""One conversation from another program, in the shape that recording takes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from engine.access import SessionKey
from engine.browse.chats import TITLE
from engine.chats.message import parse_time
from engine.clients.sessions import client_message
from engine.text.unicode import storable

SPEAKING_ROLES = ("user", "assistant")
MACHINE_ROLES = ("system", "developer", "tool")  # known, and left out without a word


class Said(NamedTuple):
    role: str  # user or assistant; any other is left out, and reported
    text: str
    at: object  # as the export gives it, or None
    turn_id: str  # with the role and the text, its identity
    known_as: str = ""  # the text with its markup, so that no change in how that is read makes it new


@dataclass(frozen=True)
class PastChat:
    id: str
    key: SessionKey
    messages: list[dict[str, Any]] = field(default_factory=list)
    left_out: str = ""  # why none of it is to be imported
    unknown_roles: list[str] = field(default_factory=list)  # one for each message left out for its role
    # Kept as a message, so that it is searched, redacted, forgotten and merged like the rest of the chat.
    title: dict[str, Any] | None = None


class Script:
    """What was said in a chat, in order. A document stands once, as it ended, where it was last changed."""

    def __init__(self) -> None:
        self._entries: dict[int | str, Said] = {}
        self._titles: dict[str, str] = {}

    def say(self, said: Said) -> None:
        self._entries[len(self._entries)] = said

    def text_of(self, document: str) -> str:
        return self._entries[document].text if document in self._entries else ""

    def write(self, document: str, title: str, text: str, by: Said) -> None:
        self._titles[document] = title or self._titles.get(document, "")
        self._entries.pop(document, None)
        self._entries[document] = Said("assistant", text.strip(), by.at, by.turn_id)

    def as_chat(self, agent: str, client: str, id: str, title: str | None, began: object) -> PastChat:
        headings: dict[int | str, str] = {key: f"# {name}\n\n" for key, name in self._titles.items() if name}
        said = [each._replace(text=headings.get(key, "") + each.text) for key, each in self._entries.items()]
        worded = [each for each in said if each.text.strip()]
        messages = list(_in_order([each for each in worded if each.role in SPEAKING_ROLES], began))
        key, unknown = SessionKey(agent, f"client:{client}"), unknown_among(each.role for each in worded)
        chat = PastChat(storable(id), key, messages, "" if messages else "no text to read", unknown)
        if not (messages and title and title.strip()):
            return chat
        named = client_message("assistant", title.strip(), chat.messages[0]["timestamp"], f"{id}:{TITLE}")
        return replace(chat, title=named | {"__openclaw": {"senderName": TITLE}})


def _in_order(spoken: list[Said], began: object) -> Iterator[dict[str, Any]]:
    """A message without a time, or dated before the last, takes the last one's."""
    times = [parse_time(each.at) for each in spoken]
    latest = next(filter(None, [*times[:1], parse_time(began), *times]), None)
    for each, at in zip(spoken, times, strict=True):
        latest = max(at, latest) if at and latest else latest
        message = client_message(each.role, each.known_as or each.text, latest, each.turn_id)
        yield message | {"content": each.text}


def unknown_among(roles: Iterable[str]) -> list[str]:
    return [role for role in roles if role not in SPEAKING_ROLES + MACHINE_ROLES]


def last_seen(parents: Mapping[str, str | None], times: Mapping[str, object], leaf: str | None) -> list[str]:
    """Lists the branch down to the leaf that an export names, or else to its newest.

    Edits and regenerated answers are on other branches.
    """
    if leaf not in parents:
        inner, later_first = set(parents.values()), reversed(list(parents))
        leaf = max(later_first, key=lambda id: (id not in inner, parse_time(times[id]) or 0), default=None)
    path: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in path:
        path[leaf], leaf = None, parents[leaf]
    return list(reversed(path))
