"""The row that remembers a live window between turns."""

from peewee import CompositeKey, IntegerField, TextField

from engine.store.models import Row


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
