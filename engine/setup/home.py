"""Which files in the home are ours. Other programs use a folder of this name too."""

import stat
import sys
from functools import partial
from pathlib import Path

from engine.common.resources import DOCS
from engine.notes.sync.scan import scan
from engine.settings import Settings
from engine.setup.plan import SetupStep, as_one, set_file

MANUAL = "manual"
WORKSPACES = "workspaces"  # for agents that have none of their own
PRIVATE_FOLDERS = (
    "auth",
    "backups",
    "backups/rotating",
    "spool",
    "spool/linked",
    "logs",
    "previews",
    "tombstones",
    "echoes",
)
# Made again whenever they are needed, so uninstalling removes them.
RUNTIME_FILES = (
    *("migrate.lock", "cycle.lock", "engine.lock", "engine.json", "engine.sock"),
    *("previews/*", "auth/openai-codex.lock"),
)
RUNTIME_LOGS = ("watch.log", "engine.log")
# The user's memory, settings and credentials, which only --purge removes.
KEPT_FILES = (
    "memory.db",
    "memory.db-wal",
    "memory.db-shm",
    "memory.db.damaged-*",
    "backups/memory-*.db",
    "backups/memory-*.zip",
    "backups/rotating/memory-*",
    "tombstones/*",
    "echoes/*",
    "spool/*.json",
    "spool/linked/*.json",
    "spool/*.tmp",
    "link.json",
    "moon.toml",
    ".env",
    "auth/openai-codex.json",
)
KEPT_LOGS = ("audit.log*", "distill.audit.log*")  # which earlier versions wrote


def runtime_files(settings: Settings) -> list[Path]:
    manual = tuple(f"{MANUAL}/{page.name}" for page in DOCS.glob("*.md"))
    return _matching(settings.home, RUNTIME_FILES + manual) + _matching(settings.logs, RUNTIME_LOGS)


def kept_files(settings: Settings) -> list[Path]:
    return _matching(settings.home, KEPT_FILES) + _matching(settings.logs, KEPT_LOGS)


def own_markdown(settings: Settings) -> list[Path]:
    workspaces = [folder for folder in settings.home.glob(f"{WORKSPACES}/*") if not folder.is_symlink()]
    return [workspace / name for workspace in workspaces for name in sorted(scan(workspace).files)]


def own_folders(settings: Settings) -> list[Path]:
    """Innermost first."""
    inner = _matching(settings.home, (*PRIVATE_FOLDERS, MANUAL, f"{WORKSPACES}/**"))
    return sorted(filter(Path.is_dir, [settings.home, *inner]), reverse=True)


def loose_paths(settings: Settings) -> list[Path]:
    """Private files and folders that someone other than their owner has access to."""
    if sys.platform == "win32" or not settings.home.is_dir():  # modes mean nothing on Windows
        return []
    folders = [settings.home, *_matching(settings.home, PRIVATE_FOLDERS)]
    files = kept_files(settings) + _matching(settings.logs, RUNTIME_LOGS)
    return list(filter(_is_loose, folders + files))


def plan_home(settings: Settings) -> list[SetupStep]:
    """An owner-only home with the manual in it, for people and agents to read."""
    home = settings.home
    plan = (
        []
        if home.is_dir()
        else [SetupStep(f"create {home}", partial(home.mkdir, 0o700, parents=True, exist_ok=True))]
    )
    for path in loose_paths(settings):
        plan.append(
            SetupStep(f"make {path} owner-only", partial(path.chmod, 0o700 if path.is_dir() else 0o600))
        )
    pages = [
        step
        for page in sorted(DOCS.glob("*.md"))
        for step in set_file(home / MANUAL / page.name, page.read_bytes(), "")
    ]
    return plan + as_one(pages, f"write the manual to {home / MANUAL}")


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def _is_loose(path: Path) -> bool:
    try:
        return bool(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))
    except FileNotFoundError:  # the WAL and the spool come and go
        return False
