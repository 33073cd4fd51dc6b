"""Commands that take conversations in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from engine.api.base import DryRun, EngineBase, SessionId, SessionKeyText
from engine.api.command import command
from engine.errors import NotFound
from engine.index.collections import LIBRARY, hot_collection
from engine.report import Result
from engine.sessions.record import Recorded, Recorder, add_reset, delegate, find_session
from engine.sessions.transcript import find_transcript, record_transcript, session_key_in, session_name_in
from engine.store.models import Session

Source = Annotated[Path | None, "A JSONL transcript."]


@dataclass
class Projected(Result):
    session_id: str
    collection: str
    passages: int


class RecordingCommands(EngineBase):
    @command(
        "Sessions",
        "record --source chat.jsonl",
        not_flags=("messages", "heartbeat"),
        guests=True,
        ordered=True,
    )
    def record(
        self,
        source: Source = None,
        *,
        session_id: SessionId = None,
        session_key: SessionKeyText = None,
        messages: Annotated[list[Any] | None, "The host's messages, or its transcript's events."] = None,
        heartbeat: Annotated[bool, "These messages are a heartbeat."] = False,
        dry_run: DryRun = False,
    ) -> Recorded:
        """Store a session's new messages and make them searchable.

        With no source, the session's file in the host's sessions folder is read, or the newest there.
        """
        if messages is not None:
            recorder = self.recorder(session_id, session_key, heartbeat=heartbeat, dry_run=dry_run)
            return recorder.record((f"message {number}", event) for number, event in enumerate(messages, 1))
        path = Path(source or find_transcript(self.sessions_folder, session_id))
        recorder = self.recorder(
            session_id or session_name_in(path), session_key or session_key_in(path), dry_run=dry_run
        )
        return record_transcript(recorder, path)

    @command("Sessions", "project --source chat.jsonl --lane library", ordered=True)
    def project(
        self,
        source: Source = None,
        *,
        session_id: SessionId = None,
        session_key: SessionKeyText = None,
        lane: Annotated[Literal["hot", "library", "lib"], "The collection to name in the report."] = "hot",
        dry_run: DryRun = False,
    ) -> Projected:
        """Bring a session's passages up to date. Recording does this too, so no lane ever lags."""
        recorded = (
            self.record(source, session_id=session_id, session_key=session_key, dry_run=dry_run)
            if source
            else None
        )
        name = recorded.session_id if recorded else self.session(session_id, session_key).name
        with self.store.reading():
            session = find_session(self.key(session_key).agent, name)
            [(count,)] = self.store.query("sessions/passage_count", session_id=session and session.id)
        collection = hot_collection(name) if lane == "hot" else LIBRARY
        details = [f"project.collection={collection}", f"project.passages={count}"]
        if recorded:
            return Projected(
                name, collection, count, details=recorded.details + details, issues=recorded.issues
            )
        return Projected(name, collection, count, details=details)

    @command("Sessions", only="rpc", guests=True, ordered=True)
    def reset(
        self,
        session_id: Annotated[str, "The host's id of the session."],
        at: Annotated[int | None, "When, in milliseconds since 1970. By default, now."] = None,
    ) -> Result:
        """Note a /new or /reset: what came before has left the model's window."""
        with self.store.writing():
            if session := find_session(self.agent, session_id):
                add_reset(self.store, session, at or self.store.now())
        return Result()

    @command("Sessions", only="rpc", guests=True, ordered=True)
    def delegate(self, child_key: Annotated[str, "The subagent's session key."]) -> Result:
        """Give a subagent the caller's audience."""
        delegate(self.store, self.key(child_key), self.viewer().audience)
        return Result()

    @property
    def sessions_folder(self) -> Path:
        named = self.settings.env.get("OPENCLAW_SESSIONS_DIR")
        return Path(
            named or self.runtime.host_config.state_dir / "agents" / self.agent / "sessions"
        ).expanduser()

    def recorder(self, session_id: str | None, session_key: str | None, **options: Any) -> Recorder:
        key = self.key(self.key_of(session_id, session_key))
        return Recorder(self.store, key, session_id or key.rest, self.owner_named, **options)

    def key_of(self, session_id: str | None, session_key: str | None) -> str | None:
        """A session named by id alone keeps its recorded key, or a group could pass for the owner."""
        if session_key or self.caller.session_key or not session_id:
            return session_key
        rows = self.store.query("sessions/key_of", agent=self.agent, name=session_id)
        return rows[0][0] if rows else None

    def session(self, session_id: str | None, session_key: str | None = None) -> Session:
        """The session with this id, else the latest with this key, else the agent's latest."""
        key = self.key(session_key)
        matching = Session.select().where(Session.agent == key.agent).order_by(Session.last_at.desc())
        if session_id:
            matching = matching.where(Session.name == session_id)
        elif session_key or self.caller.session_key:
            matching = matching.where(Session.key == str(key))
        with self.store.reading():
            found: Session | None = matching.first()
        if not found:
            raise NotFound(f"no session {session_id or 'at all'} is recorded for agent {key.agent}")
        return found
