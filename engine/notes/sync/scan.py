"""Finding the memory files in a folder, without reading any."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from engine.notes.format import layout
from engine.notes.sync.merges import is_conflict_copy


@dataclass
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # path: why it could not be looked at
    conflict_copies: list[str] = field(default_factory=list)  # left by a syncing program, and not read
    linked_folders: list[str] = field(default_factory=list)  # not followed

    def lacks(self, path: str) -> bool:
        """A file in a folder that could not be read is not known to be gone."""
        return path not in self.files and not any(f"{path}/".startswith(f"{bad}/") for bad in self.problems)


def scan(root: Path) -> Listing:
    """One stat for each memory file, and nothing more."""
    listing = scan_files(root, layout.ROOT_FILES)
    folders = [layout.FOLDER]
    while folders:
        folders += _add_folder(listing, root, folders.pop())
    return listing


def scan_files(root: Path, paths: Sequence[str]) -> Listing:
    listing = Listing()
    for path in paths:
        _add_file(listing, path, f"{root}/{path}")
    return listing


def _add_folder(listing: Listing, root: Path, folder: str) -> list[str]:
    """Returns the folders inside it."""
    try:
        entries = list(os.scandir(root / folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        listing.problems[folder] = f"cannot read {folder}: {error.strerror}"
        return []
    subfolders = []
    for entry in entries:
        path = f"{folder}/{entry.name}"
        if entry.is_dir(follow_symlinks=False):
            subfolders += [] if entry.name.startswith(".") else [path]
        elif layout.is_memory_file(path):
            _add_file(listing, path, entry.path)
        elif entry.is_symlink() and entry.is_dir() and not entry.name.startswith("."):
            listing.linked_folders.append(path)
    return subfolders


def _add_file(listing: Listing, path: str, location: str) -> None:
    if is_conflict_copy(path):
        listing.conflict_copies.append(path)
        return
    try:
        path.encode()
        listing.files[path] = os.stat(location)  # noqa: PTH116 (a Path for each file doubles the cost)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except UnicodeEncodeError:
        listing.problems[path] = f"the name {path!a} is not UTF-8; rename the file"
    except OSError as error:
        listing.problems[path] = f"cannot read {path}: {error.strerror}"
