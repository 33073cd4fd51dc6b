from engine.chats.compaction.window import Live, end_of

__all__ = ["Live", "end_of"]
