"""peewee models for documents, facts and the audit trail. migrations/ says what each column means."""

from peewee import AutoField, BlobField, FloatField, IntegerField, TextField

from engine.store.models import Row


class Document(Row):
    id = AutoField()
    workspace = TextField()
    path = TextField()
    stamp = TextField()
    digest = TextField()
    agent = TextField()
    audience = TextField()
    content = BlobField()

    class Meta:
        table_name = "documents"


class Fact(Row):
    id = AutoField()
    workspace = TextField()
    fingerprint = TextField()
    document_id = IntegerField(null=True)
    line = IntegerField()
    archived = IntegerField()
    generated = IntegerField()
    priority = TextField()
    category = TextField()
    topic = TextField()
    key = TextField(null=True)
    agent = TextField(null=True)
    guild = TextField(null=True)
    scope = TextField(null=True)
    source = TextField(null=True)
    importance = FloatField()
    first_seen_at = IntegerField()
    stated_at = IntegerField(null=True)
    expires_at = IntegerField(null=True)
    superseded_at = IntegerField(null=True)
    superseded_by = IntegerField(null=True)
    current_id = IntegerField(null=True)
    removed_at = IntegerField(null=True)
    tier = TextField()
    decay = FloatField()
    title = TextField(null=True)
    text = TextField()

    class Meta:
        table_name = "facts"

    @property
    def ref(self) -> str:
        return f"f{self.id}"


class Audit(Row):
    id = AutoField()
    at = IntegerField()
    actor = TextField()
    action = TextField()
    reason = TextField()
    status = TextField()
    workspace = TextField()
    refs = TextField()
    files = TextField()
    undone_by = IntegerField(null=True)

    class Meta:
        table_name = "audit"

    @property
    def ref(self) -> str:
        return f"a{self.id}"


class AuditHunk(Row):
    id = AutoField()
    audit_id = IntegerField()
    path = TextField()
    line = IntegerField()
    above = IntegerField()
    below = IntegerField()
    scaffolding = IntegerField()
    removed = BlobField()
    added = BlobField()

    class Meta:
        table_name = "audit_hunks"
