"""Commands that keep facts."""

from engine.api.base import EngineBase


class FactCommands(EngineBase):
    pass
