"""A consistent, owner-only copy of a database that others may be writing to."""

from contextlib import closing
from pathlib import Path

import apsw


def snapshot(source: apsw.Connection, target: Path) -> None:
    """`target` appears only once the copy is whole."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".partial")
    partial.unlink(missing_ok=True)
    partial.touch(0o600)
    try:
        with closing(apsw.Connection(str(partial))) as copy:
            with copy.backup("main", source, "main") as backup:
                backup.step()
            copy.pragma("journal_mode", "delete")  # one file, with no WAL beside it
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
