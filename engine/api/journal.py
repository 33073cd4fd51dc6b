"""Commands that keep lessons, session state and the daily log."""

from engine.api.base import EngineBase


class JournalCommands(EngineBase):
    pass
