"""The rows that keep forgotten things forgotten. The columns are explained in migrations/."""

from peewee import IntegerField, TextField

from engine.store.models import Row


class Forget(Row):
    name = TextField(primary_key=True)
    token = TextField()
    at = IntegerField()
    ref = TextField(null=True)

    class Meta:
        table_name = "forgets"
