"""A consistent, owner-only copy of a database that others may be writing to."""

from contextlib import closing
from pathlib import Path
from typing import Literal

import apsw

from engine.errors import StoreError
from engine.store.connection import explained

Check = Literal["quick_check", "integrity_check"]


def snapshot(source: apsw.Connection, target: Path, *, check: Check | None = None) -> None:
    """`target` appears only once the copy is whole, and has passed `check`."""
    partial = target.with_name(target.name + ".partial")
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.touch(0o600)
        try:
            _copy(source, partial, check)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"cannot write {target}: {error.strerror}") from error


def damage_in(connection: apsw.Connection, check: Check) -> str | None:
    """What is wrong with a database, if anything."""
    try:
        verdict = str(connection.execute(f"PRAGMA {check}(1)").get)
    except (apsw.CorruptError, apsw.NotADBError) as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _copy(source: apsw.Connection, target: Path, check: Check | None) -> None:
    with explained(target), closing(apsw.Connection(str(target))) as copy:
        with copy.backup("main", source, "main") as backup:
            backup.step()
        copy.pragma("journal_mode", "delete")  # one file, with no WAL beside it
        if fault := check and damage_in(copy, check):
            raise StoreError(
                f"{source.filename} is damaged ({fault}), so no backup was made; run `engine restore`"
            )
