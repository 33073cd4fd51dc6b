"""The rows by which the maintenance lane does each thing once."""

from peewee import CompositeKey, IntegerField, TextField

from engine.store.models import Row


class DailyJob(Row):
    job = TextField()
    agent = TextField()
    day = TextField()

    class Meta:
        table_name = "daily_jobs"
        primary_key = CompositeKey("job", "agent", "day")


class SessionBlock(Row):
    session_id = IntegerField()
    day = TextField()
    through_id = IntegerField()

    class Meta:
        table_name = "session_blocks"
        primary_key = CompositeKey("session_id", "day")


class Derivation(Row):
    workspace = TextField()
    job = TextField()
    fingerprint = TextField()
    source = TextField()
    said_at = IntegerField()
    superseded = IntegerField(default=0)

    class Meta:
        table_name = "derivations"
        primary_key = CompositeKey("workspace", "job", "fingerprint")
