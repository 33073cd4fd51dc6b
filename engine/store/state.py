"""Small named values that the engine keeps about itself."""

import json
from typing import Any

from engine.store.database import Store
from engine.store.models import State


def read_state(store: Store, name: str, default: Any = None) -> Any:
    rows = store.query("state", name=name)
    return json.loads(rows[0][0]) if rows else default


def write_state(store: Store, name: str, value: object) -> None:
    with store.writing():
        State.insert(name=name, value=json.dumps(value)).on_conflict_replace().execute()
