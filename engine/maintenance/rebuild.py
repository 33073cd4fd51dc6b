"""Derives the index again from the lasting tables, in one transaction, so that a failure changes nothing."""

from itertools import groupby

from engine.chats.compaction.chat import rebuild_index
from engine.chats.projection import project
from engine.common.progress import progress
from engine.folders.attached import reindex_folders
from engine.notes.folder import Workspace, known_workspaces
from engine.notes.sync.importing import reindex
from engine.store.database import Store
from engine.store.models import Message, Session

_BATCH = 200


def rebuild(store: Store, *, keep_vectors: bool) -> None:
    """A vector is slow to make and depends only on its text, so it can outlive its passage."""
    with store.writing():
        store.query("rebuild/set_vectors_aside", keep=keep_vectors)
        store.query("index/clear")
        for known in known_workspaces(store):
            reindex(Workspace(store, known.root))
        reindex_folders(store)
        _project_messages(store)
        rebuild_index(store)
        store.query("rebuild/take_vectors_back")


def _project_messages(store: Store) -> None:
    """In the order first recorded, which decides which of two equal messages is the echo."""
    sessions = {session.id: session for session in Session.select()}
    held = Message.select().where(Message.forgotten == 0).order_by(Message.id)
    with progress("Indexing messages", held.count()) as advance:
        last_id = 0
        while batch := list(held.where(Message.id > last_id).limit(_BATCH)):
            for session_id, messages in groupby(batch, lambda message: message.session_id):
                project(store, sessions[session_id], messages)
            last_id = batch[-1].id
            advance(len(batch))
