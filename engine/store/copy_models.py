"""peewee models for what rewinds and forks leave. migrations/ says what each column means."""

from peewee import CompositeKey, IntegerField

from engine.store.models import Row


class CopiedMessage(Row):
    session_id = IntegerField()
    message_id = IntegerField()

    class Meta:
        table_name = "copied_messages"
        primary_key = CompositeKey("session_id", "message_id")


class RewoundMessage(Row):
    message_id = IntegerField(primary_key=True)

    class Meta:
        table_name = "rewound_messages"
