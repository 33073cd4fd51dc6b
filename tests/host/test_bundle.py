"""Moving to another machine, and the backups that the maintenance lane keeps."""

import shutil
import stat
import zipfile
from pathlib import Path

import pytest

from engine import Engine
from engine.errors import InputError
from engine.store.backups import clear_spare_backups, rotating_backups
from tests.formats.make import FOLDER
from tests.support import chat, found

KEY = "sk-proj-" + "Ab3dE6gH9jK2mN5p" * 3


def refs(engine):
    return {fact.text: fact.ref for fact in engine.facts().facts}


def markdown(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.md")}


@pytest.fixture
def old(engine, home, workspace, tmp_path):
    (tmp_path / "ops").mkdir()
    ops = engine.as_caller(agent="ops", workspace=tmp_path / "ops")
    ops.remember("Deploys go out on Friday")
    ops.import_md()
    chat(engine, "The boat is called Petrel.")
    engine.remember("My editor is Vim", key="editor")
    engine.remember("My editor is Helix", key="editor")
    (workspace / "memory/家.md").write_bytes("- Typed since the last import\r\n".encode("utf-16"))
    (workspace / "TOOLS.md").write_text("# Tools\n")
    (home / "moon.toml").write_text("[watcher]\npoll_interval_secs = 7\n")
    (home / ".env").write_text(f"OPENAI_API_KEY={KEY}\nMOON_WISDOM_PROVIDER=local\nMOON_LOGS_DIR=/old/logs\n")
    return engine


@pytest.fixture
def bundle(old, tmp_path):
    return old.backup(tmp_path / "memory.zip", all=True).path


@pytest.fixture
def new(tmp_path, clock):
    with Engine(tmp_path / "new home", workspace=tmp_path / "new notes", clock=clock) as engine:
        yield engine


def test_a_bundle_comes_up_whole_on_another_machine(old, bundle, new, workspace):
    restored = new.restore(bundle)
    assert restored.ok and restored.workspaces == [new.workspace, new.settings.home / "workspaces/ops"]
    assert markdown(new.workspace) == markdown(workspace)
    assert (refs(new), new.history().changes) == (refs(old), old.history().changes)
    assert found(new, "Petrel") and found(new, "Typed since") and not found(new, "Deploys")
    assert found(new.as_caller(agent="ops", workspace=None), "Deploys")
    assert (new.settings.watcher.poll_interval_secs, new.settings.env["MOON_WISDOM_PROVIDER"]) == (7, "local")
    new.undo()
    assert list(refs(new)) == ["My editor is Vim"] and list(refs(old)) == ["My editor is Helix"]


def test_a_bundle_is_private_and_holds_no_key_or_path_setting(bundle):
    assert stat.S_IMODE(bundle.stat().st_mode) == 0o600
    with zipfile.ZipFile(bundle) as archive:
        assert archive.read(".env") == b'MOON_WISDOM_PROVIDER="local"\n'


def test_the_stored_files_stand_in_for_a_workspace_that_is_away(old, new, workspace, tmp_path):
    shutil.rmtree(workspace)
    new.restore(old.backup(tmp_path / "memory.zip", all=True).path)
    assert list(refs(new)) == ["My editor is Helix"]


def test_a_file_that_is_already_there_is_kept_and_named(bundle, new):
    new.workspace.mkdir()
    (new.workspace / "MEMORY.md").write_text("- Typed on the new machine\n")
    [issue] = new.restore(bundle).issues
    assert "MEMORY.md differs" in issue and list(refs(new)) == ["Typed on the new machine"]


def test_a_dry_run_writes_nothing(bundle, new):
    assert new.restore(bundle, dry_run=True).messages == 1
    assert not new.settings.home.exists() and not new.workspace.exists()


def rewritten(member, change):
    def spoil(bundle):
        with zipfile.ZipFile(bundle) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        members[member] = change(members[member])
        with zipfile.ZipFile(bundle, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return spoil


@pytest.mark.parametrize(
    "spoil",
    [
        lambda bundle: bundle.write_bytes(bundle.read_bytes()[:2000]),
        rewritten("memory.db", lambda content: content[:5000]),
        rewritten("bundle.json", lambda content: b"{}"),
        rewritten("bundle.json", lambda content: content.replace(b"TOOLS.md", b"../TOOLS.md")),
        rewritten("bundle.json", lambda content: content.replace(b"TOOLS.md", b"MISSING.md")),
    ],
)
def test_a_bad_bundle_changes_nothing(bundle, new, spoil):
    spoil(bundle)
    with pytest.raises(InputError, match="nothing was replaced"):
        new.restore(bundle)
    assert not new.settings.home.exists() and not new.workspace.exists()


@pytest.mark.parametrize("released", [False, True], ids=["today's", "format 5"])
def test_a_database_alone_finds_its_workspace_in_an_empty_folder(old, new, released):
    new.workspace.mkdir()
    restored = new.restore(FOLDER / "format-5.db" if released else old.backup().path)
    assert "export-md" in restored.details[-1] and "export-md" in new.status().issues[0]
    assert "My editor is Helix" in refs(new)
    assert new.export_md().written >= 2 and new.facts().ok
    assert "Helix" in Path(new.workspace, "MEMORY.md").read_text()


def test_the_lane_keeps_the_last_few_days_and_restore_finds_them(engine, home, clock):
    for day in range(5):
        chat(engine, f"The plot number is {day}.")
        engine.watch(once=True)
        engine.watch(once=True)
        clock.advance(days=1)
    assert [path.stem for path in rotating_backups(home)] == [f"memory-2026-03-0{day}" for day in (6, 7, 8)]
    assert engine.restore().messages == 5
    assert len(clear_spare_backups(home)) == 3 and not rotating_backups(home)
