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
CHUNKS = "session_transcript_cold_archive_chunks"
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
        if form in ("reset", "deleted"):
            columns = "session_id, session_key, reason, encoding, archive_blob, created_at"
            db.execute(f"CREATE TABLE IF NOT EXISTS session_transcript_archives ({columns})")
            values = (id, key, form, zstandard.compress(jsonl(events).encode()), times[-1])
            db.execute("INSERT INTO session_transcript_archives VALUES (?, ?, ?, 'zstd', ?, ?)", values)
            return
        db.execute(
            "INSERT INTO session_windows VALUES (?, ?, NULL, NULL, ?, ?)", (id, key, times[0], times[-1])
        )
        rows = [{"seq": seq, "event_json": json.dumps(event)} for seq, event in enumerate(events)]
        if form in ("cold", "retained", "chunked"):
            archive(db, agent_dir / "sessions/cold", id, rows, in_chunks=form == "chunked")
        for row, at in zip(rows, times, strict=True) if form != "cold" else ():
            text = row["event_json"]
            bodies = {"plain": (text, None), "compressed": (None, zstandard.compress(text.encode()))}
            values = (id, row["seq"], at, *bodies.get(form, (None, None)))
            db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", values)


def archive(db, folder, id, rows, *, in_chunks):
    def packed(rows):
        records = [{"kind": "header"}, *({"kind": "event", "row": row} for row in rows)]
        return zstandard.compress(jsonl(records).encode())

    folder.mkdir(parents=True)
    db.execute("INSERT INTO session_transcript_cold_archives VALUES (?, 'a.zst', NULL)", (id,))
    if not in_chunks:
        (folder / "a.zst").write_bytes(packed(rows))
        return
    (folder / "first.zst").write_bytes(packed(rows[:1]))
    db.execute(f"CREATE TABLE {CHUNKS} (session_id, chunk_index, archive_name, archive_blob)")
    chunks = [(id, 1, "second.zst", packed(rows[1:])), (id, 0, "first.zst", None)]
    db.executemany(f"INSERT INTO {CHUNKS} VALUES (?, ?, ?, ?)", chunks)
