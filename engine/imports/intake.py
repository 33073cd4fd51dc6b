"""Recording conversations from before the install, each with the audience it would have had live."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from engine.access import MAIN_SESSION, Sender, SessionKey, audience_of
from engine.chats.record import Recorded, Recorder, delegate, find_session
from engine.chats.transcript import record_transcript, session_name_in
from engine.common.progress import progress
from engine.context import Context
from engine.errors import EngineError, InputError
from engine.imports import openclaw
from engine.store.database import read_state, write_state
from engine.store.models import Delegation, Session


@dataclass
class Intake:
    """One agent's import. What cannot be read is noted in `skipped`, and the rest still comes in."""

    context: Context
    only: SessionKey | None = None  # the one chat that is wanted
    messages: int = 0
    skipped: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.store, self.agent = self.context.store, self.context.agent

    def take_database(self) -> None:
        agent_dir, marks_name = self.context.host_config.agent_dir(self.agent), f"history_marks:{self.agent}"
        marks: dict[str, int] = read_state(self.store, marks_name, {})
        try:
            sessions = [s for s in openclaw.stored_sessions(agent_dir) if marks.get(s.id) != s.last_event]
        except EngineError as error:
            self.skipped.append(str(error))
            return
        with progress(f"Importing {self.agent}'s conversations", len(sessions)) as advance:
            for session in sessions:
                if self._take_stored(session):
                    marks[session.id] = session.last_event
                advance(1)
        if sessions:
            write_state(self.store, marks_name, marks)

    def take_files(self, folder: Path, listing: Path) -> None:
        try:
            sessions = openclaw.file_sessions(folder, listing)
        except EngineError as error:  # without the listing, a guest's chat could pass for the owner's
            self.skipped.append(f"{folder}: {error}")
            return
        with progress(f"Importing {folder}", len(sessions)) as advance:
            for session in sessions:
                self._take_file(session)
                advance(1)

    def _take_stored(self, session: openclaw.StoredSession) -> bool:
        key = SessionKey.parse(session.key, self.agent)
        if self.only not in (None, key) or self.context.access.leaves_out(key):
            return False
        try:
            events = session.events()
        except EngineError as error:
            self.skipped.append(f"session {session.id}: {error}")
            return False
        recorder = self._recorder(session.id, key, session.parent_key, session.started_at)
        labelled = ((f"event {number}", event) for number, event in enumerate(events, 1))
        self._count(f"session {session.id}", recorder.record(labelled))
        return not key.is_incognito  # even its id is not ours to keep

    def _take_file(self, session: openclaw.FileSession) -> None:
        try:
            name = session_name_in(session.path) if session.path.suffix == ".jsonl" else session.id
            with self.store.reading():
                shows_a_group = partial(openclaw.shows_a_group, session.path)
                key = SessionKey.parse(session.key or likely_key(self.agent, name, shows_a_group), self.agent)
            if not self.context.access.leaves_out(key):
                recorder = self._recorder(name, key, session.parent_key, self.store.now())
                self._count(str(session.path), record_transcript(recorder, session.path))
        except InputError as error:
            self.skipped.append(str(error))

    def _recorder(self, name: str, key: SessionKey, parent_key: str | None, started_at: int) -> Recorder:
        if key.is_subagent and parent_key:
            self._inherit_audience(key, SessionKey.parse(parent_key, self.agent), started_at)
        return Recorder(self.store, key, name, self.context.access.owner_named)

    def _inherit_audience(self, child: SessionKey, parent: SessionKey, started_at: int) -> None:
        """From the parent's turn at the time: on a shared session, that may have been a guest's."""
        with self.store.reading():
            if Delegation.get_or_none(Delegation.key == str(child)):
                return
            session = Session.select().filter(key=str(parent)).order_by(Session.last_at.desc()).first()
            turns = self.store.query("chats/turn_at", session_id=session and session.id, at=started_at)
            audience = turns[0][0] if turns else audience_of(parent, Sender())
        delegate(self.store, child, audience)

    def _count(self, source: str, recorded: Recorded) -> None:
        self.messages += recorded.recorded
        self.skipped += [f"{source}, {issue}" for issue in recorded.issues]


def likely_key(agent: str, name: str, shows_a_group: Callable[[], bool]) -> str:
    """For a session that nothing says is anyone's. Needs an open transaction."""
    known = find_session(agent, name)
    return str(known.key) if known else f"imported:group:{name}" if shows_a_group() else MAIN_SESSION
