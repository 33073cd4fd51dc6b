"""Bringing over a Moon home, or a bridge or Mars workspace. The originals are only read."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from engine.errors import InputError, NotFound
from engine.notes.format import layout
from engine.settings import Settings
from engine.setup.plan import SetupStep, set_file

TRANSCRIPTS = "raw"
SETTINGS_FILES = ("moon.toml", ".env", "auth/openai-codex.json")
# These name places in the old home, and would keep us writing there.
OLD_PATHS = re.compile(rb"^(?=(?:export )?MOON_(?:HOME|CONFIG_PATH|LOGS_DIR) ?=)", re.MULTILINE)


def holds_memory(folder: Path) -> bool:
    return any((folder / name).exists() for name in (*layout.ROOT_FILES, layout.FOLDER, TRANSCRIPTS))


def plan_settings(source: Path, home: Path) -> tuple[list[SetupStep], list[str]]:
    """Copy the settings that our home lacks. Also returns a line for each file that both have."""
    _check_source(source)
    plan, clashes = [], []
    for name in SETTINGS_FILES:
        old, new = source / name, home / name
        if not old.is_file():
            continue
        content = OLD_PATHS.sub(b"# ", old.read_bytes()) if name == ".env" else old.read_bytes()
        if not new.exists():
            plan += set_file(new, content, f"copy {old} to {new}")
        elif new.read_bytes() != content:
            clashes.append(f"kept {new}; copy what you need from {old} by hand")
    return plan, clashes


def host_variables(source: Path, env: Mapping[str, str]) -> dict[str, str]:
    """Where the old .env says OpenClaw is. The install needs that before the file has been copied."""
    old = Settings.load(source, env).env
    return {name: value for name, value in old.items() if name.startswith("OPENCLAW_")}


def markdown_copies(source: Path, workspace: Path, seen: set[str]) -> Iterator[tuple[str, Path, bytes]]:
    """Each memory file to copy: its fingerprint, its target and its content.

    A file whose fingerprint was `seen` came over before. Copying it again would bring back lines
    that have since expired or been forgotten.
    """
    for name in memory_files(source):
        content = (source / name).read_bytes()
        fingerprint = hashlib.sha256(os.fsencode(workspace / name) + content).hexdigest()[:16]
        if fingerprint in seen:
            continue
        places = [
            workspace / name,
            *(workspace / _beside(name, label) for label in (source.name, fingerprint)),
        ]
        yield fingerprint, next(p for p in places if not p.exists() or p.read_bytes() == content), content


def _check_source(folder: Path) -> None:
    if not folder.is_dir():
        raise NotFound(f"--from {folder} is not a folder")
    if not holds_memory(folder) and not (folder / "moon.toml").exists():
        raise InputError(f"{folder} has no MEMORY.md, memory/, raw/ or moon.toml: is it the right folder?")
    Settings.load(folder, {})  # a bad setting is refused here, before it can break our own home


def memory_files(folder: Path) -> list[str]:
    paths = [*(folder / name for name in layout.ROOT_FILES), *sorted((folder / layout.FOLDER).rglob("*"))]
    names = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
    return list(filter(layout.is_memory_file, names))


def _beside(name: str, label: str) -> str:
    """Where a file goes when the workspace has another of its name. A clash keeps both."""
    origin = f"from-{layout.slug(label)}"
    if name == layout.MEMORY:
        return layout.topic_file(origin)
    return f"{layout.FOLDER}/{origin}/{name.removeprefix(f'{layout.FOLDER}/')}"
