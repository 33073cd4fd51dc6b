"""Where the package came from and what installed it, so that the same can upgrade or remove it."""

import json
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from engine.errors import EngineError, InputError
from engine.settings import Settings
from engine.setup.plan import SetupStep
from engine.setup.programs import ENGINE_COMMAND, attempt, run
from engine.store.backups import back_up, backup_path

DISTRIBUTION = "moon-engine"
TIMEOUT_SECS = 3600
RELEASE = re.compile(r"v?(\d{1,9}(?:\.\d{1,9}){1,3})")  # a stable tag: v1.2.0, not v1.2.0-rc1
LISTED_VERSION = re.compile(rf"{DISTRIBUTION} \(([^)\n]+)\)")

Channel = Literal["stable", "main"]
Installer = Literal["pip", "pipx", "uv tool", "uv pip"]


@dataclass(frozen=True)
class Release:
    name: str  # a tag, a version, or main@commit
    requirement: str
    is_newer: bool


@dataclass(frozen=True)
class Installation:
    version: str
    installer: Installer
    url: str | None  # None: from a package index
    kind: Literal["index", "git", "folder", "editable", "file"]
    commit: str | None = None

    @classmethod
    def current(cls) -> Self:
        package = metadata.distribution(DISTRIBUTION)
        installer = _installer(package)
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if not origin:
            return cls(package.version, installer, None, "index")
        if "vcs_info" in origin:
            return cls(package.version, installer, origin["url"], "git", origin["vcs_info"]["commit_id"])
        if "dir_info" not in origin:
            return cls(package.version, installer, origin["url"], "file")
        editable = origin["dir_info"].get("editable")
        return cls(package.version, installer, origin["url"], "editable" if editable else "folder")

    def latest(self, channel: Channel, env: Mapping[str, str]) -> Release:
        if self.url is None:
            return self._latest_in_index(channel, env)
        if self.kind == "file":
            raise InputError(f"installed from the file {self.url}: install a newer one, then `engine repair`")
        url = self.url if self.kind == "git" else _upstream(self.url, env)
        refs = _remote_refs(url, env)
        if channel == "main":
            if "refs/heads/main" not in refs:
                raise InputError(f"{url} has no branch called main")
            commit = refs["refs/heads/main"]
            return Release(f"main@{commit[:12]}", f"git+{url}@{commit}", commit != self.commit)
        tags = [ref.removeprefix("refs/tags/") for ref in refs]
        tag = max(filter(RELEASE.fullmatch, tags), key=_numbers, default=None)
        if tag is None:
            return Release("no stable tag yet; `--channel main` follows the main branch", "", is_newer=False)
        return Release(tag, f"git+{url}@{tag}", _numbers(tag) > _numbers(self.version))

    def upgrade_commands(self, release: Release) -> list[list[str]]:
        if self.kind == "editable":
            raise InputError(
                f"this is an editable install of {self.url}: `git pull` there, then `engine repair`"
            )
        wanted = release.requirement
        pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
        afresh = ["--reinstall-package", DISTRIBUTION]
        commands: dict[Installer, list[list[str]]] = {
            # The first brings new dependencies, but skips a new commit whose version number is the same.
            "pip": [[*pip, wanted], [*pip, "--force-reinstall", "--no-deps", wanted]],
            "pipx": [["pipx", "install", "--force", wanted]],
            "uv tool": [["uv", "tool", "install", "--force", *afresh, wanted]],
            "uv pip": [["uv", "pip", "install", "--python", sys.executable, *afresh, wanted]],
        }
        return commands[self.installer]

    def removal_command(self) -> list[str]:
        commands: dict[Installer, list[str]] = {
            "pip": [sys.executable, "-m", "pip", "uninstall", "--yes"],
            "pipx": ["pipx", "uninstall"],
            "uv tool": ["uv", "tool", "uninstall"],
            "uv pip": ["uv", "pip", "uninstall", "--python", sys.executable],
        }
        return [*commands[self.installer], DISTRIBUTION]

    def _latest_in_index(self, channel: Channel, env: Mapping[str, str]) -> Release:
        if channel == "main":
            raise InputError("--channel main needs an installation from a git URL; this one is from an index")
        pip = (
            ["uv", "tool", "run", "pip"] if self.installer.startswith("uv") else [sys.executable, "-m", "pip"]
        )
        listed = LISTED_VERSION.search(run([*pip, "index", "versions", DISTRIBUTION], env))
        if listed is None:
            raise EngineError(f"the package index lists no version of {DISTRIBUTION}")
        return Release(
            listed[1], f"{DISTRIBUTION}=={listed[1]}", _numbers(listed[1]) > _numbers(self.version)
        )


def _installer(package: metadata.Distribution) -> Installer:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "pipx"
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return "uv tool"
    return "uv pip" if (package.read_text("INSTALLER") or "").strip() == "uv" else "pip"


def _upstream(folder_url: str, env: Mapping[str, str]) -> str:
    """A checkout's releases appear where it was cloned from."""
    folder = url2pathname(urlsplit(folder_url).path)
    origin = attempt(["git", "-C", folder, "remote", "get-url", "origin"], env).stdout.strip()
    if not origin or "://" in origin:
        return origin or folder_url
    machine, colon, path = origin.partition(":")  # git@example.org:team/repo.git
    return f"ssh://{machine}/{path}" if colon else Path(folder, origin).resolve().as_uri()


def _remote_refs(url: str, env: Mapping[str, str]) -> dict[str, str]:
    listing = run(["git", "ls-remote", "--refs", "--", url], {**env, "GIT_TERMINAL_PROMPT": "0"})
    return {ref: commit for commit, ref in map(str.split, listing.splitlines())}


def _numbers(version: str) -> tuple[int, ...]:
    match = RELEASE.match(version)
    return tuple(map(int, match[1].split("."))) if match else ()


def plan_upgrade(settings: Settings, current: Installation, release: Release) -> list[SetupStep]:
    plan = []
    if settings.database.exists():
        target = backup_path(settings.home, "before-update")
        plan.append(SetupStep(f"back up to {target}", partial(back_up, settings.database, target)))
    for command in current.upgrade_commands(release):
        upgrade = partial(run, command, settings.env, timeout=TIMEOUT_SECS)
        plan.append(SetupStep(f"run `{shlex.join(command)}`", upgrade))
    # `repair` is `install` with the choices made last time.
    plan.append(SetupStep("install the new version", partial(_run_new_version, settings, "repair")))
    plan.append(SetupStep("verify it", partial(_run_new_version, settings, "verify", "--strict")))
    return plan


def _run_new_version(settings: Settings, *arguments: str) -> None:
    """In a process of its own: this one still holds the old code."""
    run([*ENGINE_COMMAND, "--json", *arguments], settings.env, timeout=TIMEOUT_SECS)
