"""The conversations OpenClaw already holds: its SQLite transcripts, cold archives and old JSONL files.

The host's schema is private, so only a few plain columns are read, and nothing is ever written.
Sessions that the user deleted stay deleted.
"""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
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
"""
# A chat from before a reset may be left only as an archive. It counts while its key has not been deleted.
RESET_SESSIONS = """
    SELECT session_id, session_key, coalesce(spawned_by, parent_session_key), min(archive.created_at), -1
    FROM session_transcript_archives AS archive JOIN session_nodes USING (session_key)
    WHERE reason = 'reset' AND session_id NOT IN (SELECT session_id FROM session_windows) GROUP BY session_id
"""
BEFORE_RESET = """
    SELECT encoding, archive_blob FROM session_transcript_archives
    WHERE session_id = ? AND reason = 'reset' ORDER BY created_at
"""
# An archived session has no rows, or from schema 39, rows with nothing in them.
EVENTS = """
    SELECT seq, event_json, event_zstd FROM transcript_events
    WHERE session_id = ? AND coalesce(event_json, event_zstd) IS NOT NULL ORDER BY seq
"""
LATER_EVENTS = """
    SELECT window.session_key, event_json, event_zstd
    FROM session_windows AS window JOIN transcript_events AS event USING (session_id)
    WHERE window.updated_at > :since AND event.created_at > :since AND event.created_at < :until
      AND window.session_key NOT LIKE '%:internal-session-effects:%'
      AND coalesce(event_json, event_zstd) IS NOT NULL
    ORDER BY session_id, seq LIMIT 500
"""
COLD = "SELECT archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?"
# From schema 37, a large archive is in chunks, and its own row only lists them.
CHUNKS = COLD.replace("archives", "archive_chunks") + " ORDER BY chunk_index"
NEWEST_SCHEMA = 45  # that this reader was written for

Rows = Callable[..., list[Any]]


@dataclass(frozen=True)
class StoredSession:
    agent_dir: Path
    id: str
    key: str
    parent_key: str | None
    started_at: int
    last_event: int  # its number; -1 if its rows have moved to an archive

    def events(self) -> list[Any]:
        """All at once: a read left open would stop the gateway from trimming its WAL."""
        with _opened(self.agent_dir) as rows:
            held = {seq: _event(*row) for seq, *row in rows(EVENTS, [self.id])}
            return [event for seq, event in self._archived(rows) if seq not in held] + list(held.values())

    def _archived(self, rows: Rows) -> Iterator[tuple[int | None, Any]]:
        for encoding, blob in rows(BEFORE_RESET, [self.id]):
            lines = (_unpacked(blob) if encoding == "zstd" else blob).splitlines()
            yield from ((None, json.loads(line)) for line in lines if line.strip())
        for name, blob in rows(CHUNKS, [self.id]) or rows(COLD, [self.id]):
            file = self.agent_dir / "sessions/cold" / name
            for record in map(json.loads, _unpacked(blob or file.read_bytes()).splitlines()):
                if record["kind"] == "event":
                    yield record["row"].get("seq"), json.loads(record["row"]["event_json"])


@dataclass(frozen=True)
class FileSession:
    path: Path
    id: str
    key: str | None  # None when nothing says whose chat it was
    parent_key: str | None


def stored_sessions(agent_dir: Path) -> list[StoredSession]:
    """Oldest first, so that a subagent's parent is known before it."""
    with _opened(agent_dir) as rows:
        found = [StoredSession(agent_dir, *row) for row in rows(SESSIONS) + rows(RESET_SESSIONS)]
    return sorted(found, key=lambda session: session.started_at)


def schema_of(agent_dir: Path) -> int:
    """The version of the host's database for an agent; 0 if there is none."""
    with _opened(agent_dir) as rows:
        return sum(version for (version,) in rows("PRAGMA user_version"))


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
    with _opened(agent_dir) as rows:
        later = rows(LATER_EVENTS, {"since": since, "until": until})
        events = [_event(*row) for key, *row in later if not SessionKey.parse(key).is_incognito]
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


def reading_only(database: Path) -> "closing[apsw.Connection]":
    connection = apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READONLY)
    connection.set_busy_timeout(BUSY_TIMEOUT_MS)
    return closing(connection)


@contextmanager
def _opened(agent_dir: Path) -> Iterator[Rows]:
    """Gives a function that runs a query. Where there is no database, it finds nothing."""
    if not (database := agent_dir / DATABASE).is_file():
        yield lambda *_: []
        return
    try:
        with reading_only(database) as connection:
            yield partial(_rows, connection)
    except (apsw.Error, zstandard.ZstdError, OSError, ValueError, KeyError) as error:
        raise EngineError(f"cannot read OpenClaw's history in {database}: {error}") from error


def _rows(connection: apsw.Connection, query: str, values: Any = None) -> list[Any]:
    """The tables of archives come with a later schema, or with their first use."""
    needed = re.findall(r"FROM (session_transcript_\w+)", query)
    is_there = all(connection.table_exists("main", table) for table in needed)
    return connection.execute(query, values).fetchall() if is_there else []


def _event(text: str | None, packed: bytes) -> Any:
    return json.loads(_unpacked(packed) if text is None else text)


def _unpacked(frame: bytes) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(frame)).readall()
