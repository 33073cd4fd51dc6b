"""One memory for a person's agents, in one SQLite file.

`Engine` has a method for each command. Their results and the errors are exported beside it.
"""

TYPE_CHECKING = False  # importing `typing` for it would add a third to a hook's time
if TYPE_CHECKING:
    from engine.api import Engine as Engine


def __getattr__(name: str) -> type:
    """Imports on first use, so that a hook does not pay for the whole package."""
    if name[0].isupper():
        from engine.api import public_class

        if found := public_class(name):
            return found
    raise AttributeError(f"module 'engine' has no attribute {name!r}")
