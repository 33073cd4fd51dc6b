"""The times in which a chat is not recorded. Each function needs an open transaction."""

from peewee import AutoField, BlobField, IntegerField, TextField

from engine.store.models import Row


class Pause(Row):
    id = AutoField()
    session_key = TextField()
    since = IntegerField()
    until = IntegerField(null=True)

    class Meta:
        table_name = "pauses"


class WithheldMessage(Row):
    identity = BlobField(primary_key=True)
    session_key = TextField()
    at = IntegerField()

    class Meta:
        table_name = "withheld_messages"


def paused_chats() -> list[str]:
    return list(Pause.select(Pause.session_key).where(Pause.until.is_null()).scalars())
