"""Commands that forget, and rebuild the index."""

from engine.api.base import EngineBase


class ErasureCommands(EngineBase):
    pass
