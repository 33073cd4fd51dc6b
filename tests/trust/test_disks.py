"""Full disks, other people's files, and what other programs leave in a workspace."""

import json
import os
import resource
import subprocess
from contextlib import closing, contextmanager

import pytest

from engine import Engine
from engine.errors import InputError, StoreError
from engine.store.connection import open_read_only, snapshot
from tests.support import PROGRAM, chat, found

BOILER = "The boiler is a Vaillant ecoTEC."
CONFLICT = "- Kept\n<<<<<<< HEAD\n- The gate code is 1111\n=======\n- The gate code is 2222\n>>>>>>> laptop\n"


def held(engine):
    return [fact.text for fact in engine.facts().facts]


@contextmanager
def no_room():
    """No file of this process may grow."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("command", ["recall", "assemble"])
def test_a_fresh_process_reads_on_a_full_disk(engine, workspace, command):
    engine.remember(BOILER)
    engine.close()
    done = subprocess.run(
        [*PROGRAM, "--json", "--workspace", workspace, command, "--query", "Which boiler do we have?"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert done.returncode == 0 and BOILER in json.dumps(json.loads(done.stdout)["data"])


def test_a_database_on_a_full_disk_can_be_copied_to_another(engine, home, tmp_path):
    chat(engine, BOILER)
    engine.close()
    with no_room():
        source = open_read_only(home / "memory.db")
    with closing(source):
        snapshot(source, tmp_path / "copy.db", check="integrity_check")
    assert engine.restore(tmp_path / "copy.db").messages == 1


def test_an_engine_opened_on_a_full_disk_writes_again_once_there_is_room(engine, home, workspace):
    engine.remember(BOILER)
    engine.close()
    before = (workspace / "MEMORY.md").read_bytes()
    with Engine(home, workspace=workspace) as cramped:
        with no_room():
            assert held(cramped) == [BOILER]
            with pytest.raises(StoreError, match="disk full"):
                cramped.remember("The gutter leaks")
        assert (workspace / "MEMORY.md").read_bytes() == before
        cramped.remember("The gutter leaks")
        assert held(cramped) == [BOILER, "The gutter leaks"]


@pytest.mark.parametrize(
    "write", [lambda engine: engine.remember("The gutter leaks"), lambda engine: engine.undo()]
)
def test_a_commit_that_fails_puts_the_files_back(engine, workspace, write):
    engine.remember(BOILER)
    engine.store.flush()
    before = (workspace / "MEMORY.md").read_bytes()

    def fail_once_the_file_has_changed():
        if not (workspace / "MEMORY.md").exists() or (workspace / "MEMORY.md").read_bytes() != before:
            raise StoreError("is the disk full?")
        return False

    engine.store.connection.set_commit_hook(fail_once_the_file_has_changed)
    with pytest.raises(StoreError, match="disk full"):
        write(engine)
    assert (workspace / "MEMORY.md").read_bytes() == before
    assert held(engine) == [BOILER] and len(engine.history().changes) == 1


def test_a_database_that_cannot_grow_leaves_the_file_alone(engine, workspace):
    engine.remember(BOILER)
    engine.store.flush()
    before = (workspace / "MEMORY.md").read_bytes()
    engine.store.connection.pragma("max_page_count", engine.store.connection.pragma("page_count"))
    with pytest.raises(StoreError, match="disk full"):
        engine.remember(" ".join(f"word{number}" for number in range(400)))
    assert (workspace / "MEMORY.md").read_bytes() == before and held(engine) == [BOILER]


def test_commits_reach_the_drive_itself_on_a_mac(engine):
    assert engine.store.connection.pragma("fullfsync") == 1


@pytest.mark.parametrize(("note", "encoding"), [("- 我住在杭州\n", "gbk"), ("- Café at nine\n", "cp1252")])
def test_a_file_in_another_encoding_takes_only_ascii(engine, workspace, note, encoding):
    memory = workspace / "MEMORY.md"
    memory.write_bytes(note.encode(encoding))
    with pytest.raises(InputError, match=r"MEMORY\.md is not UTF-8"):
        engine.remember("我每天早上都喝茶")
    assert memory.read_bytes() == note.encode(encoding)
    engine.remember("The gutter leaks")
    assert memory.read_bytes().decode(encoding).startswith(note)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_in_a_wide_encoding_stays_in_it(engine, workspace, encoding):
    memory = workspace / "MEMORY.md"
    memory.write_text("- Tea at nine\n", encoding)
    engine.remember("The gutter leaks")
    assert memory.read_text(encoding).startswith("- Tea at nine\n") and "gutter" in memory.read_text(encoding)


def test_of_two_edits_in_conflict_one_is_served_and_the_clash_is_reported(engine, workspace):
    (workspace / "memory").mkdir()
    (workspace / "MEMORY.md").write_text(CONFLICT)
    (workspace / "memory/garden.md").write_text("- The hose is in the shed\n")
    (workspace / "memory/garden.sync-conflict-20260301-101500-ABCDEFG.md").write_text("- The hose is lost\n")
    assert found(engine, "gate code") == ["The gate code is 1111"]
    assert found(engine, "hose") == ["- The hose is in the shed"]
    _, copy, markers = engine.import_md().details
    assert "sync-conflict" in copy and "MEMORY.md has merge-conflict markers" in markers

    (workspace / "MEMORY.md").write_text("- Kept\n- The gate code is 2222\n")
    assert held(engine) == ["Kept", "The gate code is 2222"] and len(engine.import_md().details) == 2


def test_a_bare_undo_passes_over_what_the_watcher_did(engine, clock):
    engine.remember("Repainting the shed", priority="P2")
    clock.advance(days=40)
    chat(engine, "From now on, always answer in metric units.", "I will.")
    mine = engine.remember("The gutter leaks").audit
    clock.advance(days=1)
    engine.watch(once=True)
    assert "watcher" in engine.history().changes[0].actor
    assert engine.undo().undone == mine


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write as someone else")
def test_what_root_writes_stays_the_persons(engine, workspace):
    engine.remember("My editor is Vim", key="editor")
    for path in (workspace, workspace / "MEMORY.md"):
        os.chown(path, 1234, 5678)
    engine.remember("My editor is Helix", key="editor")
    assert [(path.stat().st_uid, path.stat().st_gid) for path in workspace.rglob("*")] == [(1234, 5678)] * 4


def test_the_next_write_clears_the_drafts_of_killed_writers_and_nothing_else(engine, workspace):
    left = [".MEMORY.md.k3j9x_2a.moon-draft"]
    kept = [".MEMORY.md.20260301", ".MEMORY.md.backup01", ".MEMORY.md.swp"]
    for name in left + kept:
        (workspace / name).write_text("- A draft\n")
    engine.remember(BOILER)
    assert sorted(path.name for path in workspace.glob(".*")) == kept
