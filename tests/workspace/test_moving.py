"""A workspace is the same one wherever its folder is, and a copy is another."""

import shutil

import pytest

from engine import Engine
from engine.errors import NotFound
from tests.formats.make import FOLDER
from tests.support import found


def refs(engine):
    return {fact.text: fact.ref for fact in engine.facts().facts}


def count(engine, rows):
    return engine.store.connection.execute(f"SELECT count(*) FROM {rows}").get


@pytest.fixture
def lived_in(engine, files):
    files["memory/garden.md"] = "# Garden\n- Plant the rhubarb by the wall\n"
    engine.import_md()
    engine.remember("The kettle is copper")
    engine.remember("The safe opens with 66-20-93")
    return engine


def test_a_moved_workspace_keeps_its_refs_history_and_undo(lived_in, files, tmp_path):
    before, history = refs(lived_in), lived_in.history().changes
    moved = lived_in.as_caller(workspace=files.root.rename(tmp_path / "moved"))
    assert found(moved, "rhubarb") and moved.import_md().added == 0
    assert (refs(moved), moved.history().changes) == (before, history)
    assert count(moved, "documents") == 2
    assert lived_in.as_caller(workspace=None).workspace == tmp_path / "moved"
    moved.undo()
    assert list(refs(moved)) == ["The kettle is copper"]


def test_it_is_known_though_it_was_edited_on_the_way_and_the_old_folder_was_made_again(
    lived_in, files, tmp_path
):
    before = refs(lived_in)
    files.edit("MEMORY.md", "- [P0] The kettle", "- The shed is green\n- [P0] The kettle")
    moved = lived_in.as_caller(workspace=files.root.rename(tmp_path / "moved"))
    files["AGENTS.md"], files["MEMORY.md"] = "# Agents\n", "- Somebody else's note\n"
    assert refs(moved).items() > before.items()
    assert list(refs(lived_in)) == ["Somebody else's note"] and not lived_in.history().changes


def test_forgetting_after_a_move_leaves_no_copy(lived_in, files, tmp_path):
    moved = lived_in.as_caller(workspace=files.root.rename(tmp_path / "moved"))
    moved.import_md()
    moved.forget(query="66-20-93", yes=True)
    assert count(moved, "documents WHERE instr(content, CAST('66-20-93' AS BLOB))") == 0


def test_a_copy_is_another_workspace_until_the_original_is_deleted(lived_in, files, tmp_path):
    before = refs(lived_in)
    copy = lived_in.as_caller(workspace=shutil.copytree(files.root, tmp_path / "copy"))
    copy.import_md()
    copy.remember("The shed is green")
    assert refs(lived_in) == before and len(refs(copy)) == 3 and len(copy.history().changes) == 1

    shutil.rmtree(files.root)
    assert any("stale copy" in line for line in copy.import_md().details)
    assert (count(copy, "documents"), count(copy, "facts"), len(copy.history().changes)) == (2, 3, 3)


def test_a_home_and_its_workspace_copied_together_still_belong_together(lived_in, files, home, tmp_path):
    before = refs(lived_in)
    lived_in.close()
    copies = shutil.copytree(home, tmp_path / "home2"), shutil.copytree(files.root, tmp_path / "notes2")
    with Engine(copies[0], workspace=copies[1]) as elsewhere:
        assert refs(elsewhere) == before and len(elsewhere.history().changes) == 2


def test_an_unrelated_folder_is_not_taken_for_one_that_is_away(lived_in, files, tmp_path):
    before = refs(lived_in)
    files.root.rename(tmp_path / "away")
    (tmp_path / "other").mkdir()
    other = lived_in.as_caller(agent="ops", workspace=tmp_path / "other")
    other.remember("Deploys go out on Friday")
    other.import_md()
    assert not found(other, "kettle")
    (tmp_path / "away").rename(files.root)
    assert refs(lived_in) == before


def test_two_homes_share_a_workspace_and_neither_writes_to_know_it(lived_in, files, tmp_path):
    before = files.all()
    with Engine(tmp_path / "second", workspace=files.root) as second:
        assert refs(second).keys() == refs(lived_in).keys()
    assert files.all() == before and sorted(before) == ["MEMORY.md", "memory/garden.md"]


@pytest.mark.parametrize("put_there", [None, "AGENTS.md", "memory/2026-03-04.md"])
def test_an_empty_mount_point_is_an_error_and_never_a_deletion(lived_in, files, tmp_path, put_there):
    before = refs(lived_in)
    files.root.rename(tmp_path / "unmounted")
    files.root.mkdir()
    if put_there:
        files[put_there] = "- Written by the host meanwhile\n"
    assert found(lived_in, "kettle") == ["The kettle is copper"]
    for command in (lived_in.import_md, lambda: lived_in.remember("The shed is green")):
        with pytest.raises(NotFound, match="suddenly empty"):
            command()
    shutil.rmtree(files.root)
    (tmp_path / "unmounted").rename(files.root)
    assert refs(lived_in) == before


def test_files_that_were_all_renamed_or_deleted_on_purpose_are_followed(lived_in, files):
    (files.root / "MEMORY.md").rename(files.root / "memory/old.md")
    (files.root / "memory/garden.md").rename(files.root / "memory/beds.md")
    assert lived_in.import_md().removed == 2
    shutil.rmtree(files.root / "memory")
    assert lived_in.import_md(allow_empty=True).removed == 2


def test_a_format_5_home_follows_its_workspace_to_another_path(home, workspace):
    home.mkdir()
    shutil.copy(FOLDER / "format-5.db", home / "memory.db")
    with Engine(home) as engine:
        engine.export_md(to=workspace)
        stored = count(engine, "documents")
        moved = engine.as_caller(workspace=workspace)
        assert refs(moved)["My editor is Helix"] == "f2"
        assert count(engine, "documents") == stored and len(moved.history().changes) > 3
