"""Facts and files as people look them up: now, at some date, or one fact through all its values."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Literal
from urllib.parse import unquote

from engine.access import OWNER, PROJECT, Viewer, fact_readers
from engine.notes.folder import Workspace, get_fact
from engine.notes.format.dating import stamp
from engine.notes.format.entries import without_entries
from engine.notes.format.generated import ANCHOR, session_blocks
from engine.notes.format.page import read_lines, served_lines
from engine.notes.format.statement import Sharing
from engine.store.citations import CITATION, cited_message
from engine.store.models import FOLDER_PREFIX, Document, Fact, Session

Tier = Literal["peripheral", "working", "core"]


@dataclass(frozen=True)
class FactFilter:
    """None lets every value pass."""

    id: int | None = None
    key: str | None = None
    priority: str | None = None
    category: str | None = None
    topic: str | None = None
    circle: str | None = None
    include_history: bool = False


@dataclass
class ListedFact:
    """The defaults are for a sentence from chat, which is shown beside facts."""

    ref: str
    text: str
    title: str | None = None
    priority: str = "P0"
    category: str = ""
    topic: str = ""
    key: str | None = None
    status: str = "current"  # or expired, or superseded
    agent: str | None = None
    circle: str | None = None
    scope: Sharing | None = None
    source: str | None = None  # None also where the message it cites is not in this database
    path: str = ""
    line: int = 0
    superseded_by: str | None = None
    uses: int = 0  # how often a search returned it
    stated: date | None = None
    valid_until: str | None = None
    tier: Tier = "peripheral"


def list_facts(workspace: Workspace, wanted: FactFilter, as_of: date | None = None) -> list[ListedFact]:
    """`as_of` means the end of that day."""
    store = workspace.store
    at = store.end_of(as_of) if as_of else None
    facts = []
    rows = workspace.query("notes/list_facts", at=at, **asdict(wanted))
    for *columns, uses, stated_at, until, importance in rows:
        stated = None if stated_at is None else store.day_of(stated_at)
        columns += [uses, stated, None if until is None else stamp(until), _tier_of(uses, importance)]
        fact = ListedFact(*columns)
        if fact.source and CITATION.fullmatch(fact.source):
            message_id = cited_message(store, fact.source, fact.text)
            fact.source = f"m{message_id}" if message_id else None
        facts.append(fact)
    return facts


def history_of(workspace: Workspace, ref: str) -> list[ListedFact]:
    """Every value that a fact has had, oldest first."""
    fact = get_fact(workspace, ref)
    if not fact.key:
        return list_facts(workspace, FactFilter(id=fact.id, include_history=True))
    same_key = list_facts(workspace, FactFilter(key=fact.key, include_history=True))
    return [each for each in same_key if each.circle == fact.circle]


def _tier_of(uses: int, importance: float) -> Tier:
    """How established a fact is. It has no bearing on recall."""
    return "core" if uses >= 10 and importance >= 0.8 else "working" if uses >= 3 else "peripheral"


def readers_of(fact: Fact | ListedFact) -> tuple[str, str]:
    return fact_readers(fact.agent, fact.circle, fact.scope)


def lines_seen_by(viewer: Viewer, document: Document) -> list[str]:
    """A file's lines, without the facts and logged chats that the caller may not see. Needs a transaction."""
    lines = read_lines(bytes(document.content))
    hidden = set(_others_chat_lines(viewer, lines))
    if not document.workspace.startswith(FOLDER_PREFIX):
        lines = without_entries(document.path, lines, lambda it: not viewer.may_see(*it.statement.readers))
    return served_lines(["" if number in hidden else line for number, line in enumerate(lines)])


def _others_chat_lines(viewer: Viewer, lines: Sequence[str]) -> Iterator[int]:
    for label, block in session_blocks(lines):
        yield from range(block.start - 1, block.stop + 1) if _is_anothers(viewer, label) else ()
    for number, line in enumerate(lines):
        if line.startswith(ANCHOR) and _is_anothers(viewer, line.removeprefix(ANCHOR).partition(" ")[0]):
            yield number


def _is_anothers(viewer: Viewer, session_label: str) -> bool:
    """Only the owner's turns are logged, whoever spoke last in the session."""
    sessions = Session.select().where(Session.name == unquote(session_label))
    return any(
        not viewer.may_see(each.agent, each.audience if each.audience.startswith(PROJECT) else OWNER)
        for each in sessions
    )
