"""What Git and file-syncing programs leave behind when two edits clash."""

import re
from collections.abc import Sequence

_OPENING = re.compile(r"<{7}(?: |$)")
_OTHER_SIDE = re.compile(r"={7}$|\|{7}(?: |$)")
_CLOSING = re.compile(r">{7}(?: |$)")
# Syncthing's, then that of Dropbox, Nextcloud and Obsidian Sync.
_CONFLICT_COPY = re.compile(r"\.sync-conflict-|\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)


def is_conflict_copy(path: str) -> bool:
    return "onflict" in path and bool(_CONFLICT_COPY.search(path))


def first_side_only(lines: Sequence[str]) -> list[str]:
    """The same lines, with the markers of each conflict and its incoming side emptied."""
    kept = list(lines)
    opened_at = other_side_at = None
    for position, line in enumerate(lines):
        if _OPENING.match(line):
            opened_at, other_side_at = position, None
        elif opened_at is None:
            continue
        elif other_side_at is None and _OTHER_SIDE.match(line):
            other_side_at = position
        elif other_side_at is not None and _CLOSING.match(line):
            kept[opened_at] = ""
            kept[other_side_at : position + 1] = [""] * (position + 1 - other_side_at)
            opened_at = None
    return kept
