"""Commands that keep a long session within its window."""

from engine.api.base import EngineBase


class CompactionCommands(EngineBase):
    pass
