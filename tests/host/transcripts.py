"""A small copy of the host's transcript database: only the columns that are read."""

import json
from contextlib import closing
from itertools import count

import apsw
import zstandard

SCHEMA = """
CREATE TABLE IF NOT EXISTS session_nodes (session_key PRIMARY KEY, spawned_by, parent_session_key);
CREATE TABLE IF NOT EXISTS session_windows (
    session_id, session_key, spawned_by, parent_session_key, created_at, updated_at
);
CREATE TABLE IF NOT EXISTS transcript_events (session_id, seq, created_at, event_json, event_zstd);
CREATE TABLE IF NOT EXISTS session_transcript_cold_archives (session_id, archive_name, archive_blob);
"""
_times = count(1_750_000_000_000, 1000)


def turn(text, **sender):
    user = {"role": "user", "content": text, "timestamp": next(_times), "__openclaw": sender}
    reply = [{"type": "text", "text": "Noted."}]
    assistant = {"role": "assistant", "content": reply, "stopReason": "stop", "timestamp": next(_times)}
    return [{"type": "message", "message": message} for message in (user, assistant)]


def jsonl(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def store_session(agent_dir, id, key, events, *, parent=None, form="plain"):
    (agent_dir / "agent").mkdir(parents=True, exist_ok=True)
    times = [event["message"]["timestamp"] for event in events]
    with closing(apsw.Connection(str(agent_dir / "agent/openclaw-agent.sqlite"))) as db:
        db.execute(SCHEMA)
        db.execute("REPLACE INTO session_nodes VALUES (?, ?, NULL)", (key, parent))
        db.execute(
            "INSERT INTO session_windows VALUES (?, ?, NULL, NULL, ?, ?)", (id, key, times[0], times[-1])
        )
        if form == "cold":
            records = [
                {"kind": "header"},
                *({"kind": "event", "row": {"event_json": json.dumps(e)}} for e in events),
            ]
            (agent_dir / "sessions/cold").mkdir(parents=True)
            (agent_dir / "sessions/cold/a.zst").write_bytes(zstandard.compress(jsonl(records).encode()))
            db.execute("INSERT INTO session_transcript_cold_archives VALUES (?, 'a.zst', NULL)", (id,))
            return
        for seq, (at, text) in enumerate(zip(times, map(json.dumps, events), strict=True)):
            body = (None, zstandard.compress(text.encode())) if form == "compressed" else (text, None)
            db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", (id, seq, at, *body))
