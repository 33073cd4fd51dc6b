import stat
import threading
from contextlib import closing

import apsw
import pytest

from engine.errors import EngineError, InputError
from tests.host.transcripts import store_session, turn


def say(engine, text):
    engine.record(messages=turn(text), session_id="a")


@pytest.fixture
def backup(machine):
    with machine.engine() as engine:
        say(engine, "The boat is called Petrel")
        return engine.backup().path


def scribble_on(path):
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 20_000)


def test_backups_taken_during_writes_hold_whole_turns(machine, backup):
    finished = threading.Event()

    def chat():
        with machine.engine() as gateway:
            while not finished.is_set():
                say(gateway, "Another line")

    writer = threading.Thread(target=chat)
    writer.start()
    try:
        copies = [machine.run("backup") for _ in range(5)]
    finally:
        finished.set()
        writer.join()
    assert all(copy.messages % 2 == 0 for copy in copies)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_restore_under_a_running_engine_keeps_what_it_replaces(machine, backup):
    with machine.engine() as gateway:
        say(gateway, "The bike is called Zephyr")
        replaced = machine.run("restore").replaced
        say(gateway, "The kite is called Osprey")
    assert list(filter(machine.recalls, ("Petrel", "Zephyr", "Osprey"))) == ["Petrel", "Osprey"]
    machine.run("restore", backup=str(replaced))
    assert machine.recalls("Zephyr")


def test_a_damaged_file_is_noticed_kept_and_restored(machine, backup):
    database = machine.home / "memory.db"
    scribble_on(database)
    damaged = database.read_bytes()
    for command in ("status", "health", "verify"):
        assert "engine restore" in machine.run(command).issues[0]
    assert machine.run("restore").replaced.read_bytes() == damaged
    assert machine.run("health").ok
    assert machine.recalls("Petrel")


def test_without_a_backup_a_forced_repair_starts_again_from_the_host(machine):
    store_session(machine.agent_dir, "a", "agent:main:main", turn("The boat is called Petrel"))
    machine.run("install")
    scribble_on(machine.home / "memory.db")
    assert "engine repair --force" in machine.run("health").issues[0]
    machine.run("repair", force=True)
    assert machine.recalls("Petrel")
    assert list(machine.home.glob("memory.db.damaged-*"))


def set_pragma(name, value):
    def change(path):
        with closing(apsw.Connection(str(path))) as connection:
            connection.pragma(name, value)

    return change


@pytest.mark.parametrize(
    "spoil",
    [
        scribble_on,
        lambda path: path.write_bytes(path.read_bytes()[:50_000]),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_text("not a database"),
        set_pragma("application_id", 7),
        set_pragma("user_version", 9999),
    ],
)
def test_a_bad_backup_replaces_nothing(machine, backup, spoil):
    spoil(backup)
    before = (machine.home / "memory.db").read_bytes()
    with pytest.raises(EngineError, match=backup.name):
        machine.run("restore", backup=str(backup))
    assert (machine.home / "memory.db").read_bytes() == before


def test_a_backup_never_overwrites(machine, backup):
    with pytest.raises(InputError, match="already exists"):
        machine.run("backup", to=str(backup))
