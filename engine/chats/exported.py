from engine.chats.message import as_host_message

__all__ = ["as_host_message"]
