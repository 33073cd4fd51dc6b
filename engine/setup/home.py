"""Which files in the home are ours. Other programs use a folder of this name too."""

import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from engine.common.resources import DOCS
from engine.notes.sync.scan import scan
from engine.runtime import WORKSPACES
from engine.settings import Settings
from engine.setup.plan import SetupStep, as_one, set_file

RECEIPT = "install.json"
# Made again whenever they are needed, so uninstalling removes them.
_PASSING = (
    *(RECEIPT, "migrate.lock", "cycle.lock", "engine.lock", "engine.json", "engine.sock"),
    *("manual/*.md", "previews/*", "auth/openai-codex.lock", "on-demand.*", "watch.lock"),
)
# The user's memory, settings and credentials, which only --purge removes.
_KEPT = (
    *("memory.db", "memory.db-wal", "memory.db-shm", "memory.db.damaged-*", "backups/**/memory-*"),
    *("tombstones/*", "echoes/*", "spool/**/*.*", "link.json", "moon.toml", ".env", "auth/openai-codex.json"),
)
_PASSING_LOGS, _KEPT_LOGS = ("watch.log", "engine.log"), ("audit.log*", "distill.audit.log*")
_FOLDERS = ("auth", "backups/**", "spool/**", "logs", "previews", "tombstones", "echoes")


def loose_paths(settings: Settings) -> list[Path]:
    """Private files and folders that someone other than their owner has access to."""
    if sys.platform == "win32":  # modes mean nothing there
        return []
    logs = _matching(settings.logs, _PASSING_LOGS + _KEPT_LOGS)
    return list(filter(_is_loose, [settings.home, *_matching(settings.home, _FOLDERS + _KEPT), *logs]))


def plan_home(settings: Settings) -> list[SetupStep]:
    """An owner-only home with the manual in it, for people and agents to read."""
    home, manual = settings.home, settings.home / "manual"
    create = SetupStep(f"create {home}", partial(home.mkdir, 0o700, parents=True, exist_ok=True))
    tighten = [
        SetupStep(f"make {path} owner-only", partial(path.chmod, 0o700 if path.is_dir() else 0o600))
        for path in loose_paths(settings)
    ]
    gone = dict.fromkeys(manual.glob("*.md"))  # an earlier version's
    pages = gone | {manual / page.name: page.read_bytes() for page in DOCS.glob("*.md")}
    writes = [step for page, content in pages.items() for step in set_file(page, content, "")]
    return (tighten if home.is_dir() else [create]) + as_one(writes, f"write the manual to {manual}")


def plan_home_removal(settings: Settings, *, purge: bool) -> list[SetupStep]:
    home, logs = settings.home, settings.logs
    passing = _removals(_matching(home, _PASSING) + _matching(logs, _PASSING_LOGS))
    plan = as_one(passing, f"remove the manual, locks and logs from {home}")
    if purge:
        workspaces = (folder for folder in home.glob(f"{WORKSPACES}/*") if not folder.is_symlink())
        markdown = [workspace / name for workspace in workspaces for name in sorted(scan(workspace).files)]
        plan += _removals(_matching(home, _KEPT) + _matching(logs, _KEPT_LOGS) + markdown)
    return plan and [*plan, SetupStep("remove our folders that are left empty", partial(_remove_empty, home))]


def _removals(paths: Iterable[Path]) -> list[SetupStep]:
    return [SetupStep(f"remove {path}", partial(path.unlink, missing_ok=True)) for path in paths]


def _remove_empty(home: Path) -> None:
    for folder in sorted([home, *_matching(home, (*_FOLDERS, "manual", f"{WORKSPACES}/**"))], reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def _is_loose(path: Path) -> bool:
    try:
        return bool(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))
    except FileNotFoundError:  # the WAL and the spool come and go
        return False
