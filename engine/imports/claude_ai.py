"""A conversation in Claude.ai's export. Older exports are linear, and newer ones list every branch."""

import re
from pathlib import PurePosixPath
from typing import Any

import msgspec

from engine.chats.message import parse_time
from engine.clients.sessions import texts_in
from engine.imports.past_chat import PastChat, Said, Script, last_seen

_ROLES = {"human": "user"}
# Before artifacts were a tool, they stood in the reply's text, as its thinking did.
_INLINE = re.compile(
    r"<ant(?P<kind>Artifact|Thinking)(?P<tag>[^>]*+)>(?P<body>.*?)(?:</ant\1>|\Z)", re.S | re.I
)
_ATTRIBUTE = re.compile(r'(\w++)="([^"]*+)"')
_MARKUP = re.compile(
    r"</?(?:antml:)?cite\b[^>]*+>"
    r"|(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?"
)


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
    name: str | None = None
    created_at: str | None = None
    current_leaf_message_uuid: str | None = None


def read_claude_ai(agent: str, item: dict[str, Any]) -> PastChat:
    conversation, script = msgspec.convert(item, _Conversation), Script()
    for each in _shown(conversation):
        # The flat text repeats every block, Claude's own notes to itself included.
        text = "\n".join(texts_in(each.content or each.text))
        said = Said(_ROLES.get(each.sender, each.sender), text, each.created_at, each.uuid, known_as=text)
        if said.role != "assistant":
            script.say(said)
            continue
        script.say(said._replace(text=_MARKUP.sub("", _INLINE.sub("", text)).strip()))
        for inline in _INLINE.finditer(text):
            if inline["kind"].lower() == "artifact":
                named = dict(_ATTRIBUTE.findall(inline["tag"]))
                script.write(named.get("identifier", each.uuid), named.get("title", ""), inline["body"], said)
        for block in each.content or ():
            _use_tool(script, block, said)
    return script.as_chat(agent, "claude-ai", conversation.uuid, conversation.name, conversation.created_at)


def _use_tool(script: Script, block: object, said: Said) -> None:
    """Follows the calls that write an artifact or a file. A research report is an artifact too."""
    match block:
        case {"type": "tool_use", "name": "artifacts" | "create_file" | "str_replace", "input": dict(call)}:
            key = str(call.get("id") or call.get("path") or said.turn_id)
            title = str(call.get("title") or PurePosixPath(str(call.get("path") or "")).name)
            if whole := call.get("content") or call.get("file_text"):
                script.write(key, title, _MARKUP.sub("", str(whole)), said)
            elif "new_str" in call:
                text, old, new = script.text_of(key), str(call.get("old_str")), str(call["new_str"] or "")
                edited = text.replace(old, new, 1) if old in text else f"{text}\n\n{new}"
                script.write(key, title, edited, said)


def _shown(conversation: _Conversation) -> list[_ChatMessage]:
    """Takes the branch that the export names, or else the one with the newest message."""
    listed = conversation.chat_messages
    messages = {each.uuid: each for each in listed}
    parents = {id: each.parent_message_uuid for id, each in messages.items()}
    times = {id: parse_time(each.created_at) or 0 for id, each in messages.items()}
    if messages.keys().isdisjoint(parents.values()):
        return sorted(listed, key=lambda each: times[each.uuid]) if all(times.values()) else listed
    return [messages[id] for id in last_seen(parents, times, conversation.current_leaf_message_uuid)]
