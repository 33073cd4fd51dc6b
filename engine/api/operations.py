"""Commands that install, check and look after the engine."""

from engine.api.base import EngineBase


class OperationCommands(EngineBase):
    pass
