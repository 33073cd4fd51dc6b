"""Moved."""

from engine.chats.summary.outline import RemarkKind

__all__ = ["RemarkKind"]
