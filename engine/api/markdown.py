"""Commands that move Markdown in and out."""

from engine.api.base import EngineBase


class MarkdownCommands(EngineBase):
    pass
