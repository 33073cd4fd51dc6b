"""The rows of the owner's profile, and of the settings that they are used to."""

from peewee import IntegerField, TextField

from engine.store.models import Row


class ProfileRow(Row):
    message_id = IntegerField(null=True)
    fact_id = IntegerField(null=True)
    subject = TextField(null=True)
    fingerprint = TextField()
    text = TextField(null=True)

    class Meta:
        table_name = "profile_entries"


class InheritedSetting(Row):
    name = TextField(primary_key=True)

    class Meta:
        table_name = "inherited_settings"
