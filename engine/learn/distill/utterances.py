"""What distilling may read: the owner's own words, and only once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from engine.chats.record import find_session
from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.errors import InputError, NotFound
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, read_blocks
from engine.notes.format.dating import moment_of_file
from engine.notes.format.entries import item_text, without_entries
from engine.notes.format.generated import blank_copies, read_snapshot, session_blocks
from engine.notes.format.page import read_lines, served_lines
from engine.store.database import Store
from engine.store.filing_days import FilingDays
from engine.store.models import FACTS_JOB, Handled, Message
from engine.text.dates.calendar import ONE_DAY
from engine.text.fingerprints import fingerprint
from engine.text.noise import strip_noise

_USER, _ASSISTANT = "**User:**", "**Assistant:**"
_END_OF_TIME = 2**62


@dataclass(frozen=True)
class Utterance:
    source: str  # a message's ref, or file:line
    at: int
    text: str
    message_id: int | None = None

    @property
    def mark(self) -> str:
        """The same whenever these words are read again."""
        return self.source if self.message_id else fingerprint(self.text)


def said_between(
    store: Store, agent: str, first: date | None, last: date | None, session: str | None = None
) -> list[Utterance]:
    days = FilingDays.of(store)
    since = days.start_of(first) if first else 0
    until = days.start_of(last + ONE_DAY) if last else _END_OF_TIME
    rows = store.query("maintenance/owner_words", agent=agent, since=since, until=until, session=session)
    return [Utterance(f"m{id}", at, strip_noise(text), id) for id, at, text in rows]


def said_in_file(workspace: Workspace, agent: str, file: Path) -> list[Utterance]:
    """A file's notes and user turns. For a recorded session the store is read, since it knows who spoke."""
    if not file.is_file():
        raise NotFound(f"there is no file {file}")
    require_within(file.stat().st_size, MARKDOWN_FILE_BYTES, str(file), "bytes")
    store, lines = workspace.store, served_lines(read_lines(file.read_bytes()))
    path = file.relative_to(workspace.root).as_posix() if file.is_relative_to(workspace.root) else file.name
    if layout.project_of(path):
        raise InputError(f"{file} is a project's, so it is not distilled into your own memory")
    if read_snapshot(lines) or layout.is_archived(path) or layout.is_dream(path):
        raise InputError(f"{file} is an archive or the host's own output, which is not distilled")
    moment = moment_of_file(path)
    day, at = (moment.day, moment.milliseconds(store.zone)) if moment else (None, store.now())
    written, recorded = list(_notes(path, lines)), []
    for label, block in session_blocks(lines):
        with store.reading():
            session = find_session(agent, unquote(label))
        if session:
            recorded += said_between(store, agent, day, day, session.name)
        else:
            written += [(n, lines[n].removeprefix(_USER)) for n in block if lines[n].startswith(_USER)]
    noted = [Utterance(f"{path}:{line + 1}", at, strip_noise(text)) for line, text in sorted(written)]
    return noted + recorded


def _notes(path: str, lines: list[str]) -> Iterator[tuple[int, str]]:
    """Prose and bullets, except those that are facts already, with their own expiry and readers."""
    own = without_entries(path, blank_copies(lines))
    for block in read_blocks(own):
        text = item_text(own[block.start : block.end])
        if text and block.kind in (BlockKind.ITEM, BlockKind.PARAGRAPH):
            yield block.start, text.partition(_ASSISTANT)[0].removeprefix(_USER)


def is_unread(workspace: Workspace, said: Utterance) -> bool:
    is_forgotten = Message.select().filter(id=said.message_id or 0, forgotten=1).exists()
    return not is_forgotten and not is_handled(workspace, FACTS_JOB, said.mark)


def is_handled(workspace: Workspace, job: str, mark: str) -> bool:
    with workspace.store.reading():
        return Handled.get_or_none(workspace=workspace.name, job=job, mark=mark) is not None


def set_handled(workspace: Workspace, job: str, marks: Iterable[str]) -> None:
    for mark in marks:
        Handled.insert(workspace=workspace.name, job=job, mark=mark).on_conflict_replace().execute()
