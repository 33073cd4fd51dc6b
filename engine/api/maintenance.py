"""Commands that keep memory tidy."""

from engine.api.base import EngineBase


class MaintenanceCommands(EngineBase):
    pass
