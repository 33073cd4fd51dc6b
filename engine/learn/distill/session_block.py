"""A session's day as Moon's block in the daily file."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from engine.chats.projection import spoken_text
from engine.notes.format.generated import Part, sealed
from engine.notes.format.statement import escape_comments
from engine.store.citations import cite
from engine.store.models import Message, Session

TURN_CHARS = 1_000  # the whole turn stays in the database, under the ref that follows it
SUMMARY_CHARS = 200
KEY_ACTIONS = 4


class DailyTurn(NamedTuple):
    message: Message
    text: str


def block_of(session_name: str) -> Part:
    return Part("SESSION", quote(session_name, safe=":@"))


def turns_in(session: Session, messages: Sequence[Message]) -> list[DailyTurn]:
    return [DailyTurn(message, text) for message in messages if (text := spoken_text(session, message))]


def render_block(session: Session, messages: Sequence[Message]) -> list[str]:
    turns = turns_in(session, messages)
    tool_results = [message for message in messages if message.role == "toolResult" and not message.noise]
    noise = sum(message.noise for message in messages)
    lines = [
        f"## Session {block_of(session.name).label}",
        "- Source Archive: memory.db",
        f"- Message Count: {len(messages) - noise}",
        f"- Noise Filtered: {noise}",
        "",
        "### Conversation",
    ]
    for turn in turns:
        speaker = "User" if turn.message.origin == "owner" else "Assistant"
        lines += [f"**{speaker}:** {_quoted(turn, TURN_CHARS)}", ""]
    return sealed(lines + _execution_summary(turns, tool_results) if tool_results else lines)


def _execution_summary(turns: Sequence[DailyTurn], tool_results: Sequence[Message]) -> list[str]:
    """Tool output is named and never quoted: the host shows daily files to the model unasked."""
    began = tool_results[0].at
    requests = [turn for turn in turns if turn.message.origin == "owner" and turn.message.at <= began]
    replies = [turn for turn in turns if turn.message.role == "assistant"]
    calls = Counter(_tool_name(result) for result in tool_results)
    failures = [result for result in tool_results if result.is_error]
    lines = ["### Execution Summary"]
    if requests:
        lines.append(f"- Goal: {_quoted(requests[-1], SUMMARY_CHARS)}")
    lines.append("- Key actions: " + ", ".join(f"{tool} ×{n}" for tool, n in calls.most_common(KEY_ACTIONS)))
    if replies:
        lines.append(f"- Outcome: {_quoted(replies[-1], SUMMARY_CHARS)}")
    if failures:
        lines.append(f"- Notable blocker/retry: {_tool_name(failures[-1])} failed ({cite(failures[-1])})")
    return [*lines, ""]


def _tool_name(result: Message) -> str:
    return _one_line(result.speaker or "tool", SUMMARY_CHARS)


def _quoted(turn: DailyTurn, limit: int) -> str:
    return f"{_one_line(turn.text, limit)} ({cite(turn.message)})"


def _one_line(text: str, limit: int) -> str:
    """On one line and without comments, a text can forge no heading, fence or marker."""
    line = escape_comments(" ".join(text.split()))
    return line if len(line) <= limit else line[:limit] + "…"
