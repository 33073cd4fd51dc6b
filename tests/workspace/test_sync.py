"""import-md and export-md."""

import os
import shutil

import apsw
import pytest

from engine import Engine
from engine.errors import NotFound
from engine.notes import folder
from engine.notes.sync import scan
from engine.notes.sync.syncing import sync_before_turn
from tests.support import GROUP, found

NOTE = "# Garden\n\n## Beds\n- Plant the rhubarb by the wall\n"
SAVED_AS = {
    "crlf": NOTE.replace("\n", "\r\n").encode(),
    "cr": NOTE.replace("\n", "\r").encode(),
    "bom": NOTE.encode("utf-8-sig"),
    "utf-16": NOTE.encode("utf-16"),
    "no final newline": NOTE.rstrip().encode(),
    "invalid utf-8": NOTE.encode() + b"\ncaf\xe9\n",
}


def counts(result):
    return result.added, result.updated, result.removed, result.unchanged


def passages(engine):
    return engine.store.connection.execute("SELECT id, text FROM passages ORDER BY id").fetchall()


def snapshot(key, words):
    return f"# Session: 2026-03-01 09:15:00 UTC\n- **Session Key**: {key}\n\nuser: {words}\n"


def test_import_follows_additions_edits_and_deletions(engine, files):
    files["MEMORY.md"] = "- The kettle is copper\n"
    files["memory/家/garden.MD"] = NOTE
    files["memory/empty.md"] = ""
    for ignored in ("SOUL.md", "memory/data.json", "memory/.dreams/a.md"):
        files[ignored] = "zeppelin"
    assert counts(engine.import_md()) == (3, 0, 0, 0)
    assert found(engine, "rhubarb") and not found(engine, "zeppelin")

    files["MEMORY.md"] = "- The kettle is silver\n"
    (files.root / "memory/家/garden.MD").unlink()
    assert counts(engine.import_md()) == (0, 1, 1, 1)
    assert found(engine, "kettle") == ["The kettle is silver"]
    assert not found(engine, "rhubarb")


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_is_read_edited_and_exported_however_it_was_saved(engine, files, held, tmp_path, form):
    files["MEMORY.md"] = content = SAVED_AS[form]
    assert any("not valid UTF-8" in line for line in engine.import_md().details) == (form == "invalid utf-8")
    fact = "The shop opens at nine" if form == "invalid utf-8" else "The café opens at nine"
    engine.remember(fact)
    assert held() == ["Plant the rhubarb by the wall", fact]
    assert files.all()["MEMORY.md"].startswith(content)
    engine.export_md(to=tmp_path / "copy")
    assert (tmp_path / "copy/MEMORY.md").read_bytes() == files.all()["MEMORY.md"]
    engine.undo()
    assert files.all()["MEMORY.md"] == content


def test_with_nothing_changed_no_file_is_read_and_no_lock_is_taken(engine, files, monkeypatch):
    monkeypatch.setattr(scan, "_SETTLING_NS", -1)
    files["memory/garden.md"] = NOTE
    engine.import_md()
    monkeypatch.delattr(folder.Workspace, "read")
    monkeypatch.setattr(engine.store, "writing", None)
    sync_before_turn(engine.context.notes)
    assert len(passages(engine)) == 1


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(engine, files, held):
    files["MEMORY.md"] = "- The door code is 1111\n"
    before = (files.root / "MEMORY.md").stat()
    engine.import_md()
    files["MEMORY.md"] = "- The door code is 2222\n"
    os.utime(files.root / "MEMORY.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert held() == ["The door code is 2222"]


def test_a_turn_goes_on_while_another_process_writes_and_sees_the_edit_later(engine, files):
    engine.import_md()
    files["MEMORY.md"] = "- The kettle is copper\n"
    other = apsw.Connection(str(engine.store.path))
    other.execute("BEGIN IMMEDIATE")
    sync_before_turn(engine.context.notes)
    assert passages(engine) == []
    other.close()
    sync_before_turn(engine.context.notes)
    assert len(passages(engine)) == 1


def test_unchanged_passages_keep_their_rows_and_so_their_vectors(engine, files):
    files["memory/garden.md"] = "## Beds\nrhubarb\n## Shed\nspade\n"
    engine.import_md()
    before = passages(engine)
    files["memory/garden.md"] = "## Pond\nnewts\n## Beds\nrhubarb\n## Shed\nspade and fork\n"
    engine.import_md()
    assert set(before) & set(passages(engine)) == {before[0]}


def test_a_missing_workspace_is_an_error_and_export_brings_it_back(engine, files):
    files["MEMORY.md"], files["memory/a/b.md"] = SAVED_AS["crlf"], SAVED_AS["utf-16"]
    engine.import_md()
    original = files.all()
    shutil.rmtree(files.root)
    with pytest.raises(NotFound, match="not a folder"):
        engine.import_md()
    assert engine.export_md().written == 2
    assert files.all() == original


def test_export_overwrites_nothing(engine, files, tmp_path):
    files["MEMORY.md"], files["LESSONS.md"] = "- stored\n", "# Lessons\n"
    engine.import_md()
    files["MEMORY.md"] = "- typed since\n"
    (files.root / "LESSONS.md").unlink()
    assert engine.export_md().written == 1
    assert files["MEMORY.md"] == "- typed since\n"

    (tmp_path / "MEMORY.md").write_text("someone else's")
    assert engine.export_md(to=tmp_path).kept == ["MEMORY.md"]
    assert (tmp_path / "MEMORY.md").read_text() == "someone else's"


def test_files_that_cannot_be_read_are_named_and_the_rest_imported(engine, files, tmp_path):
    files["memory/good.md"] = NOTE
    files["memory/huge.md"] = ""
    os.truncate(files.root / "memory/huge.md", 17_000_000)
    os.mkfifo(files.root / "memory/pipe.md")
    (tmp_path / "outside.md").write_text("zeppelin")
    (files.root / "memory/link.md").symlink_to(tmp_path / "outside.md")
    (files.root / "memory/loop").symlink_to(files.root / "memory")
    result = engine.import_md()
    assert sorted(issue.split()[0] for issue in result.issues) == [
        "memory/huge.md",
        "memory/link.md",
        "memory/pipe.md",
    ]
    assert counts(result) == (1, 0, 0, 0)


def test_a_snapshot_has_the_audience_of_the_session_it_names(engine, files):
    files["memory/2026-03-01-a.md"] = snapshot("agent:main:main", "the safe is behind the mirror")
    files["memory/2026-03-01-b.md"] = snapshot(GROUP, "the picnic is behind the church")
    files["memory/2026-03-01-c.md"] = snapshot(
        "agent:main:dashboard:incognito-1", "the gift is behind the sofa"
    )
    engine.import_md()
    assert found(engine, "safe picnic gift") == ["the safe is behind the mirror"]
    assert found(engine, "safe picnic gift", session_key=GROUP) == ["the picnic is behind the church"]


def test_credentials_stay_in_the_file_and_out_of_passages_and_facts(engine, files, held, tmp_path):
    secret = "sk-proj-" + "Ab3dE6gH9jK2mN5p" * 3
    files["MEMORY.md"] = files["memory/keys.md"] = f"## Billing {secret}\n- The billing key is {secret}\n"
    engine.import_md()
    assert len(found(engine, "billing")) >= 1
    assert secret not in str([held(), engine.sql("SELECT context, text FROM passages")])
    engine.export_md(to=tmp_path / "copy")
    assert secret in (tmp_path / "copy/MEMORY.md").read_text()


def test_workspaces_are_kept_apart(engine, files, tmp_path):
    engine.remember("The kettle is copper")
    (tmp_path / "other").mkdir()
    other = engine.as_caller(agent="ops", workspace=tmp_path / "other")
    assert counts(other.import_md()) == (0, 0, 0, 0)
    assert found(engine, "kettle") and not found(other, "kettle")


def test_a_lost_database_costs_no_fact(engine, files, home, clock):
    files["MEMORY.md"] = "- [P2][2026-01-01] The skip is booked\n- Typed by hand\n  - with a child\n"
    engine.remember("My editor is Vim", key="editor", priority="P1")
    engine.remember("Deploys go out on Friday", title="Deploys", topic="ops", guild="g1", scope="shared")
    clock.advance(days=2)
    engine.remember("My editor is Helix", key="editor", category="preference")
    engine.remember("Deploys go out on Monday", title="Deploys", topic="ops", guild="g1", scope="shared")
    engine.janitor()

    def everything(opened):
        facts = opened.facts(include_history=True).facts
        text_of = {fact.ref: fact.text for fact in facts}
        return [
            vars(fact) | {"ref": None, "superseded_by": text_of.get(fact.superseded_by)} for fact in facts
        ]

    before = everything(engine)
    engine.close()
    shutil.rmtree(home)
    with Engine(home, workspace=files.root, clock=clock) as fresh:
        fresh.import_md()
        assert everything(fresh) == before
    assert len(before) == 6
