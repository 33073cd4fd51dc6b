"""What a person typed is never lost, whatever the engine does around it."""

import contextlib
import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Engine
from engine.errors import EngineError, InputError
from tests.support import PROGRAM, Clock, found


def during_next_write(monkeypatch, action, skipping=0):
    """Runs `action` when the engine has written its temporary file, but not yet put it in place."""
    real_fsync, calls = os.fsync, []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == skipping + 1:
            action()
        real_fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)


def test_hand_edits_and_an_added_fact_all_hold_and_no_other_byte_moves(engine, files, held, tmp_path):
    files["MEMORY.md"] = (
        "\ufeff# Mine  \r\n<!-- keep -->\r\n*  Kettle is copper\r\n- Cat is Tom\r\n\t- tabby \r\n- Van is red"
    )
    engine.import_md()
    files.edit("MEMORY.md", "copper", "silver")
    files.edit("MEMORY.md", "- Cat is Tom\r\n\t- tabby \r\n", "")
    typed = files["MEMORY.md"]
    engine.remember("Shed is locked", priority="P1")
    engine.export_md(to=tmp_path / "copy")
    assert (
        tmp_path / "copy/MEMORY.md"
    ).read_bytes().decode() == typed + "\r\n- [P1][2026-03-04] Shed is locked\r\n"
    assert held() == ["Kettle is silver", "Van is red", "Shed is locked"]


@pytest.mark.parametrize("files_written_before", [0, 1])
def test_a_clash_keeps_both(engine, files, held, monkeypatch, files_written_before):
    engine.remember("My editor is Vim", key="editor")
    save = lambda: files.edit("MEMORY.md", "# MEMORY.md\n", "# MEMORY.md\n- Saved meanwhile\n")  # noqa: E731
    during_next_write(monkeypatch, save, files_written_before)
    engine.remember("My editor is Helix", key="editor")
    assert held(include_history=True) == ["My editor is Vim", "Saved meanwhile", "My editor is Helix"]
    assert len(engine.history().changes) == 2


@pytest.mark.parametrize("files_written_before", [0, 1])
def test_a_failed_write_leaves_every_file_whole(engine, files, held, monkeypatch, files_written_before):
    engine.remember("My editor is Vim", key="editor")
    before = files.all()

    def fill_the_disk():
        raise OSError(errno.ENOSPC, "No space left on device")

    during_next_write(monkeypatch, fill_the_disk, files_written_before)
    with pytest.raises(EngineError, match="No space left"):
        engine.remember("My editor is Helix", key="editor")
    assert files.all() == before
    assert held(include_history=True) == ["My editor is Vim"]


DIES_WHILE_WRITING = """
import os, sys
from engine import Engine
outcomes = iter([lambda: None] * int(sys.argv[2]) + [lambda: os._exit(9)])
os.fsync = lambda descriptor: next(outcomes)()
Engine(workspace=sys.argv[1], clock=lambda: 1_772_625_600).remember("My editor is Helix", key="editor")
"""


@pytest.mark.parametrize("files_written_before", ["0", "1"])
def test_a_process_that_dies_while_writing_leaves_the_old_fact(engine, files, held, files_written_before):
    engine.remember("My editor is Vim", key="editor")
    before = files["MEMORY.md"]
    dying = subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, files.root, files_written_before])
    assert (dying.returncode, files["MEMORY.md"], held()) == (9, before, ["My editor is Vim"])
    engine.remember("My editor is Helix", key="editor")
    assert held() == ["My editor is Helix"]


def test_processes_writing_at_once_lose_nothing(engine, files, held):
    engine.import_md()
    texts = [f"Bed number {number} is dug" for number in range(5)]
    writers = [subprocess.Popen([*PROGRAM, "--workspace", files.root, "remember", text]) for text in texts]
    assert [writer.wait(120) for writer in writers] == [0] * 5
    assert sorted(held()) == texts


def test_a_files_mode_and_link_survive(engine, files):
    files["notes/real.md"] = "- Kettle is copper\n"
    (files.root / "notes/real.md").chmod(0o640)
    (files.root / "MEMORY.md").symlink_to("notes/real.md")
    engine.remember("Shed is locked")
    assert (files.root / "MEMORY.md").is_symlink() and "Shed" in files["notes/real.md"]
    assert (files.root / "notes/real.md").stat().st_mode & 0o777 == 0o640


def test_the_last_line_of_a_200_kb_memory_file_is_recalled(engine, files):
    filler = "".join(f"- Note {number}: {'the ordinary run of things ' * 8}\n" for number in range(900))
    files["MEMORY.md"] = filler + "- The spare key is under the heron"
    engine.import_md()
    assert len(filler) > 200_000
    assert found(engine, "heron") == ["The spare key is under the heron"]


# `@` becomes a number that no other line has.
TYPED = [
    "- fact @",
    "* star @ ",
    "  - child @",
    "\t- tab @",
    "prose @",
    "## Heading @",
    "```@",
    "<!-- note @ -->",
]
TYPED += [
    "- [P2][2026-01-01] old @",
    "- [P1][2026-03-01] fresh @",
    "- **Editor**: Vim @",
    "| cell @ |",
    "中文 @",
]
TYPED += ["- [2026-01-01][low][ops] lesson @", "<!-- open @", "caf\udce9 @"]
ENGINE_WRITES = [
    lambda engine, n: engine.remember(f"Fact number {n}"),
    lambda engine, n: engine.remember(f"Brief fact {n}", priority="P2"),
    lambda engine, n: engine.remember(f"Editor number {n}", key="editor"),
    lambda engine, n: engine.remember(f"Section number {n}", title="Section"),
    lambda engine, n: [engine.remember(f"Corrected {n}", replaces=f.ref) for f in engine.facts().facts[-1:]],
    lambda engine, n: engine.lesson_add(f"Lesson {n}", category="ops"),
    lambda engine, n: engine.lesson_render(limit=1),
    lambda engine, n: engine.janitor(),
    lambda engine, n: engine.undo(),
    lambda engine, n: engine.undo(f"a{n // 3}"),
    lambda engine, n: engine.export_md(),
]
typing = st.tuples(
    st.sampled_from(["MEMORY.md", "MEMORY.md", "LESSONS.md"]), st.integers(0, 30), st.sampled_from(TYPED)
)


def type_line(file, position, line, newline):
    lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
    lines.insert(position % (len(lines) + 1), line + newline)
    file.write_bytes(b"".join(lines))


@settings(max_examples=40)
@given(
    st.lists(typing | st.sampled_from(ENGINE_WRITES), min_size=10, max_size=25),
    st.sampled_from([b"\n", b"\r\n"]),
)
def test_random_hand_edits_among_engine_writes_lose_no_typed_byte(steps, newline):
    clock, typed = Clock("2026-03-04T12:00:00Z"), []
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine(f"{folder}/.home", workspace=folder, clock=clock) as engine,
    ):
        for number, step in enumerate(steps, 10):
            clock.advance(days=4)
            if callable(step):
                with contextlib.suppress(InputError):  # an undo may be refused
                    step(engine, number)
            else:
                name, position, form = step
                typed.append(form.replace("@", f"#{number}#").encode(errors="surrogateescape"))
                type_line(Path(folder, name), position, typed[-1], newline)
            everything = b"".join(file.read_bytes() for file in Path(folder).rglob("*.md"))
            assert [line for line in typed if everything.count(line) != 1] == []
