"""The peewee model for attached folders. migrations/ says what each column means."""

from peewee import AutoField, TextField

from engine.store.models import Row

FOLDER_PREFIX = "folder:"


class Folder(Row):
    id = AutoField()
    agent = TextField()
    path = TextField()
    pattern = TextField()
    origin = TextField()
    skipped = TextField(default="[]")

    class Meta:
        table_name = "folders"

    @property
    def workspace(self) -> str:
        """What its documents have in their `workspace` column."""
        return f"{FOLDER_PREFIX}{self.id}"
