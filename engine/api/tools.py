"""Commands that an agent calls."""

from engine.api.base import EngineBase


class ToolCommands(EngineBase):
    pass
