"""Attached folders are searched, reported on, and never written."""

import json
import os
import shutil

import pytest

from engine import Engine
from engine.common import limits
from engine.errors import InputError, NotFound, TooLarge
from engine.folders.attached import folder_checks
from tests.support import GROUP, found

BOILER = """\
---
aliases: [Old Faithful]
tags:
  - house/heating
installed by: Okonkwo & Sons
related: [[Cellar]]
date: 2026-01-15
---
# Service

The pressure should stay under two bar. See [[Plumbers#Emergency|whom to ring]]. #maintenance
"""
PRESSURE = BOILER.splitlines()[-1]


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


def everything_in(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def finds(engine, query, words, **options):
    return any(words in text for text in found(engine, query, **options))


@pytest.fixture
def vault(tmp_path):
    write(tmp_path / "my vault/House/Boiler.md", BOILER)
    write(tmp_path / "my vault/Plumbers.txt", "Ring Ngozi first.\n")
    write(tmp_path / "my vault/.obsidian/app.json", "{}")
    return tmp_path / "my vault"


@pytest.fixture
def attached(engine, vault):
    assert engine.folder_add(vault).files == 2
    return engine


def test_notes_are_found_by_words_name_alias_tag_field_and_link(attached):
    for query in ("pressure", "boiler", "Old Faithful", "heating", "maintenance", "emergency plumbers"):
        assert finds(attached, query, PRESSURE), query
    assert finds(attached, "Okonkwo", "installed by: Okonkwo & Sons") and finds(attached, "cellar", "Cellar")
    assert PRESSURE in attached.assemble("What pressure should my boiler stay under?").packet


def test_front_matter_is_searched_in_the_workspace_too_even_if_it_is_not_yaml(engine, workspace):
    write(workspace / "memory/boiler.md", BOILER)
    write(workspace / "memory/shed.md", "---\ntags: [unclosed, creosote\n---\nPaint it.\n")
    assert finds(engine, "Old Faithful", PRESSURE) and finds(engine, "creosote", "creosote")


@pytest.mark.parametrize(
    "saved", [BOILER.encode("utf-8-sig"), BOILER.encode("utf-16"), BOILER.replace("\n", "\r\n").encode()]
)
def test_a_note_reads_the_same_however_it_was_saved(attached, vault, saved):
    passages = "SELECT line, context, text, at FROM passages ORDER BY text"
    clean = attached.store.connection.execute(passages).fetchall()
    write(vault / "House/Boiler.md", saved)
    attached.import_md()
    assert attached.store.connection.execute(passages).fetchall() == clean


def test_a_hit_a_path_and_a_wiki_link_all_lead_to_the_note(attached, vault):
    hit = attached.recall("pressure").hits[0]
    assert hit.source == str(vault / "House/Boiler.md")
    for ref in (hit.ref, hit.source, "[[boiler]]", "[[House/Boiler#Service|it]]", "[[Old Faithful]]"):
        assert PRESSURE in attached.expand(ref).text
        with pytest.raises(NotFound):
            attached.expand(ref, session_key=GROUP)


def test_only_this_agents_owner_is_served(attached):
    assert not found(attached, "pressure", session_key=GROUP)
    assert not found(attached.as_caller(agent="kid"), "pressure")


def test_nothing_writes_to_it_and_its_lines_are_no_facts(engine, vault, clock):
    write(vault / "MEMORY.md", "- [P2][2025-01-01] The skip is booked <!-- moon key=skip -->\n")
    before = everything_in(vault)
    engine.folder_add(vault)
    clock.advance(days=1)
    engine.watch(once=True)
    engine.export_md()
    engine.rebuild()
    assert finds(engine, "skip", "The skip is booked") and not engine.facts(include_history=True).facts
    assert engine.folder_remove(vault).files == 3
    assert everything_in(vault) == before and not found(engine, "skip pressure")
    assert engine.store.connection.execute("SELECT count(*) FROM documents WHERE path LIKE '/%'").get == 0


def test_forget_lists_the_matches_there_and_edits_none(attached, vault):
    attached.remember("My plumber is Ngozi")
    before = everything_in(vault)
    for yes in (False, True):
        places = attached.forget(query="ngozi", yes=yes).out_of_reach
        [place] = [place for place in places if str(vault) in place]
        assert place.startswith(f"{vault}/Plumbers.txt:1, in an attached folder")
    with pytest.raises(NotFound, match="attached folder"):
        attached.forget(attached.recall("Ngozi").hits[0].ref, yes=True)
    assert everything_in(vault) == before and not attached.facts().facts


def test_maintenance_follows_edits_and_deletions_but_not_an_unmounted_drive(attached, vault):
    write(vault / "Plumbers.txt", "Ring Bartholomew first.\n")
    (vault / "House/Boiler.md").unlink()
    attached.watch(once=True)
    assert found(attached, "Ring pressure") == ["Ring Bartholomew first."]
    shutil.rmtree(vault)
    vault.mkdir()
    [folder] = attached.folder_list().folders
    assert folder.files == 1 and "is empty" in folder.skipped[0] and found(attached, "Ring")


def test_whatever_is_skipped_is_reported(engine, vault, tmp_path):
    write(tmp_path / "elsewhere/Secret.md", "zeppelin")
    (vault / "linked").symlink_to(tmp_path / "elsewhere")
    write(vault / "scan.pdf", "zeppelin")
    write(vault / "binary.txt", b"zeppelin\0\1")
    write(vault / "Boiler.sync-conflict-20260301-1.md", "zeppelin")
    write(vault / "latin.md", b"The caf\xe9 opens at nine")
    write(vault / "huge.md", "")
    os.truncate(vault / "huge.md", limits.MARKDOWN_FILE_BYTES + 1)
    os.mkfifo(vault / "pipe.md")
    skipped = engine.folder_add(vault).skipped
    for name in (
        ".obsidian",
        "linked",
        ".pdf",
        "binary.txt",
        "sync-conflict",
        "latin.md",
        "huge.md",
        "pipe.md",
    ):
        assert name in " ".join(skipped), name
    assert engine.folder_list().folders[0].skipped == skipped
    assert not found(engine, "zeppelin") and finds(engine, "opens", "at nine")


def test_a_file_is_indexed_once_however_the_folders_overlap(attached, vault, workspace, tmp_path):
    attached.remember("The kettle is copper")
    assert attached.folder_add(vault).files == 2 and attached.folder_add(vault / "House").files == 0
    assert attached.folder_add(tmp_path).files == 0
    assert len(found(attached, "kettle")) == len(found(attached, "Ngozi")) == 1


def test_a_folder_that_cannot_be_attached_is_refused(engine, vault, workspace, home, monkeypatch):
    (workspace / "memory").mkdir()
    engine.import_md()
    monkeypatch.setattr(limits, "FOLDER_FILES", 1)
    for folder, error in [(vault / "no", NotFound), (workspace / "memory", InputError), (home, InputError)]:
        with pytest.raises(error, match=folder.name):
            engine.folder_add(folder)
    with pytest.raises(TooLarge):
        engine.folder_add(vault)
    assert engine.folder_list().folders == []


def test_the_hosts_extra_paths_are_followed(home, workspace, vault, tmp_path):
    write(workspace / "docs/deploy.md", "Deploys go out on Friday.")
    write(tmp_path / "one.md", "The gate is green.")
    config = tmp_path / "host/openclaw.json"

    def engine_with(*shared):
        own = {"main": {"memory": {"search": {"extraPaths": [str(tmp_path / "one.md")]}}}}
        write(config, json.dumps({"memory": {"search": {"extraPaths": shared}}, "agents": {"entries": own}}))
        return Engine(home, workspace=workspace, environ={"OPENCLAW_CONFIG_PATH": str(config)})

    with engine_with("docs", {"path": str(vault), "pattern": "House/**/*.md"}, "missing") as engine:
        assert any("missing is not there" in line for line in engine.import_md().details)
        assert all(found(engine, word) for word in ("Deploys", "pressure", "gate"))
        assert not found(engine, "Ngozi")
        with pytest.raises(InputError, match="extraPaths"):
            engine.folder_remove(vault)
    with engine_with("docs") as engine:
        assert len(engine.folder_list().folders) == 2 and not found(engine, "pressure")


def test_a_linked_folder_in_the_workspace_is_reported_until_it_is_attached(engine, workspace, vault):
    (workspace / "memory").mkdir()
    (workspace / "memory/vault").symlink_to(vault)
    assert f"engine folder add '{vault}'" in engine.import_md().details[-1]
    engine.folder_add(workspace / "memory/vault")
    assert "is a link" not in " ".join(engine.import_md().details) and found(engine, "pressure")


def test_a_turn_looks_at_a_few_files_and_the_rest_are_read_after_it(attached, workspace, monkeypatch):
    for number in range(120):
        write(workspace / f"memory/note-{number}.md", f"Note {number}")
    write(workspace / "MEMORY.md", "- The kettle is copper\n")
    attached.import_md()
    write(workspace / "MEMORY.md", "- The kettle is silver\n")
    write(workspace / "memory/note-7.md", "The spare key is under the heron.")
    stat, looked_at = os.stat, set()
    monkeypatch.setattr(os, "stat", lambda path, **options: looked_at.add(str(path)) or stat(path, **options))

    assert "silver" in attached.assemble("What is my kettle made of?").packet
    assert len([path for path in looked_at if path.endswith((".md", ".txt"))]) <= 5
    attached.context_engine(query="", sync_only=True)
    assert "heron" in attached.assemble("Where is my spare key?").packet


@pytest.mark.parametrize("top", ["", "House", ".."])
def test_what_obsidian_excludes_is_not_read_and_leaves_the_index(engine, vault, top):
    write(vault / "House/Diary/monday.md", "I dreamt of a zeppelin.")
    write(vault / "House/Salary.secret.md", "A zeppelin pilot earns little.")
    engine.folder_add(vault / top)
    assert len(found(engine, "zeppelin")) == 2
    write(vault / ".obsidian/app.json", json.dumps({"userIgnoreFilters": ["house/diary/", r"/\.secret\./"]}))
    assert "excluded files" in " ".join(engine.folder_list().folders[0].skipped)
    assert not found(engine, "zeppelin") and found(engine, "pressure")
    write(vault / ".obsidian/app.json", '{"userIgnoreFilters": ["house/di')
    assert "cannot tell which files" in engine.folder_list().folders[0].skipped[0]
    assert not found(engine, "zeppelin")


def test_of_a_drawing_only_the_words_are_read(engine, vault):
    shapes = "\n".join(f'{{"type": "rectangle", "seed": {number}}},' for number in range(900))
    drawing = (
        "---\n\nexcalidraw-plugin: parsed\ntags: [excalidraw]\n\n---\n==⚠  Switch view ⚠==\n\n"
        "# Excalidraw Data\n## Text Elements\nStopcock ^a1B2c3D4\n\n%%\n"
        f"## Drawing\n```json\n{shapes}\n```\n%%"
    )
    write(vault / "Cellar.md", drawing)
    engine.folder_add(vault)
    assert found(engine, "stopcock rectangle excalidraw") == ["Stopcock"]


def test_a_renamed_vault_is_reported_and_followed_when_it_is_added_again(attached, vault, tmp_path):
    ref = attached.recall("pressure").hits[0].ref
    renamed = vault.rename(tmp_path / "notes")
    write(renamed / "Plumbers.txt", "Ring Bartholomew first.\n")
    [missing] = folder_checks(attached.context)
    assert str(vault) in missing.message
    attached.folder_add(renamed)
    assert found(attached, "Ngozi Bartholomew") == ["Ring Bartholomew first."]
    assert PRESSURE in attached.expand(ref).text
    assert len(attached.folder_list().folders) == 1 and not list(folder_checks(attached.context))
