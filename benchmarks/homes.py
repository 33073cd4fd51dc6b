"""Throwaway memories for benchmarks, apart from the user's own settings, host and keys."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.filler import Filler
from engine import Engine

_ROOT = Path(__file__).parent.parent
# What decides the contents of a filled memory.
_SOURCES = (
    *("benchmarks/corpus.py", "benchmarks/filler.py", "benchmarks/data/chat-phrases.json"),
    *(
        "migrations/*.sql",
        "sql/index/*.sql",
        "engine/index/*.py",
        "engine/models/embedding/*.py",
        "engine/text/**/*.py",
    ),
    "engine/chats/projection.py",
)


def environment(home: Path) -> dict[str, str]:
    """Enough to find Python and the model cache, and nothing else of the user's."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("HOME", "PATH", "HF_", "XDG_CACHE"))
    }
    return {
        **kept,
        "MOON_HOME": str(home),
        "OPENCLAW_STATE_DIR": str(home / "no-host"),
        "CODEX_HOME": str(home),
        "MOON_SUMMARY_PROVIDER": "local",
    }


def open_engine(home: Path) -> Engine:
    return Engine(home, environ=environment(home))


@contextmanager
def temporary_home(passages: int, cache: Path) -> Iterator[Path]:
    """A home that holds so many passages of filler, embedded and clustered."""
    with TemporaryDirectory() as folder:
        if passages:
            shutil.copy(_filled(passages, cache), Path(folder) / "memory.db")
        yield Path(folder)


def _filled(passages: int, cache: Path) -> Path:
    """Built once for each version of the indexing code."""
    files = [file for pattern in _SOURCES for file in sorted(_ROOT.glob(pattern))]
    version = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    path = cache / f"memory-{passages}-{version}.db"
    if not path.exists():
        with TemporaryDirectory(dir=cache) as folder:
            with open_engine(Path(folder)) as engine:
                Filler(passages, cache).add_to(engine)
            (Path(folder) / "memory.db").replace(path)
    return path
