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


def begin_pause(session_key: str, at: int) -> bool:
    """Tells whether the chat was being recorded."""
    if Pause.get_or_none(session_key=session_key, until=None):
        return False
    Pause.create(session_key=session_key, since=at)
    return True


def end_pause(session_key: str, at: int) -> bool:
    """Tells whether the chat was paused."""
    return bool(
        Pause.update(until=at).where(Pause.session_key == session_key, Pause.until.is_null()).execute()
    )


def paused_chats() -> list[str]:
    return list(Pause.select(Pause.session_key).where(Pause.until.is_null()).scalars())
