"""Moon's collections, which here are filters over passages."""

import re

from engine.errors import NotFound
from engine.store.database import Store
from engine.store.models import Session

LIBRARY = "history_lib"
_HOT = "history_hot_"


def hot_collection(session_name: str) -> str:
    return _HOT + re.sub(r"[^\w-]", "-", session_name.lower())


def threads_in(store: Store, agent: str, collection: str | None) -> list[int] | None:
    """None stands for everything, notes included."""
    if collection is None:
        return None
    session_ids = None
    if collection != LIBRARY:
        with store.reading():
            sessions = Session.select().where(Session.agent == agent)
            session_ids = [
                session.id for session in sessions if hot_collection(session.name) == collection.lower()
            ]
        if not session_ids:
            raise NotFound(f"no collection is named {collection!r}; use {LIBRARY} or {_HOT}<session id>")
    return [row[0] for row in store.query("index/collection", agent=agent, session_ids=session_ids)]
