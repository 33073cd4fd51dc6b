"""The rows that say which facts may disagree, and which messages have been corrected."""

from peewee import AutoField, CompositeKey, IntegerField, TextField

from engine.store.models import Row


class Conflict(Row):
    id = AutoField()
    earlier_id = IntegerField()
    later_id = IntegerField()
    reason = TextField()
    found_at = IntegerField()
    asked = IntegerField(default=0)
    both_hold = IntegerField(default=0)

    class Meta:
        table_name = "conflicts"

    @property
    def ref(self) -> str:
        return f"c{self.id}"


class CorrectedMessage(Row):
    message_id = IntegerField()
    fact_id = IntegerField()

    class Meta:
        table_name = "corrected_messages"
        primary_key = CompositeKey("message_id", "fact_id")
