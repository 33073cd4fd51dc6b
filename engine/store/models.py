"""peewee models for ordinary rows. The schema itself, and what each column means, is in migrations/."""

import re
from contextvars import ContextVar
from typing import Any

from peewee import (
    SQL,
    AutoField,
    BlobField,
    BooleanField,
    CompositeKey,
    DatabaseProxy,
    FloatField,
    IntegerField,
    Model,
    TextField,
)

active_database: ContextVar[Any] = ContextVar("active_database")


class _ActiveDatabase(DatabaseProxy):
    """Stands for the store whose transaction is open, so that one process can use several."""

    @property
    def obj(self) -> Any:
        return active_database.get(None)

    @obj.setter
    def obj(self, _unused: Any) -> None:
        pass


def _plural(model: type) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", model.__name__).lower() + "s"


class Row(Model):
    """Unless it names another, `CopiedMessage` is a row of `copied_messages`."""

    class Meta:
        database = _ActiveDatabase()
        table_function = _plural


class State(Row):
    name = TextField(primary_key=True)
    value = TextField()

    class Meta:
        table_name = "state"


class Agent(Row):
    name = TextField(primary_key=True)
    workspace = TextField()


class Session(Row):
    id = AutoField()
    agent = TextField()
    name = TextField()
    key = TextField()
    audience = TextField()
    last_at = IntegerField()


class Reset(Row):
    session_id = IntegerField()
    at = IntegerField()

    class Meta:
        primary_key = CompositeKey("session_id", "at")


class Delegation(Row):
    key = TextField(primary_key=True)
    audience = TextField()


class Message(Row):
    id = AutoField()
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
IS_FORGOTTEN = Message.forgotten + Message.cuts > SQL("0")


class Transcript(Row):
    path = TextField()
    session_id = IntegerField()
    bytes = IntegerField()
    lines = IntegerField()
    checksum = IntegerField()

    class Meta:
        primary_key = CompositeKey("path", "session_id")


class ServedPacket(Row):
    id = AutoField()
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

    class Meta:
        table_name = "packets"


class Scope(Row):
    id = AutoField()
    agent = TextField()
    workspace = TextField()
    audience = TextField()
    shelf = TextField()
    passages = IntegerField(default=0)
    clustered = IntegerField(default=0)


class Cluster(Row):
    id = AutoField()
    scope_id = IntegerField()
    code = BlobField()
    centroid = BlobField()


class Conflict(Row):
    id = AutoField()
    earlier_id = IntegerField()
    later_id = IntegerField()
    reason = TextField()
    found_at = IntegerField()
    asked = IntegerField(default=0)
    both_hold = IntegerField(default=0)

    @property
    def ref(self) -> str:
        return f"c{self.id}"


class CopiedMessage(Row):
    session_id = IntegerField()
    message_id = IntegerField()

    class Meta:
        primary_key = CompositeKey("session_id", "message_id")


class RewoundMessage(Row):
    message_id = IntegerField(primary_key=True)


FOLDER_PREFIX = "folder:"


class Folder(Row):
    id = AutoField()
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


class Import(Row):
    id = AutoField()
    agent = TextField()
    source = TextField()
    at = IntegerField()
    finished = BooleanField(default=False)

    @property
    def ref(self) -> str:
        return f"i{self.id}"


class ImportedRun(Row):
    first_id = IntegerField(primary_key=True)
    last_id = IntegerField()
    import_id = IntegerField()
    digest = TextField(null=True)


class DailyJob(Row):
    job = TextField()
    agent = TextField()
    day = TextField()

    class Meta:
        primary_key = CompositeKey("job", "agent", "day")


class SessionDay(Row):
    session_id = IntegerField()
    day = TextField()
    through_id = IntegerField()
    written = IntegerField()

    class Meta:
        primary_key = CompositeKey("session_id", "day")


class Handled(Row):
    workspace = TextField()
    job = TextField()
    mark = TextField()

    class Meta:
        table_name = "handled"
        primary_key = CompositeKey("workspace", "job", "mark")


class Distilled(Row):
    workspace = TextField()
    fingerprint = TextField()
    said_at = IntegerField()
    superseded_at = IntegerField(null=True)

    class Meta:
        table_name = "distilled"
        primary_key = CompositeKey("workspace", "fingerprint")


class ProfileRow(Row):
    message_id = IntegerField(null=True)
    fact_id = IntegerField(null=True)
    subject = TextField(null=True)
    fingerprint = TextField()
    text = TextField(null=True)

    class Meta:
        table_name = "profile_entries"


class InheritedSetting(Row):
    name = TextField(primary_key=True)


class Summary(Row):
    id = AutoField()
    session_id = IntegerField()
    reset_at = IntegerField()
    audience = TextField()
    at = IntegerField()
    first_kept_at = IntegerField()
    last_message_id = IntegerField()
    method = TextField()
    fallback = TextField()
    text = TextField()

    class Meta:
        table_name = "summaries"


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

    class Meta:
        table_name = "windows"
        primary_key = CompositeKey("agent", "session", "audience")


class Document(Row):
    id = AutoField()
    workspace = TextField()
    path = TextField()
    stamp = TextField()
    digest = TextField()
    agent = TextField()
    audience = TextField()
    content = BlobField()


class Fact(Row):
    id = AutoField()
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
    guild = TextField(null=True)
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
    tier = TextField()
    decay = FloatField()
    title = TextField(null=True)
    text = TextField()

    @property
    def ref(self) -> str:
        return f"f{self.id}"


class Audit(Row):
    id = AutoField()
    at = IntegerField()
    actor = TextField()
    action = TextField()
    reason = TextField()
    status = TextField()
    workspace = TextField()
    refs = TextField()
    files = TextField()
    undone_by = IntegerField(null=True)

    class Meta:
        table_name = "audit"

    @property
    def ref(self) -> str:
        return f"a{self.id}"


class AuditHunk(Row):
    id = AutoField()
    audit_id = IntegerField()
    path = TextField()
    line = IntegerField()
    above = IntegerField()
    below = IntegerField()
    scaffolding = IntegerField()
    removed = BlobField()
    added = BlobField()
