"""A conversation in ChatGPT's export: a tree, of which one branch is the chat as it was last seen."""

import re
from dataclasses import replace
from typing import Any

import msgspec

from engine.imports.past_chat import PastChat, Said, branch_to, client_chat

_SPOKEN = ("text", "multimodal_text")
# The web page turns these into links: private-use characters now, and corner brackets before.
_CITATION = re.compile(
    " ?(?:\ue200(?:file)?cite[^\ue201]*+\ue201|【\\d[^【】†]*+†[^【】]*+】)|[\ue203\ue204\ue206]"
)


class _Author(msgspec.Struct):
    role: str


class _Content(msgspec.Struct):
    content_type: str = "text"
    parts: list[Any] | None = None


class _ExportedMessage(msgspec.Struct):
    author: _Author
    content: _Content | None = None
    create_time: Any = None
    recipient: str | None = None
    weight: Any = None
    metadata: dict[str, Any] | None = None


class _Node(msgspec.Struct):
    parent: str | None = None
    message: _ExportedMessage | None = None


class _Tree(msgspec.Struct):
    mapping: dict[str, _Node]
    id: str | None = None
    conversation_id: str | None = None
    create_time: Any = None
    current_node: str | None = None
    is_do_not_remember: bool | None = None


def read_chatgpt(agent: str, item: dict[str, Any]) -> PastChat:
    tree = msgspec.convert(item, _Tree)
    leaf = tree.current_node if tree.current_node in tree.mapping else _newest_leaf(tree)
    branch = branch_to(leaf or "", {id: node.parent for id, node in tree.mapping.items()})
    said = [
        Said(message.author.role, _text(message), message.create_time, id)
        for id in branch
        if (message := tree.mapping[id].message) and _is_shown(message)
    ]
    # The oldest exports give a conversation no id, but its nodes have theirs.
    id = tree.conversation_id or tree.id or next(iter(branch), "")
    chat = client_chat(agent, "chatgpt", id, said, began=tree.create_time)
    return replace(chat, left_out='marked "do not remember"') if tree.is_do_not_remember else chat


def _newest_leaf(tree: _Tree) -> str | None:
    parents = {node.parent for node in tree.mapping.values()}
    times = {
        id: float(node.message.create_time or 0) if node.message else 0 for id, node in tree.mapping.items()
    }
    return max(reversed(times), key=lambda id: (id not in parents, times[id]), default=None)


def _is_shown(message: _ExportedMessage) -> bool:
    is_hidden = message.weight == 0 or (message.metadata or {}).get("is_visually_hidden_from_conversation")
    return message.recipient in (None, "all") and not is_hidden


def _text(message: _ExportedMessage) -> str:
    """A part is text, a pointer to an image, or the transcript of something spoken."""
    content = message.content
    parts = content.parts or [] if content and content.content_type in _SPOKEN else []
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return _CITATION.sub("", "\n".join(text for text in texts if text and isinstance(text, str)))
