"""Replacing a file so that an interruption leaves the old one whole."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, before_replace: Callable[[], None] | None = None) -> None:
    """A link is followed and an existing file keeps its mode. A new file is owner-only.

    `before_replace` runs at the last moment, and can call the write off by raising.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if path.exists():
            shutil.copymode(path, draft)
        if before_replace:
            before_replace()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
