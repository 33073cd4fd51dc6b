from dataclasses import dataclass
from datetime import datetime

from engine.browse.chats import chat_name
from engine.context import Context
from engine.paging import PageNumber, PageSize
from engine.registry import command
from engine.report import Result, Table


@dataclass(frozen=True)
class ListedPacket:
    ref: str
    at: datetime
    chat: str | None  # its name
    query: str
    chars: int  # 0 where the prompt got no packet
    lines: int


@dataclass
class Packets(Result):
    packets: list[ListedPacket]
    more: bool

    def show(self) -> list[str | Table]:
        if not self.packets:
            return ["No packet has been built yet."]
        rows = [(p.ref, f"{p.at:%Y-%m-%d %H:%M}", p.chat, p.chars, p.query) for p in self.packets]
        return [
            Table(["ref", "when", "chat", "characters", "prompt"], rows),
            "`engine why REF` explains one.",
        ]


@command("Recall", "packets --limit 5")
def packets(context: Context, *, limit: PageSize = 20, page: PageNumber = 1) -> Packets:
    """List the latest prompts, and the size of the packet that each was given."""
    store = context.store
    store.flush(1)
    offset = min((page - 1) * limit, 1 << 62)
    with store.reading():
        rows = store.query("browse/packets", agent=context.agent, limit=limit + 1, offset=offset)
    listed = [
        ListedPacket(ref, datetime.fromtimestamp(at // 1000, store.zone), key and chat_name(key), *rest)
        for ref, at, key, *rest in rows
    ]
    return Packets(listed[:limit], len(listed) > limit)
