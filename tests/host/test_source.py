import os
import subprocess

import pytest

from engine.errors import InputError
from engine.setup.update import Installation, Release

RELEASE = Release("v2.0.0", "git+https://example.org/moon.git@v2.0.0", is_newer=True)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def origin(tmp_path):
    git(tmp_path, "init", "--initial-branch=main", "origin")
    git(tmp_path / "origin", "commit", "--allow-empty", "-m", "First")
    return tmp_path / "origin"


@pytest.mark.parametrize("installer", ["pipx", "uv tool", "uv pip"])
def test_the_tool_that_installed_it_upgrades_and_removes_it(installer):
    installed = Installation("1.0.0", installer, "https://example.org/moon.git", "git")
    [upgrade] = installed.upgrade_commands(RELEASE)
    assert " ".join(upgrade).startswith(f"{installer} install")
    assert upgrade[-1].endswith(RELEASE.requirement)
    assert " ".join(installed.removal_command()).startswith(f"{installer} uninstall")


def test_a_checkout_finds_releases_where_it_was_cloned_from(tmp_path, origin):
    git(tmp_path, "clone", origin, "my clone")
    git(origin, "tag", "v1.1.0")
    installed = Installation("1.0.0", "pip", (tmp_path / "my clone").as_uri(), "folder")
    assert installed.latest("stable", os.environ) == Release("v1.1.0", f"git+{origin.as_uri()}@v1.1.0", True)


@pytest.mark.parametrize("tag", ["v0.9.0", "v1.0.0", "v2.0.0-beta", "nightly"])
def test_stable_never_goes_back_nor_to_a_prerelease(origin, tag):
    git(origin, "tag", tag)
    assert not Installation("1.0.0", "pip", origin.as_uri(), "git").latest("stable", os.environ).is_newer


def test_an_editable_checkout_is_never_replaced():
    with pytest.raises(InputError, match="git pull"):
        Installation("1.0.0", "pip", "file:///src", "editable").upgrade_commands(RELEASE)
