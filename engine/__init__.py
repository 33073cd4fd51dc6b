"""A memory and context engine for OpenClaw agents, in one SQLite file."""

from engine.api import Engine

__all__ = ["Engine"]
