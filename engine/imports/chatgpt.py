"""A conversation in ChatGPT's export: a tree, of which one branch is the chat as it was last seen."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
import regex

from engine.common.json_lines import if_json
from engine.imports.past_chat import PastChat, Said, Script, last_seen

_SPOKEN = ("text", "multimodal_text")
# The web page turns these into links: private-use characters now, and corner brackets before.
_CITATION = re.compile(
    " ?(?:\ue200(?:file)?cite[^\ue201]*+\ue201|【\\d[^【】†]*+†[^【】]*+】)|[\ue203\ue204\ue206]"
)
_WIDGET = re.compile("\ue200(?P<kind>\\w*+)\ue202?(?P<fields>[^\ue200\ue201]*+)\ue201|[\ue200-\ue2ff]")
_FRAME = re.compile(r"^:::(?:writing\{.*\})?\s*$\n?|:{1,2}contentReference\[[^\]]*+\]\{[^}]*+\}", re.M)
_WIDGET_STATE = "The latest state of the widget is:"
_EDIT_SECS = 0.5  # the pattern is the export's, and may backtrack for ever


class _Author(msgspec.Struct):
    role: str


class _Content(msgspec.Struct):
    content_type: str = "text"
    parts: list[Any] | None = None
    text: Any = None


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
    title: str | None = None
    create_time: Any = None
    current_node: str | None = None
    is_do_not_remember: bool | None = None


def read_chatgpt(agent: str, item: dict[str, Any]) -> PastChat:
    tree = msgspec.convert(item, _Tree)
    times = {id: node.message and node.message.create_time for id, node in tree.mapping.items()}
    branch = last_seen({id: node.parent for id, node in tree.mapping.items()}, times, tree.current_node)
    messages = [(id, message) for id in branch if (message := tree.mapping[id].message)]
    script, canvas = Script(), ""
    for place, (id, message) in enumerate(messages):
        said = Said(message.author.role, _text(message), message.create_time, id)
        if (message.recipient or "").startswith("canmore."):
            # The tool's answer says which canvas was meant. Without one, it is the last.
            is_new = message.recipient == "canmore.create_textdoc"
            canvas = _canvas_id(messages[place + 1 : place + 2]) or (id if is_new else canvas)
            _edit_canvas(script, canvas, said)
        elif report := _research_report(message):
            script.write(report[:200], "", _unmarked(report), said)
        elif _is_shown(message):
            typed = _CITATION.sub("", said.text)
            script.say(said._replace(text=typed if said.role == "user" else _unmarked(typed), known_as=typed))
    # The oldest exports give a conversation no id, but its nodes have theirs.
    id = tree.conversation_id or tree.id or next(iter(branch), "")
    chat = script.as_chat(agent, "chatgpt", id, tree.title, tree.create_time)
    return replace(chat, left_out='marked "do not remember"') if tree.is_do_not_remember else chat


def _is_shown(message: _ExportedMessage) -> bool:
    is_hidden = message.weight == 0 or (message.metadata or {}).get("is_visually_hidden_from_conversation")
    is_spoken = message.content is not None and message.content.content_type in _SPOKEN
    return is_spoken and message.recipient in (None, "all") and not is_hidden


def _text(message: _ExportedMessage) -> str:
    """A part is text, a pointer to an image, or the transcript of something spoken."""
    content = message.content or _Content()
    texts = (part.get("text") if isinstance(part, dict) else part for part in content.parts or [content.text])
    return "\n".join(text for text in texts if text and isinstance(text, str))


def _unmarked(text: str) -> str:
    return _FRAME.sub("", _WIDGET.sub(_label, _CITATION.sub("", text)))


def _label(widget: re.Match[str]) -> str:
    """Gives the words that stood in the sentence: an entity's name, or a link's label."""
    first = (widget["fields"] or "").partition("\ue202")[0]
    match widget["kind"], if_json(first):
        case ("entity" | "product" | "product_entity", [_, str(name), *_]):
            return name
        case ("url" | "link" | "link_title" | "video", _):
            return first
    return ""


def _canvas_id(answer: list[tuple[str, _ExportedMessage]]) -> str | None:
    match [message.metadata for _, message in answer]:
        case [{"canvas": {"textdoc_id": str(id)}}]:
            return id
    return None


def _edit_canvas(script: Script, canvas: str, call: Said) -> None:
    match if_json(call.text):
        case {"content": str(text), **rest}:
            script.write(canvas, str(rest.get("name") or ""), _unmarked(text), call)
        case {"updates": list(updates)}:
            text = script.text_of(canvas)
            for update in updates:
                text = _updated(text, update)
            script.write(canvas, "", _unmarked(text), call)


def _updated(text: str, update: object) -> str:
    """The person's own edits are not exported, so a pattern may not match. Its new words are then added."""
    match update:
        case {"pattern": str(pattern), "replacement": str(new), **rest}:
            count = 0 if rest.get("multiple") and pattern != ".*" else 1
            with suppress(regex.error, TimeoutError):
                flags = regex.DOTALL | regex.MULTILINE
                edited, times = regex.subn(pattern, lambda _: new, text, count, flags, timeout=_EDIT_SECS)
                if times:
                    return edited
            return f"{text}\n\n{new}"
    return text


def _research_report(message: _ExportedMessage) -> str:
    """Deep Research shows its report in a widget, whose state a hidden message holds."""
    state: object = None
    match message.metadata:
        case {"chatgpt_sdk": {"widget_state": found}} if found:
            state = found
        case {"chatgpt_sdk": {"tool_response_metadata": {"venus_widget_state": found}}}:
            state = found
        case _ if message.author.role == "tool" and _text(message).startswith(_WIDGET_STATE):
            state = _text(message).removeprefix(_WIDGET_STATE)
    match if_json(state) if isinstance(state, str) else state:
        case {"report_message": {"content": {"parts": [str(report), *_]}}}:
            return report
    return ""
