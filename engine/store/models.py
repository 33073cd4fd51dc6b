"""peewee models for ordinary rows. The schema itself, and what each column means, is in migrations/."""

from contextvars import ContextVar
from typing import Any

from peewee import (
    SQL,
    AutoField,
    BlobField,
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


class Row(Model):
    class Meta:
        database = _ActiveDatabase()


class State(Row):
    name = TextField(primary_key=True)
    value = TextField()

    class Meta:
        table_name = "state"


class Agent(Row):
    name = TextField(primary_key=True)
    workspace = TextField()

    class Meta:
        table_name = "agents"


class Session(Row):
    id = AutoField()
    agent = TextField()
    name = TextField()
    key = TextField()
    audience = TextField()
    last_at = IntegerField()

    class Meta:
        table_name = "sessions"


class Reset(Row):
    session_id = IntegerField()
    at = IntegerField()

    class Meta:
        table_name = "resets"
        primary_key = CompositeKey("session_id", "at")


class Delegation(Row):
    key = TextField(primary_key=True)
    audience = TextField()

    class Meta:
        table_name = "delegations"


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

    class Meta:
        table_name = "messages"


# In whole or in part. A bound value would not be matched with the partial index.
IS_FORGOTTEN = Message.forgotten + Message.cuts > SQL("0")


class Transcript(Row):
    path = TextField()
    session_id = IntegerField()
    bytes = IntegerField()
    lines = IntegerField()
    checksum = IntegerField()

    class Meta:
        table_name = "transcripts"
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

    class Meta:
        table_name = "scopes"


class Cluster(Row):
    id = AutoField()
    scope_id = IntegerField()
    code = BlobField()
    centroid = BlobField()

    class Meta:
        table_name = "clusters"
