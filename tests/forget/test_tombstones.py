"""What is forgotten stays so: through a kill, a copied transcript, a lost database and a restore."""

import subprocess
import sys

import pytest

from engine import Engine
from tests.forget.support import CODE, FACT, write
from tests.support import message
from tests.trust.helpers import holds, texts, transcript, turn

KILLED = """
import os, sys
from importlib import import_module
from engine import Engine

home, workspace, module, function, calls = sys.argv[1:]
real, left = getattr(import_module(module), function), iter(range(int(calls)))
def dying(*arguments, **options):
    return os._exit(9) if next(left, None) is None else real(*arguments, **options)
setattr(import_module(module), function, dying)
Engine(home, workspace=workspace).forget("f1", yes=True)
"""


@pytest.mark.parametrize(
    "moment",
    [
        ("engine.notes.edit.changes", "replacing", "1"),
        ("engine.commands.forget", "erase", "0"),
        ("engine.commands.forget", "clear_spare_backups", "0"),
    ],
    ids=["after one file", "before anything", "after the commit"],
)
def test_a_killed_forget_is_finished_by_the_next_start(engine, home, workspace, tmp_path, moment):
    engine.remember(FACT)
    files = [write(workspace, f"memory/{n}.md", f"- {FACT}\n- Note {n}\n") for n in range(60)]
    turn(engine, f"Hello again. {FACT}.", f"Saved {CODE}.")
    engine.forget(query=CODE)
    engine.close()

    assert subprocess.run([sys.executable, "-c", KILLED, home, workspace, *moment]).returncode == 9
    assert not holds(home / "tombstones", CODE)

    assert engine.recall("passport").hits == []
    assert not holds(tmp_path, CODE) and texts(engine) == ["Hello again."]
    assert [file.read_text() for file in files] == [f"- Note {n}\n" for n in range(60)]
    assert engine.forget("f1", yes=True).ok and not list(home.glob("tombstones/*.pending"))


@pytest.mark.parametrize("is_database_lost", [False, True])
@pytest.mark.parametrize("session", ["s1", "copied"])
def test_no_transcript_brings_it_back(engine, home, tmp_path, session, is_database_lost):
    said = turn(engine, f"Hello again. {FACT}. The gutter leaks.", f"Saved {CODE}.")
    engine.forget(query=CODE, yes=True)
    engine.forget(query="gutter", yes=True)
    if is_database_lost:
        engine.close()
        (home / "memory.db").unlink()

    engine.record(transcript(tmp_path / f"{session}.jsonl", said))

    assert set(texts(engine)) == {"Hello again."} and not holds(home, CODE)


def test_a_restored_backup_forgets_it_again(engine, home, workspace, tmp_path, clock):
    turn(engine, FACT, f"Saved {CODE}.")
    turn(engine, "The gutter leaks.")
    ref = engine.remember(FACT, key="passport", reason=f"said {CODE}").ref
    engine.assemble("What is my passport number?", session_id="s2")
    engine.cleanse(session_id="s1")
    engine.store.flush()
    backup = engine.backup(to=tmp_path / "old.db").path
    new = engine.remember("My passport number is ZZ9900112", replaces=ref).ref
    engine.forget(new, yes=True)

    result = engine.restore(backup)

    assert "forgets made since that backup, and carried out again: 1" in result.details
    assert texts(engine) == ["The gutter leaks."]
    assert not holds(home, CODE) and not holds(workspace, CODE)


def test_a_bundles_markdown_is_cut_before_it_is_put_back(engine, home, workspace, tmp_path):
    engine.remember("The gutter leaks")
    engine.promote(ref := engine.remember(FACT).ref, to="USER.md")
    bundle = engine.backup(to=tmp_path / "all.zip", all=True).path
    engine.forget(ref, yes=True)
    for file in workspace.glob("*.md"):
        file.unlink()

    assert engine.restore(bundle).ok

    assert holds(workspace, "gutter") and not holds(workspace, CODE) and not holds(home, CODE)


@pytest.mark.parametrize("named", [{"ref": "m1"}, {"session_id": "rewound"}])
def test_a_rewinds_copy_is_the_same_message_before_and_after(engine, home, named):
    said = [
        message("user", f"{FACT}.", 1_772_600_000_000, idempotencyKey="k1"),
        message("assistant", f"Saved {CODE}.", 1_772_600_001_000),
    ]
    for session in ("s1", "rewound"):
        engine.record(messages=said, session_id=session)
    engine.cleanse(session_id="rewound")

    engine.forget(**named, yes=True)
    engine.record(messages=said, session_id="rewound-again")

    assert texts(engine) == [] and not holds(home, CODE)


def test_what_the_owner_wrote_again_survives_a_restore(engine, workspace, tmp_path):
    engine.remember(FACT)
    backup = engine.backup(to=tmp_path / "old.db").path
    engine.forget("f1", yes=True)
    engine.remember(FACT)

    engine.restore(backup)

    assert [fact.text for fact in engine.facts().facts] == [FACT]


def test_a_damaged_tombstone_is_named_and_memory_stays_readable(engine, home, workspace, caplog):
    engine.remember("The gutter leaks")
    write(home, "tombstones/1.pending", "{damaged")

    with Engine(home, workspace=workspace) as again:
        assert again.recall("gutter").hits

    assert "1.pending" in caplog.text
