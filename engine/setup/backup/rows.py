"""Brings another database's rows into this one, renumbered by the schema's references."""

from collections import deque
from contextlib import suppress
from itertools import groupby

import apsw
from peewee import fn

from engine.chats.kept_out import withdraw
from engine.chats.projection import project
from engine.common.progress import progress
from engine.index import clusters, vectors
from engine.models.embedding.catalog import chosen_model
from engine.settings import EmbedSettings
from engine.store.connection import explained, named_rows
from engine.store.database import Store, statement, write_state
from engine.store.models import Message, Session

# The tables that others refer to, and the columns by which a row of each is known in any home.
KNOWN_BY = {"sessions": ("agent", "name"), "messages": ("identity",)}
# The other lasting tables, parents first. Where both homes have a row, ours stays.
BEFORE_MESSAGES = ("resets", "delegations", "project_links", "checkouts")
AFTER_MESSAGES = ("copied_messages", "transcript_events", "rewound_messages")

_BATCH = 500  # rows in one transaction, so that live turns get the lock in between


class TheirRows:
    """While it is open, the other database is attached to this thread's connection as `theirs`."""

    def __init__(self, store: Store, theirs: Store, left_out: list[int]) -> None:
        """`left_out` are the ids of their sessions that are not to come."""
        self._store, self._their_model = store, vectors.model_in_use(theirs)
        with explained(store.path):
            store.connection.execute("ATTACH ? AS theirs", (str(theirs.path),))
            store.query("merge/begin")
            marks = [(session_id,) for session_id in left_out]
            store.connection.executemany("INSERT INTO theirs.ids VALUES ('sessions', ?, NULL)", marks)

    def close(self) -> None:
        with suppress(apsw.SQLError):  # the file was replaced, and this connection is a new one
            self._store.connection.execute("DETACH theirs")

    def take_chats(self) -> None:
        store = self._store
        with store.writing():
            for table in ("sessions", *BEFORE_MESSAGES):
                self._take(table)
            store.query("merge/date_sessions")
            taken_back = store.query("merge/taken_back")
            withdraw(store, [id for id, _ in taken_back])
            store.query("forget/blank_messages", ids=[id for id, is_forgotten in taken_back if is_forgotten])
        last = store.connection.execute("SELECT coalesce(max(id), 0) FROM theirs.messages").get
        with progress("Merging messages", last) as advance:
            for first in range(1, last + 1, _BATCH):
                with store.writing():
                    newest = Message.select(fn.max(Message.id)).scalar() or 0
                    self._take("messages", f"t.id BETWEEN {first} AND {first + _BATCH - 1}")
                    added = Message.select().where(Message.id > newest, Message.forgotten == 0)
                    for session_id, messages in groupby(list(added), lambda message: message.session_id):
                        project(store, Session.get_by_id(session_id), messages)
                advance(_BATCH)
        for table in AFTER_MESSAGES:
            with store.writing():
                self._take(table)

    def take_vectors(self, settings: EmbedSettings) -> int:
        """Tells how many passages were spared embedding."""
        store, model, taken, after = self._store, self._their_model, 0, 0
        is_wanted = chosen_model(settings, model) == chosen_model(settings)
        if model and is_wanted and not vectors.model_in_use(store):
            write_state(store, "embedding_model", model)
        vectors_after = statement("merge/vectors")
        while model and model == vectors.model_in_use(store):
            with store.writing():
                rows = named_rows(store.connection.execute(vectors_after, {"after": after, "most": _BATCH}))
                store.run_each("index/add_vector", found := [row for row in rows if row["vector"]])
            if not rows:
                break
            taken, after = taken + len(found), rows[-1]["id"]
        deque(clusters.retrain(store) if taken else (), maxlen=0)
        return taken

    def _take(self, table: str, which: str = "true") -> None:
        """Copies the rows that are missing here, except those that refer to something that did not come."""
        connection = self._store.connection
        parents = dict(connection.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', (table,)))
        columns = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        values = {name: f't."{name}"' for name in columns if name != "id"}
        wanted = [which]
        for name, parent in parents.items():
            values[name] = f"(SELECT ours FROM theirs.ids WHERE kind = '{parent}' AND theirs = t.{name})"
            wanted.append(f"(t.{name} IS NULL OR {values[name]} IS NOT NULL)")
        if table in KNOWN_BY:
            wanted.append(f"NOT EXISTS (SELECT 1 FROM theirs.ids WHERE kind = '{table}' AND theirs = t.id)")
        source = f"FROM theirs.{table} t WHERE {' AND '.join(wanted)}"
        names, row = ", ".join(f'"{name}"' for name in values), ", ".join(values.values())
        connection.execute(f"INSERT INTO main.{table} ({names}) SELECT {row} {source} ON CONFLICT DO NOTHING")
        if table in KNOWN_BY:
            same = " AND ".join(f"o.{name} = {values[name]}" for name in KNOWN_BY[table])
            ours = f"(SELECT id FROM main.{table} o WHERE {same})"
            connection.execute(f"INSERT INTO theirs.ids SELECT '{table}', t.id, {ours} {source}")
