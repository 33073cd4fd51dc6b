"""A session's day as Moon's block in the daily file.

The block ends with a seal, a hash of the rest. A block whose seal does not match has been edited by a
person, or was written by Moon, and is not ours to replace.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from engine.maintain.parts import Part
from engine.store.models import Message, Session
from engine.text.noise import strip_noise

TURN_CHARS = 1_000  # the whole turn stays in the database, under the ref that follows it
SUMMARY_CHARS = 200
KEY_ACTIONS = 4

_SEAL = re.compile(r"<!-- moon seal=(\w+) -->\n\Z")


def block_of(session_name: str) -> Part:
    return Part("SESSION", quote(session_name, safe=":@"))


def render_block(session: Session, messages: Sequence[Message]) -> str:
    kept = [message for message in messages if not message.noise]
    turns = [message for message in kept if message.origin != "tool" and strip_noise(message.text)]
    tool_results = [message for message in kept if message.origin == "tool"]
    lines = [
        f"## Session {block_of(session.name).label}",
        f"- Source Archive: memory.db ({_one_line(session.key, SUMMARY_CHARS)})",
        f"- Message Count: {len(kept)}",
        f"- Noise Filtered: {len(messages) - len(kept)}",
        "",
        "### Conversation",
    ]
    for turn in turns:
        lines += [f"**{'User' if turn.role == 'user' else 'Assistant'}:** {_quoted(turn, TURN_CHARS)}", ""]
    if tool_results:
        lines += _execution_summary(turns, tool_results)
    body = "\n".join(lines) + "\n"
    return f"{body}<!-- moon seal={_seal(body)} -->\n"


def is_sealed(block: str) -> bool:
    seal = _SEAL.search(block)
    return seal is not None and seal[1] == _seal(block[: seal.start()])


def _seal(body: str) -> str:
    # Blind to spacing, which editors and formatters change without anyone meaning to.
    return hashlib.sha256("".join(body.split()).encode()).hexdigest()[:12]


def _execution_summary(turns: Sequence[Message], tool_results: Sequence[Message]) -> list[str]:
    """Tool output is named and never quoted: the host shows daily files to the model unasked."""
    requests = [turn for turn in turns if turn.role == "user" and turn.at <= tool_results[0].at]
    replies = [turn for turn in turns if turn.role == "assistant"]
    calls = Counter(_tool_name(result) for result in tool_results)
    failures = [result for result in tool_results if result.is_error]
    lines = ["### Execution Summary"]
    if requests:
        lines.append(f"- Goal: {_quoted(requests[-1], SUMMARY_CHARS)}")
    lines.append("- Key actions: " + ", ".join(f"{tool} ×{n}" for tool, n in calls.most_common(KEY_ACTIONS)))
    if replies:
        lines.append(f"- Outcome: {_quoted(replies[-1], SUMMARY_CHARS)}")
    if failures:
        lines.append(f"- Notable blocker/retry: {_tool_name(failures[-1])} failed (m{failures[-1].id})")
    return [*lines, ""]


def _tool_name(result: Message) -> str:
    return _one_line(result.speaker or "tool", SUMMARY_CHARS)


def _quoted(message: Message, limit: int) -> str:
    return f"{_one_line(strip_noise(message.text), limit)} (m{message.id})"


def _one_line(text: str, limit: int) -> str:
    """On one line and without comments, a text can forge no heading, fence or marker."""
    line = " ".join(text.split()).replace("<!--", "&lt;!--")
    return line if len(line) <= limit else line[:limit] + "…"
