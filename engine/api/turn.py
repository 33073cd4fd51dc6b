"""Commands that run a turn."""

from engine.api.base import EngineBase


class TurnCommands(EngineBase):
    pass
