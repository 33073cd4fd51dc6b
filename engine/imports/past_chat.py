"""One conversation from another program, in the shape that recording takes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from engine.access import SessionKey
from engine.chats.message import parse_time
from engine.clients.sessions import client_key, client_message
from engine.text.unicode import storable

Node = TypeVar("Node")

SPEAKING_ROLES = ("user", "assistant")
MACHINE_ROLES = ("system", "developer", "tool")  # known, and left out without a word


class Said(NamedTuple):
    role: str  # user or assistant; any other is left out, and reported
    text: str
    at: object  # as the export gives it, or None
    turn_id: str  # with the role and the text, its identity
    by_machine: bool = False


@dataclass(frozen=True)
class PastChat:
    id: str
    key: SessionKey
    messages: list[dict[str, Any]] = field(default_factory=list)
    left_out: str = ""  # why none of it is to be imported
    unknown_roles: list[str] = field(default_factory=list)  # one for each message left out for its role


def client_chat(
    agent: str, client: str, id: object, said: Iterable[Said], *, began: object = None, cwd: str | None = None
) -> PastChat:
    """Keep the order given. A message without a time, or dated before the last, takes the last one's."""
    worded = [each for each in said if each.text.strip()]
    spoken = [each for each in worded if each.role in SPEAKING_ROLES]
    times = [parse_time(each.at) for each in spoken]
    latest = next(filter(None, [*times[:1], parse_time(began), *times]), None)
    messages = []
    for each, at in zip(spoken, times, strict=True):
        latest = max(at, latest) if at and latest else latest
        messages.append(
            client_message(each.role, each.text, latest, each.turn_id, by_machine=each.by_machine)
        )
    key, unknown = client_key(agent, client, cwd), unknown_among(each.role for each in worded)
    return PastChat(storable(str(id)), key, messages, "" if messages else "no text to read", unknown)


def unknown_among(roles: Iterable[str]) -> list[str]:
    return [role for role in roles if role not in SPEAKING_ROLES + MACHINE_ROLES]


def branch_to(leaf: Node, parents: Mapping[Node, Node | None]) -> list[Node]:
    """List the nodes from the root down to a leaf. Edits and regenerated answers are on other branches."""
    path: dict[Node, None] = {}
    node: Node | None = leaf
    while node is not None and node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def texts_in(content: object) -> Iterator[str]:
    """Yield the text of a message's content, which is a string or a list of typed blocks."""
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"type": "text" | "Text" | "input_text" | "output_text", "text": str(text)}:
                yield text
