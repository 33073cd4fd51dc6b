"""A memory and context engine for OpenClaw agents, in one SQLite file.

`Engine` has a method for each command. Their results and the errors are exported beside it.
"""

TYPE_CHECKING = False  # importing `typing` for it would add a third to a hook's time
if TYPE_CHECKING:
    from engine.exports import *  # noqa: F403


def __getattr__(name: str) -> object:
    """Imports on first use, so that one part of the package does not pay for all of it."""
    if name != "__all__" and not name[0].isupper():
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(__import__("engine.api" if name == "Engine" else "engine.exports", fromlist=[name]), name)
