"""A database of each released format opens, whole, in this version."""

import shutil
from contextlib import closing

import apsw
import pytest

from engine import Engine
from engine.store.migrations import latest_version
from tests.formats.make import FOLDER, MOMENT, WORKSPACE
from tests.support import GROUP, Clock, chat, found

# What people stored. The rest is derived from it, or is the engine's own bookkeeping.
STORED = {
    "sessions": "id, agent, name, last_at",
    "messages": "id, session_id, identity, at, role, origin, audience, speaker, forgotten, blocks, text",
    "documents": "id, path, content",
    "facts": "id, document_id, line, text",
    "summaries": "id, session_id, text",
    "packets": "ref, at, query, text",
    "audit": "id, at, actor, action",
}


@pytest.fixture(params=sorted(FOLDER.glob("*.db")), ids=lambda path: path.stem)
def released(request):
    return request.param


@pytest.fixture
def opened(released, home):
    home.mkdir()
    shutil.copy(released, home / "memory.db")
    with Engine(home, workspace=WORKSPACE, clock=Clock(MOMENT)) as engine:
        yield engine


def test_todays_format_has_a_fixture():
    assert (FOLDER / f"format-{latest_version()}.db").exists(), "run: python -m tests.formats.make"


def test_all_that_was_stored_is_still_there(released, opened):
    with closing(apsw.Connection(str(released), flags=apsw.SQLITE_OPEN_READONLY)) as original:
        for table, columns in STORED.items():
            query = f"SELECT {columns} FROM {table}"
            rows = original.execute(query).fetchall()
            assert rows and opened.store.connection.execute(query).fetchall() == rows, table
    assert opened.store.connection.execute("PRAGMA foreign_key_check").fetchall() == []


def test_it_answers_as_it_did_and_takes_more(opened, tmp_path):
    assert found(opened, "editor") == ["My editor is Helix"]
    assert "My editor is Vim" in found(opened, "editor", include_history=True)
    assert found(opened, "Miso", limit=1) == ["My cat is called Miso."]
    book = "Our next book is The Leopard."
    assert book not in found(opened, "Leopard") and book in found(opened, "Leopard", session_key=GROUP)
    assert found(opened, "66-20-93") == []

    opened.export_md(to=tmp_path / "copy")
    assert "always answer in metric units" in (tmp_path / "copy/MEMORY.md").read_text()

    chat(opened, "My dog is called Rex.", session="later")
    assert found(opened, "Rex") == ["My dog is called Rex."]
