"""A memory and context engine for OpenClaw agents, in one SQLite file."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.api import Engine

__all__ = ["Engine"]


def __getattr__(name: str) -> object:
    """Importing one part of the package does not pay for all of it."""
    if name != "Engine":
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    from engine.api import Engine

    return Engine
