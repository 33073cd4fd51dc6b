"""A Codex rollout: what was asked and answered, as the hooks record it, without tool traffic.

Codex has written the conversation in three ways: as completed items, before that as events, and at first
only as the model's own input and output, which later rollouts repeat beside the others.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from engine.clients.sessions import is_machine_made
from engine.imports.past_chat import SPEAKING_ROLES, PastChat, Said, client_chat, texts_in

_ROLES = {
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "user_message": "user",
    "agent_message": "assistant",
}
_INSTRUCTIONS = ("<user_instructions>", "# AGENTS.md instructions")


def is_codex_header(row: dict[str, Any]) -> bool:
    return row.get("type") == "session_meta" or (
        "type" not in row and {"id", "timestamp", "instructions"} <= row.keys()
    )


def read_codex(agent: str, rows: Iterable[dict[str, Any]]) -> PastChat:
    header: dict[str, Any] = {}
    events: list[Said] = []
    model_items: list[Said] = []
    turn_id = None
    for number, row in enumerate(rows):
        payload = row.get("payload", row)
        if not isinstance(payload, dict):
            continue
        if is_codex_header(row):
            header = header or payload  # a fork repeats its parent's after its own
        turn_id = payload.get("turn_id") or turn_id
        at, id = row.get("timestamp"), turn_id or f"row-{number}"
        match payload:
            case {"type": "item_completed", "item": {"type": str(kind), "content": content}} if (
                kind in _ROLES
            ):
                _add(events, Said(_ROLES[kind], "\n".join(texts_in(content)), at, id))
            case {"type": str(kind), "message": str(text)} if kind in _ROLES:
                _add(events, Said(_ROLES[kind], text, at, id))
            case {"type": "message", "role": str(role), "content": content}:
                _add(model_items, Said(role, "\n".join(texts_in(content)), at, id))
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0:
                prompts = [position for position, each in enumerate(events) if each.role == "user"]
                del events[prompts[-count:][0] if prompts else 0 :]
    strangers = [each for each in model_items if each.role not in SPEAKING_ROLES]
    said = events + strangers if events else model_items
    chat = client_chat(
        agent, "codex", header.get("id"), said, began=header.get("timestamp"), cwd=header.get("cwd")
    )
    is_subagent = isinstance(header.get("source"), dict) and "subagent" in header["source"]
    return replace(chat, left_out="a subagent's") if is_subagent else chat


def _add(said: list[Said], new: Said) -> None:
    is_from_codex = new.role == "user" and (is_machine_made(new.text) or new.text.startswith(_INSTRUCTIONS))
    is_told_twice = bool(said) and said[-1][:2] == new[:2]
    if not is_from_codex and not is_told_twice:
        said.append(new)
