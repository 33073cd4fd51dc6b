"""Copies each session's day into the daily file, as a block. Only the owner's own chats are copied."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from peewee import Case, fn

from engine.access import OWNER
from engine.chats.projection import spoken_text
from engine.context import Context
from engine.errors import InputError
from engine.learn.topics import discover_topics
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, read_blocks
from engine.notes.format.generated import Part, is_sealed, sealed
from engine.notes.format.page import Page
from engine.notes.format.statement import escape_comments
from engine.notes.sync.syncing import sync
from engine.store.audit import Cause
from engine.store.citations import cite
from engine.store.database import Store
from engine.store.filing_days import FilingDays
from engine.store.models import Message, Session, SessionDay
from engine.store.state import read_state, write_state
from engine.text.dates.calendar import ONE_DAY

ANCHORS = Part("ENTITY_ANCHORS")
FORMAT_NOTE = "<!-- moon_memory_format: conversation_v1 -->"
TURN_CHARS = 1_000  # the whole turn stays in the database, under the ref that follows it
SUMMARY_CHARS = 200
KEY_ACTIONS = 4


def pending_sessions(store: Store, agent: str) -> list[Session]:
    cursor = f"norm_covered:{agent}"
    with store.reading():
        covered = read_state(store, cursor, 0)
        newest = Message.select(fn.max(Message.id)).scalar() or 0
        rows = store.query("maintenance/sessions_to_copy", agent=agent, after=covered)
        sessions = [Session.get_by_id(session_id) for (session_id,) in rows]
    if not sessions and newest != covered:
        write_state(store, cursor, newest)
    return sessions


@dataclass(frozen=True)
class _Copier:
    workspace: Workspace
    actor: str
    topic_discovery: bool

    def days_of(self, session: Session, *, only_new: bool) -> list[date]:
        store = self.workspace.store
        with store.reading():
            marks = SessionDay.select().where(SessionDay.session_id == session.id)
            through = {mark.day: mark.through_id for mark in marks if only_new}
            rows = Message.select(Message.id, Message.at).filter(session_id=session.id, audience=OWNER)
            calendar = FilingDays.of(store)
            days = ((message.id, calendar.day_of(message.at)) for message in rows)
            return sorted({day for id, day in days if id > through.get(str(day), 0)})

    def write(self, sessions: Sequence[Session], day: date) -> Changed[list[str]]:
        """Brings their blocks up to date in one change. Its result says why any was left as it is."""
        # No hunks are kept: the block is a copy, and they would be one more for `forget` to find.
        cause = Cause(self.actor, "distill.norm", undoable=False)
        with self.workspace.store.writing():  # so that nothing is forgotten between reading and writing
            marks: dict[int, SessionDay] = {}

            def edit(pages: Pages) -> list[str]:
                page, failures = pages[layout.daily_file(day)], []
                ANCHORS.find(page)  # damaged markers there stop every block, before any is written
                for session in sessions:
                    try:
                        marks[session.id] = self._write_block(page, day, session)
                    except InputError as error:
                        failures.append(str(error))
                return failures

            changed = change(self.workspace, cause, edit)
            for mark in marks.values():
                SessionDay.insert(mark.__data__).on_conflict_replace().execute()
        return changed

    def _write_block(self, page: Page, day: date, session: Session) -> SessionDay:
        """Gives the row that says how far the block now goes, unsaved."""
        messages, where = self._messages(session, day), {"session_id": session.id, "day": str(day)}
        mark: SessionDay = SessionDay.get_or_none(**where) or SessionDay(**where, through_id=0, written=False)
        has_block = self._edit(page, day, session, messages, bool(mark.written))
        mark.written = mark.written or has_block
        mark.through_id = max([mark.through_id, *(message.id for message in messages)])
        return mark

    def _messages(self, session: Session, day: date) -> list[Message]:
        days = FilingDays.of(self.workspace.store)
        is_uncited = (Message.origin == "tool") & (Message.is_error == 0)
        text = Case(None, [(is_uncited, "")], Message.text).alias("text")  # tool output may be megabytes
        columns = [Message.id, Message.at, Message.role, Message.origin, Message.speaker, Message.noise]
        return list(
            Message.select(*columns, Message.identity, Message.is_error, text)
            .filter(session_id=session.id, audience=OWNER, forgotten=0)
            .where(Message.at.between(days.start_of(day), days.start_of(day + ONE_DAY) - 1))
            .order_by(Message.at, Message.id)
        )

    def _edit(
        self, page: Page, day: date, session: Session, messages: list[Message], was_written: bool
    ) -> bool:
        """Tells whether the session has a block there."""
        part = block_of(session.name)
        said = [turn.text for turn in turns_in(session, messages) if turn.message.origin == "owner"]
        block = part.read(page)
        if block is None and (was_written or not said):
            return False
        if not page.lines:
            page.append([f"# Daily Memory {day}", FORMAT_NOTE])
        if block is None or is_sealed(block):  # otherwise a person edited it, or another program wrote it
            part.write(page, render_block(session, messages))
        if self.topic_discovery or ANCHORS.find(page) is not None:
            _set_anchor(page, part.label, discover_topics(said) if self.topic_discovery else [])
        return True


def _set_anchor(page: Page, session_label: str, topics: list[str]) -> None:
    opening = f"- session_id={session_label} "
    tags = " ".join(f"#{topic}" for topic in topics)
    anchor = [f"{opening}archive_path=memory.db topics={tags}"] if topics else []
    span = ANCHORS.find(page)
    if span is None:
        if anchor:
            page.insert(_end_of_header(page), [*ANCHORS.around(["## Entity Anchors", *anchor]), ""])
    elif earlier := [line for line in span if page.lines[line].startswith(opening)]:
        page.replace(earlier[0], earlier[0] + 1, anchor)
    else:
        page.insert(span.stop, anchor)


def _end_of_header(page: Page) -> int:
    """The first section or session block, of which there is at least one."""
    return next(
        block.start
        for block in read_blocks(page.lines)
        if block.level > 1 or (block.kind is BlockKind.COMMENT and "MOON_" in page.lines[block.start])
    )


class DailyFiles(NamedTuple):
    paths: list[str]
    failures: list[str]


def write_daily_files(
    context: Context, sessions: Sequence[Session], *, dry_run: bool = False, whole: bool = False
) -> DailyFiles:
    """Writes the days with something new, or with `whole` all. A file that fails does not stop the rest."""
    copier = _Copier(context.notes, context.actor, context.settings.distill.topic_discovery)
    days, failures = set[date](), []
    if sessions and not dry_run:
        sync(context.notes)  # before the write lock is taken
    pending: dict[date, list[Session]] = defaultdict(list)
    for session in sessions:
        for day in copier.days_of(session, only_new=not whole):
            pending[day].append(session)
    for day, of_the_day in pending.items():
        try:
            changed = None if dry_run else copier.write(of_the_day, day)
        except InputError as error:
            failures.append(str(error))
            continue
        failures += changed.result if changed else []
        if not changed or changed.audit:
            days.add(day)
    return DailyFiles([layout.daily_file(day) for day in sorted(days)], failures)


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
