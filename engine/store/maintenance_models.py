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


class SessionDay(Row):
    session_id = IntegerField()
    day = TextField()
    through_id = IntegerField()
    written = IntegerField()

    class Meta:
        table_name = "session_days"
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
