"""A Claude Code transcript: what was asked and answered, as the hooks record it, without tool traffic."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from engine.clients.sessions import is_machine_made
from engine.imports.past_chat import PastChat, Said, branch_to, client_chat, texts_in

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")
_NOTICES = ("<ide_", "[Request interrupted by user")  # the client's own text, in a user's row
_REPEATS = ("api-request-blob",)  # types of row that hold earlier messages again
_MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")


def is_claude_code_row(row: dict[str, Any]) -> bool:
    return "sessionId" in row and "parentUuid" in row


def read_claude_code(agent: str, rows: Iterable[dict[str, Any]]) -> PastChat:
    parents: dict[str, str | None] = {}
    turns: dict[str, list[Said]] = {}  # by the row of the prompt
    turn: list[Said] = []
    strangers: list[Said] = []  # rows of a type that is new to us, with a message in them
    session, cwd, previous, reply_id = "", None, None, None
    for row in filter(is_claude_code_row, rows):
        session, cwd = str(row["sessionId"]), cwd or row.get("cwd")
        if row.get("isSidechain") or not isinstance(id := row.get("uuid"), str):
            continue
        parent = row["parentUuid"] or row.get("logicalParentUuid")
        parents[id] = parent if parent is None or parent in parents else previous  # a row may be missing
        previous = id
        match row.get("type"), _text(row):
            case _, "":
                continue
            case "user", text:
                by_machine = row.get("promptSource") in _MACHINE_SOURCES
                turn = turns[id] = [
                    Said("user", text, row.get("timestamp"), row.get("promptId") or id, by_machine)
                ]
            case "assistant", text if turn and reply_id and row["message"].get("id") == reply_id:
                turn[-1] = turn[-1]._replace(
                    text=f"{turn[-1].text}\n{text}"
                )  # a reply has a row for each block
            case "assistant", text if turn:
                turn.append(Said("assistant", text, row.get("timestamp"), turn[0].turn_id))
            case kind, text if kind not in ("assistant", *_REPEATS):
                strangers.append(Said(str(kind), text, None, id))
        reply_id = row["message"].get("id")
    said = [each for id in branch_to(previous or "", parents) for each in turns.get(id, ())]
    chat = client_chat(agent, "claude-code", session, said + strangers, cwd=cwd)
    return chat if parents else replace(chat, left_out="a subagent's")


def _text(row: dict[str, Any]) -> str:
    message = row.get("message")
    if not isinstance(message, dict) or any(map(row.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return ""
    texts = texts_in(message.get("content"))
    if row.get("type") == "user":
        texts = (text for text in texts if not is_machine_made(text) and not text.startswith(_NOTICES))
    return "\n".join(texts).strip()
