"""Each fault gives a clear message, loses nothing acknowledged, and leaves the agent answering."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from engine import Engine
from engine.errors import StoreError
from engine.store.connection import WAL_SIZE_LIMIT
from tests.support import PROGRAM, found
from tests.trust import writers
from tests.trust.helpers import rows, texts, turn

BOILER = "The boiler is a Vaillant ecoTEC."
QUESTION = "Which boiler do we have?"


def serve(workspace, *calls, prefix=(), **options):
    """The reply to each call, in order, from one real `engine serve`."""
    lines = [
        json.dumps({"id": id, "method": method, "params": params})
        for id, (method, params) in enumerate(calls)
    ]
    with subprocess.Popen(
        [*prefix, *PROGRAM, "--workspace", str(workspace), "serve"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        **options,
    ) as server:
        replies = []
        for line in lines:
            print(line, file=server.stdin, flush=True)
            replies.append(json.loads(server.stdout.readline()))
    return replies


def said(text):
    return "record", {"messages": [{"role": "user", "content": text, "timestamp": 1}], "session_id": "new"}


ASK = "context-engine", {"session_id": "other", "query": QUESTION, "window": []}


def is_intact(engine):
    return rows(engine, "PRAGMA integrity_check") == [("ok",)] and not rows(
        engine, "PRAGMA foreign_key_check"
    )


@pytest.mark.parametrize("ordeal", ["kill", "crowd"])
def test_acknowledged_writes_survive_kills_and_crowds(engine, workspace, home, ordeal):
    done = subprocess.run(
        [sys.executable, writers.__file__, ordeal, str(workspace)],
        capture_output=True,
        text=True,
        timeout=300,
    )
    acknowledged = done.stdout.split()

    assert (done.returncode, done.stderr) == (0, "")
    assert len(acknowledged) >= writers.WRITERS * writers.WRITES_EACH
    stored = re.findall(r"\d+", " ".join([*texts(engine), *(fact.text for fact in engine.facts().facts)]))
    assert set(acknowledged) <= set(stored) and len(stored) == len(set(stored))
    assert is_intact(engine) and acknowledged[-1] in found(engine, acknowledged[-1])[0]
    assert (home / "memory.db-wal").stat().st_size <= WAL_SIZE_LIMIT


def test_while_the_write_lock_is_held_packets_come_and_a_turn_waits(engine, workspace):
    turn(engine, BOILER)
    (workspace / "MEMORY.md").write_text("- Not imported yet\n")
    with closing(apsw.Connection(str(engine.store.path))) as holder, ThreadPoolExecutor(1) as pool:
        holder.execute("BEGIN IMMEDIATE")
        waiting = pool.submit(turn, engine, "The gutter leaks.")

        assert BOILER in engine.run(*ASK).packet and found(engine, "boiler") == [BOILER]
        assert not waiting.done()
        holder.execute("COMMIT")
    assert texts(engine) == [BOILER, "The gutter leaks."]


def test_a_full_disk_refuses_writes_and_still_answers(engine, workspace):
    turn(engine, BOILER)
    memory = workspace / "MEMORY.md"
    memory.write_text("- A note of no importance\n" + "<!-- padding -->\n" * 20_000)
    before = memory.read_bytes()
    engine.import_md()
    engine.close()

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    calls = [said("many words " * 50_000), ("remember", {"text": "The gutter leaks"}), ASK]
    recorded, remembered, asked = serve(workspace, *calls, preexec_fn=fill_disk)

    assert "disk full" in recorded["error"]["message"] and "cannot write" in remembered["error"]["message"]
    assert BOILER in asked["result"]["data"]["packet"]
    assert memory.read_bytes() == before and list(workspace.iterdir()) == [memory]
    assert texts(engine) == [BOILER] and is_intact(engine)


def test_a_full_disk_does_not_stop_a_turn_that_follows_a_hand_edit(engine, workspace):
    turn(engine, BOILER)
    [(pages,)] = rows(engine, "PRAGMA page_count")
    engine.store.connection.pragma("max_page_count", pages)
    (workspace / "MEMORY.md").write_text("".join(f"- Note number {n}\n" for n in range(500)))

    assert BOILER in engine.run(*ASK).packet and found(engine, "boiler") == [BOILER]


def test_a_read_only_workspace_refuses_facts_and_still_records(engine, workspace):
    # Root ignores permissions unless it gives that up.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if prefix and not shutil.which(prefix[0]):
        pytest.skip("root can write anywhere")
    (workspace / "MEMORY.md").write_text(f"- {BOILER}\n")
    workspace.chmod(0o555)

    calls = [("remember", {"text": "The gutter leaks"}), ("forget", {"query": "boiler", "yes": True})]
    *refused, recorded, asked = serve(workspace, *calls, said("Hello from Oslo"), ASK, prefix=prefix)

    workspace.chmod(0o755)
    assert all("cannot write MEMORY.md: Permission denied" in reply["error"]["message"] for reply in refused)
    assert recorded["result"]["ok"] and BOILER in asked["result"]["data"]["packet"]
    assert [fact.text for fact in engine.facts().facts] == [BOILER]


@pytest.mark.parametrize("damage", ["header", "pages", "cut short"])
def test_a_damaged_database_is_named_and_kept(engine, home, workspace, damage):
    engine.remember(BOILER)
    engine.close()
    file = home / "memory.db"
    content = file.read_bytes()
    half = len(content) // 2
    content = {"header": b"?" * 100 + content[100:], "pages": content[:4096].ljust(len(content), b"?")}.get(
        damage, content[:half]
    )
    file.write_bytes(content)

    for name, arguments in [
        said("Hello"),
        ASK,
        ("rebuild", {}),
        ("forget", {"query": "boiler", "yes": True}),
    ]:
        with pytest.raises(StoreError, match=r"damaged.*engine restore"):
            engine.run(name, arguments)

    engine.close()
    assert file.read_bytes() == content and BOILER in (workspace / "MEMORY.md").read_text()


@pytest.mark.parametrize("is_there", [False, True], ids=["missing", "corrupt"])
def test_without_a_usable_model_keywords_answer(engine, home, workspace, tmp_path, is_there):
    turn(engine, BOILER)
    engine.embed(all=True)
    turn(engine, "The gutter leaks.")
    engine.close()
    model = tmp_path / "model"
    model.mkdir()
    for name in ["tokenizer.json", "model.onnx"] * is_there:
        (model / name).write_bytes(b"\0not a model")
    (home / "moon.toml").write_text(f"[embed]\nmodel = '{model}'\nmodel_file = 'model.onnx'\n")

    with Engine(home, workspace=workspace) as broken:
        packet = broken.assemble(QUESTION, session_id="other")

        assert BOILER in packet.packet and packet.method.startswith("keywords")
        assert str(model) in broken.embed(all=True).keywords_only
        assert rows(broken, "SELECT count(*) FROM vectors") == [(1,)]


@pytest.mark.parametrize("moment", ["1970-01-02T00:00:00Z", "2025-01-01T00:00:00Z", "2099-01-01T00:00:00Z"])
def test_a_clock_that_jumps_and_returns_loses_nothing(engine, clock, workspace, moment):
    turn(engine, BOILER)
    engine.remember("My editor is Vim", key="editor")
    engine.remember("Repainting the shed", priority="P2")

    clock.set(moment)
    engine.remember("My editor is Emacs", key="editor")
    turn(engine, "The gutter leaks.")
    assert engine.watch(once=True).ok
    assert BOILER in engine.run(*ASK).packet

    clock.set("2026-03-04T13:00:00Z")
    engine.remember("My editor is Helix", key="editor")
    turn(engine, "The fence is down.")
    assert engine.watch(once=True).ok

    assert found(engine, "editor") == ["My editor is Helix"]
    assert all(found(engine, word) for word in ("boiler", "gutter", "fence"))
    assert found(engine, "shed", include_history=True)[0] == "Repainting the shed"
    engine.distill(mode="norm")
    assert "The fence is down." in Path(workspace, "memory/2026-03-04.md").read_text()
