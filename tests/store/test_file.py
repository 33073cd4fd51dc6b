import shutil
import stat
import subprocess
from contextlib import closing

import apsw
import apsw.ext
import pytest

from engine import Engine
from engine.common.resources import SQL
from engine.errors import InputError, SchemaChanged, StoreError
from engine.recall.ranker import ranking_sql
from engine.store import migrations
from engine.store.database import statement
from tests.support import chat, found


def alter(path, sql):
    with closing(apsw.Connection(str(path))) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def file(engine, home):
    chat(engine, "My cat is called Miso.")
    engine.remember("Answers in metric units")
    engine.assemble("What is my cat called?")
    engine.close()
    return home / "memory.db"


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    step = tmp_path / "next.sql"
    steps = {**migrations.steps(), migrations.latest_version() + 1: step}
    return lambda sql: (step.write_text(sql), monkeypatch.setattr(migrations, "steps", lambda: steps))


def test_the_file_is_owner_only_and_in_wal_mode(engine, home):
    chat(engine, "hello there")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [home, *home.glob("memory.db*")]}
    assert modes == {"moon": 0o700, "memory.db": 0o600, "memory.db-wal": 0o600, "memory.db-shm": 0o600}


@pytest.mark.parametrize(
    ("change", "error"),
    [("PRAGMA user_version = 999", "newer"), ("PRAGMA application_id = 1", "another program")],
)
def test_a_file_that_is_not_ours_to_change_is_refused_untouched(file, home, change, error):
    alter(file, change)
    before = file.read_bytes()
    with Engine(home) as engine, pytest.raises(StoreError, match=error):
        engine.recall("cat")
    assert file.read_bytes() == before


def test_a_migration_keeps_the_rows_and_is_preceded_by_a_backup(file, home, next_migration):
    version = migrations.latest_version()
    next_migration("SELECT 1; CREATE TABLE added (x);")
    with Engine(home) as engine:
        assert found(engine, "cat") == ["My cat is called Miso."]
        assert engine.sql("SELECT count(*) FROM added").rows == [(0,)]
    assert alter(home / "backups" / f"memory-format-{version}.db", "PRAGMA user_version") == [(version,)]


def test_a_failed_migration_changes_nothing(file, home, next_migration):
    version = migrations.latest_version()
    next_migration("DELETE FROM packets; SELECT * FROM missing;")
    with Engine(home) as engine, pytest.raises(apsw.SQLError):
        engine.recall("cat")
    assert alter(file, "SELECT count(*), user_version FROM packets, pragma_user_version") == [(1, version)]


def test_an_open_store_notices_that_the_format_changed(engine):
    alter(engine.store.path, "PRAGMA user_version = 999")
    with pytest.raises(SchemaChanged):
        engine.recall("cat")


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="no stock sqlite3 shell is installed")
def test_a_stock_shell_reads_every_table_and_view(file):
    names = alter(
        file, "SELECT name FROM pragma_table_list WHERE type IN ('table', 'view') AND schema = 'main'"
    )
    script = "PRAGMA integrity_check;" + "".join(f"SELECT * FROM {name};" for (name,) in names)
    shell = subprocess.run(["sqlite3", "-bail", file, script], capture_output=True)
    assert shell.stderr == b""
    assert shell.stdout.startswith(b"ok\n")
    assert b"Answers in metric units" in shell.stdout


def test_sql_is_read_only_and_has_the_extension(engine):
    assert engine.sql("SELECT vec_distance_l2('[0, 0]', '[3, 4]') AS d").rows == [(5.0,)]
    with pytest.raises(InputError, match="read-only"):
        engine.sql("DELETE FROM messages")


@pytest.mark.parametrize("path", sorted(SQL.rglob("*.sql")), ids=lambda path: str(path.relative_to(SQL)))
def test_each_sql_file_explains_itself_and_compiles(engine, path):
    engine.store.query("rebuild/set_vectors_aside", keep=False)  # its temporary tables
    if path.parent.name == "merge":
        engine.store.connection.execute("ATTACH ? AS theirs", (str(engine.backup().path),))
        engine.store.query("merge/begin")
    remaining = path.read_text("utf-8")
    assert remaining.startswith("-- ")
    if path.parent.name == "recall" and path.stem.startswith(("signals", "fitted_", "rank")):  # one statement
        fit = path.stem if path.stem.startswith("fitted_") else "fitted_hybrid"
        remaining = ranking_sql(statement(f"recall/{fit}"), statement("recall/rank"))
    while remaining and remaining.strip():
        remaining = apsw.ext.query_info(engine.store.connection, remaining).query_remaining
