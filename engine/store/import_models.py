"""The rows that say which messages an import brought. The columns are explained in migrations/."""

from peewee import AutoField, BooleanField, IntegerField, TextField

from engine.store.models import Row


class Import(Row):
    id = AutoField()
    agent = TextField()
    source = TextField()
    at = IntegerField()
    finished = BooleanField(default=False)

    class Meta:
        table_name = "imports"

    @property
    def ref(self) -> str:
        return f"i{self.id}"


class ImportedRun(Row):
    first_id = IntegerField(primary_key=True)
    last_id = IntegerField()
    import_id = IntegerField()
    digest = TextField(null=True)

    class Meta:
        table_name = "imported_runs"
