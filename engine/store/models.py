"""peewee models for ordinary rows. The schema itself, and what each column means, is in migrations/."""

import re
from contextvars import ContextVar
from typing import Any

import peewee
from peewee import AutoField, BlobField, BooleanField, FloatField, IntegerField, TextField

active_database: ContextVar[Any] = ContextVar("active_database")


class _ActiveDatabase(peewee.DatabaseProxy):
    """Stands for the store whose transaction is open, so that one process can use several."""

    @property
    def obj(self) -> Any:
        return active_database.get(None)

    @obj.setter
    def obj(self, _unused: Any) -> None:
        pass


_IRREGULAR = {"ServedPacket": "packets", "Summary": "summaries", "ProfileRow": "profile_entries"}
_UNCOUNTED = ("State", "Handled", "Distilled", "Audit")


def _table_of(model: type) -> str:
    """`CopiedMessage` is a row of `copied_messages`."""
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", model.__name__.removesuffix("Row")).lower()
    return name if model.__name__ in _UNCOUNTED else _IRREGULAR.get(model.__name__, f"{name}s")


class Row(peewee.Model):
    class Meta:
        database = _ActiveDatabase()
        table_function = _table_of
        primary_key = False


class Numbered(Row):
    id = AutoField()
    letter: str  # of its ref, if it has one

    @property
    def ref(self) -> str:
        return f"{self.letter}{self.id}"


class State(Row):
    name = TextField(primary_key=True)
    value = TextField()


class Agent(Row):
    name = TextField(primary_key=True)
    workspace = TextField()


class Session(Numbered):
    agent = TextField()
    name = TextField()
    key = TextField()
    audience = TextField()
    last_at = IntegerField()


class Reset(Row):
    session_id = IntegerField()
    at = IntegerField()


class Delegation(Row):
    key = TextField(primary_key=True)
    audience = TextField()


class Message(Numbered):
    session_id = IntegerField()
    identity = BlobField()
    at = IntegerField()
    role = TextField()
    origin = TextField()
    audience = TextField()
    speaker = TextField(null=True)
    noise = IntegerField(default=0)
    forgotten = IntegerField(default=0)
    cuts = IntegerField(default=0)
    tool_call_id = TextField(null=True)
    is_error = IntegerField(default=0)
    blocks = TextField(null=True)
    text = TextField()


# In whole or in part. A bound value would not be matched with the partial index.
IS_FORGOTTEN = Message.forgotten + Message.cuts > peewee.SQL("0")


class TranscriptRow(Row):
    path = TextField()
    session_id = IntegerField()
    bytes = IntegerField()
    lines = IntegerField()
    checksum = IntegerField()


class ServedPacket(Numbered):
    ref = TextField()
    agent = TextField()
    audience = TextField()
    session = TextField(null=True)
    at = IntegerField()
    method = TextField()
    elapsed_ms = FloatField()
    query = TextField()
    refs = TextField()
    text = TextField()
    candidates = TextField()


class Scope(Numbered):
    shelf = TextField()
    passages = IntegerField(default=0)
    clustered = IntegerField(default=0)


class Cluster(Numbered):
    scope_id = IntegerField()
    code = BlobField()
    centroid = BlobField()


class Conflict(Numbered):
    letter = "c"
    earlier_id = IntegerField()
    later_id = IntegerField()
    reason = TextField()
    found_at = IntegerField()
    asked = IntegerField(default=0)
    both_hold = IntegerField(default=0)


class CopiedMessage(Row):
    session_id = IntegerField()
    message_id = IntegerField()


class RewoundMessage(Row):
    message_id = IntegerField(primary_key=True)


FOLDER_PREFIX = "folder:"


class Folder(Numbered):
    agent = TextField()
    path = TextField()
    pattern = TextField()
    origin = TextField()
    skipped = TextField(default="[]")
    audience = TextField(default="owner")

    @property
    def workspace(self) -> str:
        """What its documents have in their `workspace` column."""
        return f"{FOLDER_PREFIX}{self.id}"


class Forget(Row):
    name = TextField(primary_key=True)
    token = TextField()
    at = IntegerField()
    ref = TextField(null=True)


class Import(Numbered):
    letter = "i"
    agent = TextField()
    source = TextField()
    at = IntegerField()
    finished = BooleanField(default=False)


class ImportedRun(Row):
    first_id = IntegerField(primary_key=True)
    last_id = IntegerField()
    import_id = IntegerField()
    digest = TextField(null=True)


DAILY_FILES_JOB, FACTS_JOB = "norm", "syns"  # as they are stored, and as a report names their steps


class DailyJob(Row):
    job = TextField()
    agent = TextField()
    day = TextField()


class SessionDay(Row):
    session_id = IntegerField()
    day = TextField()
    through_id = IntegerField()
    written = IntegerField()


class Handled(Row):
    workspace = TextField()
    job = TextField()
    mark = TextField()


class Distilled(Row):
    workspace = TextField()
    fingerprint = TextField()
    said_at = IntegerField()
    superseded_at = IntegerField(null=True)


class ProfileRow(Numbered):
    message_id = IntegerField(null=True)
    fact_id = IntegerField(null=True)
    subject = TextField(null=True)
    fingerprint = TextField()
    text = TextField(null=True)


class Summary(Numbered):
    session_id = IntegerField()
    reset_at = IntegerField()
    audience = TextField()
    at = IntegerField()
    first_kept_at = IntegerField()
    last_message_id = IntegerField()
    method = TextField()
    fallback = TextField()
    text = TextField()


class TrimmedResult(Row):
    ref = TextField(primary_key=True)
    agent = TextField()
    audience = TextField()
    tool_call_id = TextField()
    at = IntegerField()
    message_id = IntegerField(null=True)
    text = TextField(null=True)


class WindowRow(Row):
    agent = TextField()
    session = TextField()
    audience = TextField()
    basis = TextField()
    anchors = TextField()
    thinking_stripped_through = TextField(null=True)
    used_tokens = IntegerField()
    budget_tokens = IntegerField()
    at = IntegerField()


class Document(Numbered):
    workspace = TextField()
    path = TextField()
    stamp = TextField()
    digest = TextField()
    agent = TextField()
    audience = TextField()
    content = BlobField()


class Fact(Numbered):
    letter = "f"
    workspace = TextField()
    fingerprint = TextField()
    document_id = IntegerField(null=True)
    line = IntegerField()
    archived = IntegerField()
    generated = IntegerField()
    priority = TextField()
    category = TextField()
    topic = TextField()
    key = TextField(null=True)
    agent = TextField(null=True)
    circle = TextField(null=True, column_name="guild")
    scope = TextField(null=True)
    source = TextField(null=True)
    importance = FloatField()
    first_seen_at = IntegerField()
    stated_at = IntegerField(null=True)
    expires_at = IntegerField(null=True)
    superseded_at = IntegerField(null=True)
    superseded_by = IntegerField(null=True)
    current_id = IntegerField(null=True)
    removed_at = IntegerField(null=True)
    title = TextField(null=True)
    text = TextField()


class Audit(Numbered):
    letter = "a"
    at = IntegerField()
    actor = TextField()
    action = TextField()
    reason = TextField()
    status = TextField()
    workspace = TextField()
    refs = TextField()
    files = TextField()
    undone_by = IntegerField(null=True)


class AuditHunk(Numbered):
    audit_id = IntegerField()
    path = TextField()
    line = IntegerField()
    above = IntegerField()
    below = IntegerField()
    scaffolding = IntegerField()
    removed = BlobField()
    added = BlobField()


class Checkout(Row):
    folder = TextField()
    stamp = TextField()
    origin = TextField()
    project = TextField()
    is_root = BooleanField()
