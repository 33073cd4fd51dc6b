"""Which files of an attached folder are notes, and what to say of the others."""

import json
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.common import limits
from engine.errors import InputError, NotFound
from engine.notes.sync.scan import LINK, Listing

_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text")
_NOT_NOTES = ("node_modules", "__pycache__")
_UNASKED = "not asked for"
_NAMED = 10  # of the files skipped for one reason


def walk(root: Path, pattern: str, why_excluded: Callable[[str], str | None]) -> Listing:
    """Paths are absolute. Raises NotFound for a folder that is missing or bare, as an unmounted drive is."""
    if not root.is_file() and not any(root.glob("*")):
        raise NotFound(f"{root} is {'empty or unreadable' if root.is_dir() else 'not there'}")
    found = Listing()
    wanted = {str(root)} if root.is_file() else _matching(root, pattern) if pattern else None
    top = root.parent if root.is_file() else root
    # A folder that was attached by name is wanted, even if its vault leaves it out.
    filters = [each for folder in (top, *top.parents) for each in _vault_filters(folder)]
    filters = [is_excluded for is_excluded in filters if not is_excluded(f"{root}/")]

    def why_skipped(path: str, entry: os.DirEntry[str]) -> str | None:
        limits.require_within(len(found.files), limits.FOLDER_FILES, str(root), "notes")
        is_folder = entry.is_dir(follow_symlinks=False)
        is_wanted = root == top if is_folder else wanted is None or path in wanted
        if not is_wanted:
            return _UNASKED
        if entry.name.startswith(".") or entry.name in _NOT_NOTES:
            return "hidden, or a program's own"
        if any(is_excluded(path + "/" * is_folder) for is_excluded in filters):
            return "among Obsidian's excluded files"
        if entry.is_symlink():
            return LINK
        if is_folder:
            filters.extend(_vault_filters(Path(path)))
        elif not path.lower().endswith(_SUFFIXES) or not entry.is_file():
            return "neither Markdown nor text"
        return why_excluded(path)

    found.walk(str(top), why_skipped)
    found.skipped.pop(_UNASKED, None)
    limits.require_within(len(found.files), limits.FOLDER_FILES, str(root), "notes")
    return found


def report(root: str, found: Listing) -> list[str]:
    lines = list(found.problems.values())[:_NAMED]
    for reason, paths in sorted(found.skipped.items()):
        names = [path.removeprefix(f"{root}/") for path in sorted(paths)[:_NAMED]]
        more = f", and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
        lines.append(f"{reason}: {', '.join(names)}{more}")
    return [line.encode(errors="backslashreplace").decode() for line in lines]


def _matching(root: Path, pattern: str) -> set[str]:
    try:
        matches = {str(path) for path in root.glob(pattern + "/*" * pattern.endswith("**"))}
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"the pattern {pattern!r} cannot be used: {error}") from error
    if not matches:
        raise NotFound(f"nothing in {root} matches {pattern}")
    return matches


def _vault_filters(folder: Path) -> list[Callable[[str], bool]]:
    """Obsidian's "Excluded files", if this is a vault: each is the start of a path, or a /pattern/."""
    settings = folder / ".obsidian/app.json"
    if not os.path.isfile(settings):  # noqa: PTH113 (a Path raises where a folder cannot be entered)
        return []
    try:
        given = json.loads(settings.read_bytes() or "{}").get("userIgnoreFilters") or []
        patterns = [
            re.compile(each[1:-1] if re.fullmatch("/.+/", each) else f"^{re.escape(each)}", re.IGNORECASE)
            for each in filter(None, map(str.strip, given))
        ]
    except (OSError, ValueError, TypeError, AttributeError, re.error) as error:
        raise InputError(f"cannot tell which files {settings} excludes: {error}") from error
    return [partial(_excludes, f"{folder}/", pattern) for pattern in patterns]


def _excludes(vault: str, pattern: re.Pattern[str], path: str) -> bool:
    return path.startswith(vault) and bool(pattern.search(path.removeprefix(vault)))
