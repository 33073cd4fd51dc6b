"""The conversations OpenClaw already holds: its SQLite transcripts, cold archives and old JSONL files.

The host's schema is private, so only a few plain columns are read, and nothing is ever written.
Sessions that the user deleted stay deleted.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import apsw
import zstandard

from engine.access import SessionKey
from engine.errors import EngineError

DATABASE = "agent/openclaw-agent.sqlite"
BUSY_TIMEOUT_MS = 5000
SNIFFED_BYTES = 1 << 20
# Older hosts put these in the text of a group's messages.
GROUP_MARKS = re.compile(rb'is_group_chat\\?": ?true|"group_subject\\?"')

SESSIONS = """
    SELECT window.session_id, window.session_key,
           coalesce(node.spawned_by, window.spawned_by, node.parent_session_key, window.parent_session_key),
           window.created_at,
           (SELECT coalesce(max(seq), -1) FROM transcript_events WHERE session_id = window.session_id)
    FROM session_windows AS window LEFT JOIN session_nodes AS node USING (session_key)
    ORDER BY window.created_at
"""
EVENTS = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
LATER_EVENTS = """
    SELECT window.session_key, event_json, event_zstd
    FROM session_windows AS window JOIN transcript_events AS event USING (session_id)
    WHERE window.updated_at > :since AND event.created_at > :since AND event.created_at < :until
      AND window.session_key NOT LIKE '%:internal-session-effects:%'
    ORDER BY session_id, seq LIMIT 500
"""
COLD_ARCHIVE = "SELECT archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?"


@dataclass(frozen=True)
class StoredSession:
    database: Path
    id: str
    key: str
    parent_key: str | None
    started_at: int
    last_event: int  # its number; -1 once the events have moved to a cold archive

    def events(self) -> list[Any]:
        """All at once: a read left open would stop the gateway from trimming its WAL."""
        with _opened(self.database) as connection:
            events = [_event(*row) for row in connection.execute(EVENTS, (self.id,))]
            if not events and connection.table_exists("main", "session_transcript_cold_archives"):
                for name, blob in connection.execute(COLD_ARCHIVE, (self.id,)):
                    file = self.database.parents[1] / "sessions/cold" / name
                    events = _cold_events(blob or file.read_bytes())
        return events


@dataclass(frozen=True)
class FileSession:
    path: Path
    id: str
    key: str | None  # None when nothing says whose chat it was
    parent_key: str | None


def stored_sessions(agent_dir: Path) -> list[StoredSession]:
    """Oldest first, so that a subagent's parent is known before it."""
    database = agent_dir / DATABASE
    if not database.is_file():
        return []
    with _opened(database) as connection:
        return [StoredSession(database, *row) for row in connection.execute(SESSIONS)]


def file_sessions(folder: Path, listing: Path) -> list[FileSession]:
    """JSONL transcripts in a folder. `listing`, the host's old sessions.json, says whose each one was."""
    entries = _entries_by_id(listing)
    sessions = []
    for path in sorted([*folder.glob("*.jsonl"), *folder.glob("*.jsonl.reset.*")]):
        id = path.name.partition(".jsonl")[0]
        if path.is_file() and path.suffix != ".zst" and not id.endswith(".trajectory"):
            key, parent = entries.get(id.partition("-topic-")[0], (None, None))
            sessions.append(FileSession(path, id, key, parent))
    return sorted(sessions, key=lambda session: session.parent_key is not None)


def shows_a_group(transcript: Path) -> bool:
    with transcript.open("rb") as file:
        return bool(GROUP_MARKS.search(file.read(SNIFFED_BYTES)))


def answered_since(agent_dir: Path, since: int, until: int) -> int:
    """How many prompts a model answered in that time. Each should have been committed to us."""
    database = agent_dir / DATABASE
    if not database.is_file():
        return 0
    with _opened(database) as connection:
        rows = connection.execute(LATER_EVENTS, {"since": since, "until": until})
        events = [_event(*row) for key, *row in rows if not SessionKey.parse(key).is_incognito]
    answered, asked = 0, False
    for message in (event.get("message") or {} for event in events):
        if message.get("role") == "user":
            asked = "provenance" not in message and message.get("timestamp", 0) > since
        elif asked and message.get("stopReason") == "stop" and message.get("provider") != "openclaw":
            answered, asked = answered + 1, False
    return answered


def _entries_by_id(listing: Path) -> dict[str, tuple[str, str | None]]:
    if not listing.is_file():
        return {}
    try:
        entries: dict[str, dict[str, Any]] = json.loads(listing.read_bytes())
        return {entry.get("sessionId", ""): (key, entry.get("spawnedBy")) for key, entry in entries.items()}
    except (ValueError, AttributeError) as error:
        raise EngineError(f"cannot read {listing}: {error}") from error


@contextmanager
def _opened(database: Path) -> Iterator[apsw.Connection]:
    try:
        with closing(apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
            connection.set_busy_timeout(BUSY_TIMEOUT_MS)
            yield connection
    except (apsw.Error, zstandard.ZstdError, OSError, ValueError) as error:
        raise EngineError(f"cannot read OpenClaw's history in {database}: {error}") from error


def _event(text: str | None, packed: bytes) -> Any:
    return json.loads(_unpacked(packed) if text is None else text)


def _cold_events(archive: bytes) -> list[Any]:
    records = map(json.loads, _unpacked(archive).splitlines())
    return [json.loads(record["row"]["event_json"]) for record in records if record["kind"] == "event"]


def _unpacked(frame: bytes) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(frame)).readall()
