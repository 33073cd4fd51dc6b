"""A memory and context engine for OpenClaw agents, in one SQLite file.

`Engine` has a method for each command. Their results and the errors are exported beside it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.exports import *  # noqa: F403


def __getattr__(name: str) -> object:
    """Imports on first use, so that one part of the package does not pay for all of it."""
    if name != "__all__" and not name[0].isupper():
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module("engine.api" if name == "Engine" else "engine.exports"), name)
