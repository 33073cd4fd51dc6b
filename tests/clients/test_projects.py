"""A project stays one project, and unrelated folders never merge."""

import shutil
import subprocess

import pytest

from engine.clients.places import place_of
from engine.clients.projects import note_place
from engine.store import projects


def git(folder, *words):
    name = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", "-C", folder, *name, *map(str, words)], check=True, capture_output=True)


def repository(folder, origin=None):
    (folder / "src").mkdir(parents=True)
    (folder / "src/app.py").touch()
    git(folder, "init", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Begin")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


@pytest.fixture
def project(engine):
    return lambda folder, **said: note_place(engine.store, place_of(folder, **said))


def test_it_outlasts_a_move_and_a_new_or_renamed_origin(project, tmp_path):
    shop = project(folder := repository(tmp_path / "shop"))
    assert shop.startswith("shop-") and project(folder / "src") == shop
    folder = folder.rename(tmp_path / "store")
    assert project(folder) == shop
    assert project(repository(tmp_path / "shop")) != shop
    git(folder, "remote", "add", "origin", "https://example.com/ada/shop.git")
    assert project(folder) == shop
    git(folder, "remote", "set-url", "origin", "https://example.com/ada/store.git")
    assert project(folder) == shop
    for number, url in enumerate(
        ["git@example.com:ada/store.git", "https://ada:token@example.com/ada/store/"]
    ):
        assert project(repository(tmp_path / f"clone{number}", url)) == shop
    assert project(repository(tmp_path / "bobs", "https://example.com/bob/store.git")) != shop


def test_local_clones_submodules_and_work_trees_belong_to_it_even_when_removed(project, tmp_path):
    shop = project(folder := repository(tmp_path / "shop"))
    git(tmp_path, "clone", folder, "copy")
    git(folder, "submodule", "add", repository(tmp_path / "library"), "vendor")
    for name in ("seen", "shop-unseen"):
        git(folder, "worktree", "add", "-b", f"fix/{name}", tmp_path / name)
    assert {project(each) for each in (tmp_path / "copy", folder / "vendor", tmp_path / "seen")} == {shop}
    assert place_of(tmp_path / "seen").branch == "fix/seen"

    for name in ("seen", "shop-unseen"):
        git(folder, "worktree", "remove", "--force", tmp_path / name)
    assert project(tmp_path / "seen") == project(folder / ".claude/worktrees/gone") == shop
    assert project(tmp_path / "shop-unseen", branch="fix/shop-unseen") == shop
    assert project(tmp_path / "shop-admin", branch="main") != shop
    assert project(tmp_path / "library") != shop


def test_unrelated_folders_stay_apart(project, tmp_path):
    for parent in (tmp_path / "user", tmp_path / "code"):  # the first is the home folder
        for name in ("a", "b"):
            (parent / name).mkdir(parents=True)
        git(parent, "init")
        assert project(parent / "a") != project(parent / "b")
    first = project(repository(tmp_path / "try"))
    shutil.rmtree(tmp_path / "try")
    assert project(repository(tmp_path / "try", "https://example.com/ada/other")) != first


def test_a_folder_that_becomes_a_repository_keeps_its_project(project, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    assert project(folder) == project(repository(folder, "https://example.com/ada/shop"))


def test_a_project_is_found_and_excluded_by_its_name_or_folder(engine, project, tmp_path):
    shop = project(folder := repository(tmp_path / "work/shop"))
    assert {projects.find(engine.store, text) for text in (shop, "Shop", str(folder))} == {shop}
    for pattern in (shop, "shop", "sh*", f"{folder}/", str(folder.parent), f"{folder.parent}/*"):
        assert projects.excludes(engine.store, shop, [pattern]), pattern
    assert not projects.excludes(engine.store, shop, ["sho", f"{folder}ping", "telegram"])
