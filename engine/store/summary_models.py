"""The rows that compaction and trimming keep. The columns are explained in migrations/."""

from peewee import AutoField, IntegerField, TextField

from engine.store.models import Row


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

    class Meta:
        table_name = "trimmed_results"
