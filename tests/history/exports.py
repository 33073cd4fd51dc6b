"""Made-up exports and session files, in the layouts that other assistants write."""

import json
import zipfile
from contextlib import closing

import apsw

from tests.trust.helpers import rows

MAY = 1_714_557_600  # 2024-05-01 10:00 UTC
NO_PARENT = "00000000-0000-4000-8000-000000000000"


def said(engine):
    return rows(engine, "SELECT origin, text FROM messages WHERE NOT forgotten ORDER BY at, id")


def saved(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def saved_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def node(parent, role, *parts, at=MAY, content_type="text", **fields):
    content = {"content_type": content_type, "parts": list(parts)}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "create_time": at, "content": content, **fields},
    }


def chatgpt(id, *texts, **fields):
    """A chat with no branches, in which the user and the assistant take turns."""
    mapping = {f"{id}-0": {"parent": None, "message": None}}
    for number, text in enumerate(texts):
        role = ("user", "assistant")[number % 2]
        mapping[f"{id}-{number + 1}"] = node(f"{id}-{number}", role, text, at=MAY + number + 0.25)
    return {"id": id, "create_time": MAY, "current_node": f"{id}-{len(texts)}", "mapping": mapping, **fields}


def claude_message(id, sender, text, minute, **fields):
    at, content = f"2024-05-01T10:{minute:02}:00.000000Z", [{"type": "text", "text": text}]
    return {"uuid": id, "sender": sender, "created_at": at, "text": text, "content": content, **fields}


def claude_code_row(id, parent, kind, content, **fields):
    message = {"role": kind, "content": content, "id": fields.pop("reply", None)}
    common = {"sessionId": "cc-1", "cwd": "/nowhere/shop", "timestamp": f"2024-05-01T10:00:{id:02}.000Z"}
    return {
        "type": kind,
        "uuid": f"u{id}",
        "parentUuid": parent and f"u{parent}",
        "message": message,
        **common,
        **fields,
    }


def codex_row(kind, **payload):
    return {"timestamp": "2024-05-01T10:00:00.000Z", "type": kind, "payload": payload}


def codex_item(turn, kind, text):
    block = {"type": "text" if kind == "UserMessage" else "Text", "text": text}
    return codex_row(
        "event_msg", type="item_completed", turn_id=turn, item={"type": kind, "content": [block]}
    )


def lossless_claw(path, conversations, *, is_old=False):
    """Each conversation is (session id, key, archive cause, [(role, text, sender)])."""
    with closing(apsw.Connection(str(path))) as database:
        database.pragma("journal_mode", "wal")
        database.execute(
            "CREATE TABLE conversations (conversation_id INTEGER PRIMARY KEY, session_id,"
            " session_key, archive_cause);"
            "CREATE TABLE messages (message_id INTEGER PRIMARY KEY, conversation_id, seq, role, content,"
            " openclaw_sender_metadata, created_at DEFAULT '2024-05-01 10:00:00');"
            "CREATE TABLE summaries (summary_id)"
        )
        for number, (*columns, messages) in enumerate(conversations, 1):
            database.execute("INSERT INTO conversations VALUES (?, ?, ?, ?)", (number, *columns))
            for seq, (role, text, sender) in enumerate(messages):
                database.execute(
                    "INSERT INTO messages (conversation_id, seq, role, content, openclaw_sender_metadata)"
                    " VALUES (?, ?, ?, ?, ?)",
                    (number, seq, role, text, sender and json.dumps(sender)),
                )
        for table, column in _NEWER_COLUMNS if is_old else ():
            database.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
    return path


_NEWER_COLUMNS = [
    ("conversations", "session_key"),
    ("conversations", "archive_cause"),
    ("messages", "openclaw_sender_metadata"),
]
