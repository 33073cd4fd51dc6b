import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from engine import Engine
from engine.errors import EngineError, InputError, StoreError
from engine.store.backups import rotating_backups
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


def damage_a_page(database):
    with closing(apsw.Connection(str(database))) as connection:
        connection.pragma("wal_checkpoint", "truncate")
        page = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'pauses_by_chat'").get
    # From another process: closing the file here would drop the running engine's locks.
    arguments = [
        "if=/dev/urandom",
        f"of={database}",
        "bs=4096",
        f"seek={page - 1}",
        "count=1",
        "conv=notrunc",
    ]
    subprocess.run(["dd", *arguments], check=True, capture_output=True)


def restore_over_damage(machine, backup):
    damage_a_page(machine.home / "memory.db")
    assert "damaged" in machine.run("restore").replaced.name


def remove_and_restore(machine, backup):
    (machine.home / "memory.db").unlink()
    machine.run("restore")


@pytest.mark.parametrize(
    "replace",
    [
        restore_over_damage,
        remove_and_restore,
        lambda machine, backup: backup.replace(machine.home / "memory.db"),
        lambda machine, backup: subprocess.run(["cp", backup, machine.home / "memory.db"], check=True),
    ],
    ids=["restored over damage", "removed and restored", "moved into place", "copied into place"],
)
def test_a_running_engine_writes_to_the_file_that_took_the_place_of_its_own(machine, backup, replace):
    with machine.engine() as gateway:
        say(gateway, "The bike is called Zephyr")
        replace(machine, backup)
        with ThreadPoolExecutor(1) as another_thread:
            say(gateway, "The kite is called Osprey")
            another_thread.submit(say, gateway, "The van is called Heron").result()
        names = ("Petrel", "Zephyr", "Osprey", "Heron")
        assert list(filter(machine.recalls, names)) == ["Petrel", "Osprey", "Heron"]
    assert machine.run("health").ok


def test_a_file_that_is_moved_away_takes_its_latest_turns_along(machine):
    with machine.engine() as gateway:
        say(gateway, "The bike is called Zephyr")
        moved = (machine.home / "memory.db").replace(machine.root / "moved.db")
        say(gateway, "The kite is called Osprey")
        assert stat.S_IMODE((machine.home / "memory.db").stat().st_mode) == 0o600
    assert machine.recalls("Osprey") and not machine.recalls("Zephyr")
    machine.run("restore", backup=str(moved))
    assert machine.recalls("Zephyr")


@pytest.mark.parametrize(
    "lose", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["deleted", "emptied"]
)
def test_a_home_that_has_lost_its_database_says_so_and_acknowledges_nothing(machine, backup, lose):
    with machine.engine() as running, machine.engine() as started_later:
        say(running, "The bike is called Zephyr")
        lose(machine.home / "memory.db")
        for engine in (running, started_later):
            with pytest.raises(StoreError, match=r"missing.*engine restore"):
                say(engine, "The kite is called Osprey")
        assert "engine restore" in machine.run("status").issues[0]
        machine.run("restore")
        say(running, "The kite is called Osprey")
    assert machine.recalls("Petrel") and machine.recalls("Osprey")


def test_an_empty_database_never_displaces_the_backups(home, clock):
    home.mkdir(0o700)
    (home / "moon.toml").write_text("[watcher]\nbackups_kept = 1\n[embed]\nmode = 'off'\n")
    with Engine(home, clock=clock) as engine:
        say(engine, "The boat is called Petrel")
        engine.watch(once=True)
        (home / "memory.db").unlink()
        engine.repair(force=True)
        for _day in range(3):
            clock.advance(days=1)
            engine.watch(once=True)
        assert [path.stem for path in rotating_backups(home)] == ["memory-2026-03-04", "memory-2026-03-07"]
        assert engine.restore().messages == 2


@pytest.mark.parametrize(("dry_run", "verb"), [(True, "would leave"), (False, "left")])
def test_restore_says_what_leaves_memory(machine, backup, dry_run, verb):
    assert machine.run("restore", dry_run=True).leaving == 0
    with machine.engine() as engine:
        say(engine, "The bike is called Zephyr")
    restored = machine.run("restore", dry_run=dry_run)
    assert restored.leaving == 2
    assert any(line.startswith("2 messages in 1 chat") and verb in line for line in restored.details)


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
