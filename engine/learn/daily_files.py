"""Copies each session's day into the daily file, as a block. Only the owner's own chats are copied."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from urllib.parse import quote

from peewee import Case, fn

from engine.access import OWNER
from engine.chats.projection import spoken_text
from engine.context import Context
from engine.errors import InputError
from engine.learn.topics import discover_topics
from engine.notes.edit.changes import DAILY_COPY, Pages, change
from engine.notes.format import layout
from engine.notes.format.blocks import read_blocks
from engine.notes.format.generated import ANCHOR, Part, is_sealed, sealed
from engine.notes.format.page import Page
from engine.notes.format.statement import escape_comments
from engine.store.audit import Cause
from engine.store.citations import cite
from engine.store.database import Store, read_state, write_state
from engine.store.filing_days import FilingDays
from engine.store.models import DAILY_FILES_JOB, Message, Session, SessionDay
from engine.text.dates.calendar import ONE_DAY
from engine.text.split import on_one_line

ANCHORS = Part("ENTITY_ANCHORS")
FORMAT_NOTE = "<!-- moon_memory_format: conversation_v1 -->"
TURN_CHARS = 1_000  # the whole turn stays in the database, under the ref that follows it
SUMMARY_CHARS = 200
KEY_ACTIONS = 4


def pending_sessions(store: Store, agent: str) -> list[Session]:
    cursor = f"{DAILY_FILES_JOB}_covered:{agent}"
    with store.reading():
        covered = read_state(store, cursor, 0)
        newest = Message.select(fn.max(Message.id)).scalar() or 0
        rows = store.query("maintenance/sessions_to_copy", agent=agent, after=covered)
        sessions = [Session.get_by_id(session_id) for (session_id,) in rows]
    if not sessions and newest != covered:
        write_state(store, cursor, newest)
    return sessions


def write_daily_files(
    context: Context, sessions: Sequence[Session], *, dry_run: bool = False, whole: bool = False
) -> tuple[list[str], list[str]]:
    """Writes the days with something new, or with `whole` all. Gives the files, and why any was left out."""
    pending: dict[date, list[Session]] = defaultdict(list)
    for session in sessions:
        for day in _days_of(context.store, session, only_new=not whole):
            pending[day].append(session)
    # No hunks are kept: the block is a copy, and they would be one more for `forget` to find.
    cause, paths, failures = Cause(context.actor, DAILY_COPY, undoable=False), [], []
    for day in sorted(pending):
        try:
            changed = change(context.notes, cause, partial(_write_day, context, pending[day], day), dry_run)
            failures += changed.result
            paths += [layout.daily_file(day)] * (dry_run or bool(changed.audit))
        except InputError as error:
            failures.append(str(error))
    return paths, failures


def _days_of(store: Store, session: Session, *, only_new: bool) -> set[date]:
    with store.reading():
        marks = SessionDay.select().where(SessionDay.session_id == session.id)
        through, calendar = {mark.day: mark.through_id for mark in marks if only_new}, FilingDays.of(store)
        rows = Message.select(Message.id, Message.at).filter(session_id=session.id, audience=OWNER)
        days = ((message.id, calendar.day_of(message.at)) for message in rows)
        return {day for id, day in days if id > through.get(str(day), 0)}


def _write_day(context: Context, sessions: Sequence[Session], day: date, pages: Pages) -> list[str]:
    page, failures = pages[layout.daily_file(day)], []
    ANCHORS.find(page)  # damaged markers there stop every block, before any is written
    for session in sessions:
        try:
            _write_block(context, page, day, session)
        except InputError as error:
            failures.append(str(error))
    return failures


def _write_block(context: Context, page: Page, day: date, session: Session) -> None:
    """A block that a person has edited or deleted, or that another program wrote, is left as it is."""
    messages, where = _messages(context.store, session, day), {"session_id": session.id, "day": str(day)}
    mark = SessionDay.get_or_none(**where) or SessionDay(**where, through_id=0, written=False)
    turns = {message: text for message in messages if (text := spoken_text(session, message))}
    said = [text for message, text in turns.items() if message.origin == "owner"]
    part = Part("SESSION", quote(session.name, safe=":@"))
    if (block := part.read(page)) is not None or (said and not mark.written):
        if block is None or is_sealed(block):
            part.write(page.titled(f"# Daily Memory {day}", FORMAT_NOTE), _block(part.label, messages, turns))
        topics = discover_topics(said) if context.settings.distill.topic_discovery else []
        _set_anchor(page, part.label, topics)
        mark.written = True
    mark.through_id = max([mark.through_id, *(message.id for message in messages)])
    SessionDay.insert(mark.__data__).on_conflict_replace().execute()


def _messages(store: Store, session: Session, day: date) -> list[Message]:
    days = FilingDays.of(store)
    is_uncited = (Message.origin == "tool") & (Message.is_error == 0)
    text = Case(None, [(is_uncited, "")], Message.text).alias("text")  # tool output may be megabytes
    columns = [Message.id, Message.at, Message.role, Message.origin, Message.speaker, Message.noise]
    return list(
        Message.select(*columns, Message.identity, Message.is_error, text)
        .filter(session_id=session.id, audience=OWNER, forgotten=0)
        .where(Message.at.between(days.start_of(day), days.start_of(day + ONE_DAY) - 1))
        .order_by(Message.at, Message.id)
    )


def _block(label: str, messages: Sequence[Message], turns: dict[Message, str]) -> list[str]:
    noise = sum(message.noise for message in messages)
    counts = [f"- Message Count: {len(messages) - noise}", f"- Noise Filtered: {noise}"]
    lines = [f"## Session {label}", "- Source Archive: memory.db", *counts, "", "### Conversation"]
    for message, text in turns.items():
        speaker = "User" if message.origin == "owner" else "Assistant"
        lines += [f"**{speaker}:** {_one_line(text, TURN_CHARS)} ({cite(message)})", ""]
    results = [message for message in messages if message.role == "toolResult" and not message.noise]
    return sealed([*lines, *_execution_summary(turns, results)] if results else lines)


def _execution_summary(turns: dict[Message, str], results: Sequence[Message]) -> Iterator[str]:
    """Tool output is named and never quoted: the host shows daily files to the model unasked."""
    tools = {result: _one_line(result.speaker or "tool") for result in results}
    calls = Counter(tools.values()).most_common(KEY_ACTIONS)
    yield "### Execution Summary"
    for request in [each for each in turns if each.origin == "owner" and each.at <= results[0].at][-1:]:
        yield f"- Goal: {_one_line(turns[request])} ({cite(request)})"
    yield "- Key actions: " + ", ".join(f"{tool} ×{count}" for tool, count in calls)
    for reply in [each for each in turns if each.role == "assistant"][-1:]:
        yield f"- Outcome: {_one_line(turns[reply])} ({cite(reply)})"
    for failure in [each for each in results if each.is_error][-1:]:
        yield f"- Notable blocker/retry: {tools[failure]} failed ({cite(failure)})"
    yield ""


def _set_anchor(page: Page, session_label: str, topics: list[str]) -> None:
    opening = f"{ANCHOR}{session_label} "
    tags = " ".join(f"#{topic}" for topic in topics)
    anchor = [f"{opening}archive_path=memory.db topics={tags}"] if topics else []
    span = ANCHORS.find(page)
    if earlier := [line for line in span or () if page.lines[line].startswith(opening)]:
        page.replace(earlier[0], earlier[0] + 1, anchor)
    elif span is not None:
        page.insert(span.stop, anchor)
    elif anchor:
        body = (it for it in read_blocks(page.lines) if it.level > 1 or Part.opened_by(page.lines[it.start]))
        page.insert(next(body).start, [ANCHORS.begin, "## Entity Anchors", *anchor, ANCHORS.end, ""])


def _one_line(text: str, limit: int = SUMMARY_CHARS) -> str:
    """On one line and without comments, a text can forge no heading, fence or marker."""
    return escape_comments(on_one_line(text, limit))
