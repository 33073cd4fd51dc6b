"""A conversation in Claude.ai's export. Older exports are linear, and newer ones list every branch."""

from typing import Any

import msgspec

from engine.chats.message import parse_time
from engine.imports.past_chat import PastChat, Said, branch_to, client_chat, texts_in

_ROLES = {"human": "user"}


class _ChatMessage(msgspec.Struct):
    uuid: str
    sender: str
    created_at: str | None = None
    text: str | None = None
    content: list[Any] | None = None
    parent_message_uuid: str | None = None


class _Conversation(msgspec.Struct):
    uuid: str
    chat_messages: list[_ChatMessage]
    created_at: str | None = None
    current_leaf_message_uuid: str | None = None


def read_claude_ai(agent: str, item: dict[str, Any]) -> PastChat:
    conversation = msgspec.convert(item, _Conversation)
    said = [
        # The flat text repeats every block, Claude's own notes to itself included.
        Said(
            _ROLES.get(each.sender, each.sender),
            "\n".join(texts_in(each.content or each.text)),
            each.created_at,
            each.uuid,
        )
        for each in _shown(conversation)
    ]
    return client_chat(agent, "claude-ai", conversation.uuid, said, began=conversation.created_at)


def _shown(conversation: _Conversation) -> list[_ChatMessage]:
    """Take the branch that the export names, or else the one with the newest message."""
    messages = {each.uuid: each for each in conversation.chat_messages}
    parents = {id: each.parent_message_uuid for id, each in messages.items()}
    if messages.keys().isdisjoint(parents.values()):
        return conversation.chat_messages
    inner = set(parents.values())
    newest = max(
        reversed(messages), key=lambda id: (id not in inner, parse_time(messages[id].created_at) or 0)
    )
    leaf = conversation.current_leaf_message_uuid
    return [messages[id] for id in branch_to(leaf if leaf and leaf in messages else newest, parents)]
