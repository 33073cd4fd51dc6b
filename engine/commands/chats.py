from dataclasses import dataclass

from engine.browse.chats import NamedChat, list_chats
from engine.context import Context
from engine.paging import PageNumber, PageSize, page_of
from engine.registry import command
from engine.report import Result, Table


@dataclass
class Chats(Result):
    chats: list[NamedChat]
    more: bool

    def show(self) -> list[str | Table]:
        rows = [(chat.name, chat.key) for chat in self.chats]
        return [Table(["chat", "key"], rows) if rows else "No chats are recorded yet."]


@command("Sessions", "chats")
def chats(context: Context, *, limit: PageSize = 50, page: PageNumber = 1) -> Chats:
    """List the chats, latest first, with the keys that `recall --chat` takes."""
    with context.store.reading():
        return Chats(*page_of(list_chats(context.store, context.agent), page, limit))
