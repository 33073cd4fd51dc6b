"""Where the package came from and what installed it, so that the same can upgrade or remove it."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from engine.errors import InputError
from engine.settings import Settings
from engine.setup.plan import SetupStep, run_program
from engine.setup.programs import ENGINE_COMMAND, run, version_in
from engine.store.backups import back_up, backup_path

DISTRIBUTION = "moon-engine"
_STABLE_TAG = re.compile(r"refs/tags/(v?\d{1,9}(?:\.\d{1,9}){1,3})")  # v1.2.0, not v1.2.0-rc1
_PIP, _AFRESH = [sys.executable, "-m", "pip"], ["--reinstall-package", DISTRIBUTION]
# For each installer: its command, and its flags to replace the package and to remove it.
_INSTALLERS = {
    "pip": (_PIP, ["--disable-pip-version-check"], ["--yes"]),
    "pipx": (["pipx"], ["--force"], []),
    "uv tool": (["uv", "tool"], ["--force", *_AFRESH], []),
    "uv pip": (["uv", "pip"], ["--python", sys.executable, *_AFRESH], ["--python", sys.executable]),
}

Channel = Literal["stable", "main"]


@dataclass(frozen=True)
class Release:
    name: str  # a tag, a version, or main@commit
    requirement: str
    is_newer: bool


@dataclass(frozen=True)
class Installation:
    version: str
    installer: str
    url: str
    kind: Literal["index", "git", "folder", "editable", "file"]
    commit: str | None = None

    @classmethod
    def current(cls) -> Self:
        package = metadata.distribution(DISTRIBUTION)
        installed = partial(cls, package.version, _installer(package))
        match json.loads(package.read_text("direct_url.json") or "{}"):
            case {"url": url, "vcs_info": {"commit_id": commit}}:
                return installed(url, "git", commit)
            case {"url": url, "dir_info": folder}:
                return installed(url, "editable" if folder.get("editable") else "folder")
            case origin:
                return installed(origin.get("url", ""), "file" if origin else "index")

    def latest(self, channel: Channel, env: Mapping[str, str]) -> Release:
        if self.kind == "index":
            return self._latest_in_index(channel, env)
        if self.kind == "file":
            raise InputError(f"installed from the file {self.url}: install a newer one, then `engine repair`")
        url = self.url if self.kind == "git" else _upstream(self.url, env)
        listing = run(["git", "ls-remote", "--refs", "--", url], {**env, "GIT_TERMINAL_PROMPT": "0"}).stdout
        refs = {ref: commit for commit, ref in map(str.split, listing.splitlines())}
        if channel == "main":
            if not (commit := refs.get("refs/heads/main")):
                raise InputError(f"{url} has no branch called main")
            return Release(f"main@{commit[:12]}", f"git+{url}@{commit}", commit != self.commit)
        if not (tags := [tag[1] for tag in map(_STABLE_TAG.fullmatch, refs) if tag]):
            return Release("no stable tag yet; `--channel main` follows the main branch", "", is_newer=False)
        tag = max(tags, key=version_in)
        return Release(tag, f"git+{url}@{tag}", version_in(tag) > version_in(self.version))

    def upgrade_commands(self, release: Release) -> list[list[str]]:
        if self.kind == "editable":
            raise InputError(f"{self.url} is an editable install: `git pull` there, then `engine repair`")
        program, flags, _ = _INSTALLERS[self.installer]
        install = [*program, "install", *flags, release.requirement]
        # pip brings new dependencies, but skips a new commit whose version number is the same.
        return [install, [*install, "--force-reinstall", "--no-deps"]] if program == _PIP else [install]

    def removal_command(self) -> list[str]:
        program, _, flags = _INSTALLERS[self.installer]
        return [*program, "uninstall", *flags, DISTRIBUTION]

    def _latest_in_index(self, channel: Channel, env: Mapping[str, str]) -> Release:
        if channel == "main":
            raise InputError("--channel main needs an installation from a git URL; this one is from an index")
        pip = ["uv", "tool", "run", "pip"] if self.installer.startswith("uv") else _PIP
        listing = run([*pip, "index", "versions", DISTRIBUTION], env).stdout
        newest = listing.partition("(")[2].partition(")")[0]
        return Release(newest, f"{DISTRIBUTION}=={newest}", version_in(newest) > version_in(self.version))


def _installer(package: metadata.Distribution) -> str:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "pipx"
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return "uv tool"
    return "uv pip" if (package.read_text("INSTALLER") or "").strip() == "uv" else "pip"


def _upstream(folder_url: str, env: Mapping[str, str]) -> str:
    """A checkout's releases appear where it was cloned from."""
    folder = url2pathname(urlsplit(folder_url).path)
    origin = run(["git", "-C", folder, "remote", "get-url", "origin"], env, check=False).stdout.strip()
    if not origin or "://" in origin:
        return origin or folder_url
    machine, colon, path = origin.partition(":")  # git@example.org:team/repo.git
    return f"ssh://{machine}/{path}" if colon else Path(folder, origin).resolve().as_uri()


def plan_upgrade(settings: Settings, current: Installation, release: Release) -> list[SetupStep]:
    """The new version repairs and verifies in a process of its own, since this one holds the old code."""
    target = backup_path(settings.home, "before-update")
    backup = SetupStep(f"back up to {target}", partial(back_up, settings.database, target))
    anew = [[*ENGINE_COMMAND, "--json", *words] for words in (["repair"], ["verify", "--strict"])]
    commands = [*current.upgrade_commands(release), *anew]
    return [backup] * settings.database.exists() + [run_program(each, settings.env) for each in commands]
