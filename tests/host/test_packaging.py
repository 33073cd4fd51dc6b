"""The package as users get it: from a wheel or a git URL, run outside the checkout, and updated."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.host.transcripts import jsonl, turn

CHECKOUT = Path(__file__).parents[2]
SHIPPED = ("engine", "docs", "migrations", "plugin", "sql")


class Repository:
    def __init__(self, folder):
        self.folder = folder
        for name in SHIPPED:
            shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(CHECKOUT / name, folder)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        env = {"PATH": os.environ["PATH"]}
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, env=env, check=True, capture_output=True
        )

    def release(self, version, tag):
        for name in ("engine/version.py", "plugin/package.json"):
            path = self.folder / name
            path.write_text(re.sub(r'"\d+\.\d+\.\d+"', f'"{version}"', path.read_text(), count=1))
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", version)
        if tag:
            self.git("tag", "-a", tag, "-m", tag)


class Environment:
    """A new virtual environment. It borrows the dependencies of this one, so pip needs no network."""

    def __init__(self, machine):
        self.machine = machine
        self.folder = machine.root / "venv"
        venv.create(self.folder, with_pip=not find_spec("pip"), symlinks=True)
        borrowed = [path for path in sys.path if path.endswith("-packages")]
        next(self.folder.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text("\n".join(borrowed))
        # pip reads these two backwards. It builds with the hatchling here, and audits no other package.
        backwards = {"PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_WARN_CONFLICTS": "0"}
        self.env = machine.env | backwards | {"PIP_NO_INDEX": "1", "PIP_COMPILE": "0"}

    def run(self, program, *arguments):
        command = [self.folder / "bin" / program, *arguments]
        done = subprocess.run(command, env=self.env, cwd=self.machine.user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def engine(self, *arguments):
        return json.loads(self.run("engine", "--json", *arguments))["data"]

    def check_the_main_job(self):
        chat = self.machine.write(self.machine.root / "chat.jsonl", jsonl(turn("The boat is called Petrel")))
        self.engine("record", "--source", chat)
        assert (
            "Petrel"
            in self.engine("assemble", "--query", "What is the boat called?", "--session-id", "b")["packet"]
        )


@pytest.fixture
def repository(machine):
    repository = Repository(machine.root / "repository")
    repository.release("1.0.0", "v1.0.0")
    return repository


def test_a_wheel_runs_the_job_and_installs_the_plugin(machine, repository):
    installed = Environment(machine)
    installed.run(
        "python", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", machine.root / "dist", repository.folder
    )
    shutil.rmtree(repository.folder)
    installed.run("python", "-m", "pip", "install", *machine.root.glob("dist/*.whl"))
    installed.check_the_main_job()
    installed.engine("install")
    assert (machine.state / "extensions/moon/index.js").exists()
    assert (machine.home / "manual/install.md").exists()
    assert installed.run("moon", "--version") == "moon-engine 1.0.0\n"
    installed.engine("uninstall", "--remove-binary")
    assert not (installed.folder / "bin/engine").exists()


def test_a_git_install_runs_the_job_and_follows_tags_or_main(machine, repository):
    installed = Environment(machine)
    installed.run("python", "-m", "pip", "install", f"git+{repository.folder.as_uri()}")
    installed.check_the_main_job()
    assert not installed.engine("update")["available"]

    repository.release("1.9.0", "v1.9.0")
    repository.release("1.10.0", "v1.10.0")
    machine.write(repository.folder / "docs/news.md", "Unreleased")
    repository.release("1.10.0", "v2.0.0-rc1")
    assert installed.engine("update", "--check")["latest"] == "v1.10.0"
    assert installed.engine("update", "--dry-run")["changes"]
    assert installed.engine("status")["version"] == "1.0.0"

    installed.engine("update")
    assert installed.engine("status")["version"] == "1.10.0"
    assert len(list(machine.home.glob("backups/*-before-update.db"))) == 1
    assert not (machine.home / "manual/news.md").exists()

    installed.engine("update", "--channel", "main")
    assert (machine.home / "manual/news.md").exists()
    assert not installed.engine("update", "--check", "--channel", "main")["available"]
    assert installed.engine("recall", "--query", "Petrel")["hits"]
