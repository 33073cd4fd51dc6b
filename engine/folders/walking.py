"""Finding a folder's notes, and saying what was passed over."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from engine.common import limits
from engine.errors import InputError, NotFound
from engine.notes.sync.merges import is_conflict_copy

SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text")
_NOT_NOTES = ("node_modules", "__pycache__")
_NAMED = 10  # of the files skipped for one reason


@dataclass
class Walk:
    """Paths are absolute."""

    root: Path
    files: dict[str, os.stat_result] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)  # what is stored from these is not known to be gone
    _skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _other_types: Counter[str] = field(default_factory=Counter)

    def skip(self, path: str, reason: str) -> None:
        name = path.removeprefix(f"{self.root}/")
        self._skipped[reason].append(name.encode(errors="backslashreplace").decode())

    def lacks(self, path: str) -> bool:
        return path not in self.files and not any(f"{path}/".startswith(f"{bad}/") for bad in self.unreadable)

    def report(self) -> list[str]:
        lines = [f"{reason}: {_some_of(sorted(names))}" for reason, names in sorted(self._skipped.items())]
        types = [
            f"{count} {suffix or 'without an ending'}" for suffix, count in self._other_types.most_common()
        ]
        return lines + ([f"neither Markdown nor text: {_some_of(types)}"] if types else [])

    def add_file(self, path: str) -> None:
        suffix = os.path.splitext(path)[1].lower()  # noqa: PTH122 (a Path for each file doubles the cost)
        if not _is_utf8(path):
            return self.skip(path, "a name that is not UTF-8")
        if suffix not in SUFFIXES:
            return self._other_types.update([suffix])
        if is_conflict_copy(path):
            return self.skip(path, "a syncing program's conflict copy")
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError as error:
            return self.fail(path, error)
        if not S_ISREG(status.st_mode):
            return self.skip(path, "not a regular file")
        if status.st_size > limits.MARKDOWN_FILE_BYTES:
            return self.skip(path, f"over {limits.MARKDOWN_FILE_BYTES:,} bytes")
        self.files[path] = status
        return limits.require_within(len(self.files), limits.FOLDER_FILES, str(self.root), "notes")

    def fail(self, path: str, error: OSError) -> None:
        self.unreadable.append(path)
        self.skip(path, f"cannot be read ({error.strerror})")


def walk(root: Path, pattern: str, why_excluded: Callable[[str], str | None]) -> Walk:
    """Raises NotFound for a folder that is missing or bare, which may be a drive that is not mounted."""
    found = Walk(root)
    if root.is_file():
        if reason := why_excluded(str(root)):
            found.skip(str(root), reason)
        else:
            found.add_file(str(root))
        return found
    if not any(root.glob("*")):
        raise NotFound(f"{root} is {'empty or unreadable' if root.is_dir() else 'not there'}")
    folders, wanted = [str(root)], _matching(root, pattern) if pattern else None
    while folders:
        for entry in _entries(folders.pop(), found):
            is_folder = entry.is_dir(follow_symlinks=False)
            if not is_folder and wanted is not None and entry.path not in wanted:
                continue
            if reason := _why_skipped(entry) or why_excluded(entry.path):
                found.skip(entry.path, reason)
            elif is_folder:
                folders.append(entry.path)
            else:
                found.add_file(entry.path)
    return found


def _entries(folder: str, found: Walk) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError as error:
        found.fail(folder, error)
        return []


def _matching(root: Path, pattern: str) -> set[str]:
    try:
        matches = {str(path) for path in root.glob(pattern + "/*" * pattern.endswith("**"))}
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"the pattern {pattern!r} cannot be used: {error}") from error
    if not matches:
        raise NotFound(f"nothing in {root} matches {pattern}")
    return matches


def _why_skipped(entry: os.DirEntry[str]) -> str | None:
    if entry.name.startswith(".") or entry.name in _NOT_NOTES:
        return "hidden, or a program's own"
    return "a link; attach what it leads to" if entry.is_symlink() else None


def _is_utf8(path: str) -> bool:
    return path.isascii() or not any("\ud800" <= character <= "\udfff" for character in path)


def _some_of(names: list[str]) -> str:
    more = f", and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
