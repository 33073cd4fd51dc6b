"""What one agent may not read in a workspace that it shares: another's private facts, and another's chats."""

from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from engine.notes.format.entries import read_entries
from engine.notes.format.generated import Part
from engine.store.models import Session

_ANCHOR = "- session_id="


def is_private_to_another(agent: str, writer: str | None, scope: str | None) -> bool:
    return scope == "private" and writer is not None and writer.lower() != agent


def as_seen_by(agent: str, path: str, lines: Sequence[str]) -> list[str]:
    """Empties another agent's lines, so that the rest keep their numbers. Needs a transaction."""
    hidden = set(_chat_lines(agent, lines))
    for entry in read_entries(path, lines):
        if is_private_to_another(agent, entry.statement.agent, entry.statement.scope):
            hidden.update(range(entry.start, entry.end))
    return ["" if number in hidden else line for number, line in enumerate(lines)]


def _chat_lines(agent: str, lines: Sequence[str]) -> Iterator[int]:
    """A block whose end marker is missing runs to the end of the file."""
    inside = None
    for number, line in enumerate(lines):
        part = Part.opened_by(line)
        if inside is None and part and part.name == "SESSION" and _is_anothers(agent, part.label):
            inside = part
        is_anchor = line.startswith(_ANCHOR)
        if inside or (is_anchor and _is_anothers(agent, line.removeprefix(_ANCHOR).partition(" ")[0])):
            yield number
        if inside and line.strip() == inside.end:
            inside = None


def _is_anothers(agent: str, session_label: str) -> bool:
    agents = Session.select(Session.agent).where(Session.name == unquote(session_label)).scalars()
    return any(other != agent for other in agents)
