"""Finding the notes in a folder, without reading any."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from engine.notes.format import layout

CONFLICT_COPY = "a syncing program's conflict copy"
LINK = "a link; attach what it leads to"

# Syncthing's, then that of Dropbox, Nextcloud and Obsidian Sync.
_CONFLICT_COPY = re.compile(r"\.sync-conflict-|\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)
# Some file systems keep times to two seconds, so until then a second edit may leave the stamp as it was.
_SETTLING_NS = 2_000_000_000


@dataclass
class Listing:
    base: str = ""  # what a path lacks to be absolute
    files: dict[str, os.stat_result] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # path: why it could not be looked at
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # reason: paths

    def lacks(self, path: str) -> bool:
        """A file in a folder that could not be read is not known to be gone."""
        return path not in self.files and not any(f"{path}/".startswith(f"{bad}/") for bad in self.problems)

    def walk(self, top: str, why_skipped: Callable[[str, os.DirEntry[str]], str | None]) -> None:
        """Adds the files under `top`, with one stat for each. It enters no linked folder."""
        folders = [top]
        while folders:
            folder = folders.pop()
            try:
                entries = list(os.scandir(self.base + folder))
            except OSError as error:
                self.fail(folder, error)
                continue
            for entry in entries:
                path = f"{folder}/{entry.name}"
                if reason := why_skipped(path, entry):
                    self.skipped[reason].append(path)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(path)
                else:
                    self.add(path)

    def add(self, path: str) -> None:
        if is_conflict_copy(path):
            self.skipped[CONFLICT_COPY].append(path)
            return
        try:
            path.encode()
            self.files[path] = os.stat(self.base + path)  # noqa: PTH116 (a Path for each doubles the cost)
        except UnicodeEncodeError:
            self.problems[path] = f"the name {path!a} is not UTF-8; rename the file"
        except OSError as error:
            self.fail(path, error)

    def fail(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.problems[path] = f"cannot read {path}: {error.strerror}"


def scan(root: Path, only: list[str] | None = None) -> Listing:
    """Lists a workspace's memory files, or `only` some of them."""
    listing = Listing(f"{root}/")
    for path in only or layout.ROOT_FILES:
        listing.add(path)
    if not only:
        listing.walk(layout.FOLDER, _why_not_memory)
    return listing


def is_conflict_copy(path: str) -> bool:
    return "onflict" in path and bool(_CONFLICT_COPY.search(path))


def _why_not_memory(path: str, entry: os.DirEntry[str]) -> str | None:
    if entry.name.startswith("."):
        return "hidden"
    if entry.is_dir(follow_symlinks=False) or layout.is_memory_file(path):
        return None
    return LINK if entry.is_dir() else "not Markdown"


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def settled_stamp(status: os.stat_result) -> str:
    """The stamp to store for a file about to be read. An empty one has it read again."""
    is_settled = abs(time.time_ns() - status.st_ctime_ns) > _SETTLING_NS
    return stamp_of(status) if is_settled else ""
