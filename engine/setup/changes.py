"""Moved to engine.setup.plan."""

from engine.setup.plan import SetupChanges

__all__ = ["SetupChanges"]
