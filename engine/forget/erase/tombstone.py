"""A plan restated without its words: digests to know each text by, and the offsets to cut it at.

Carrying a tombstone out twice does no more than doing so once, so it serves to finish a forget that was
killed, and to repeat one on a restored backup.
"""

import msgspec

from engine.chats.blanking import MessageCut
from engine.text.edits import Edit


class LinesCut(msgspec.Struct, frozen=True, omit_defaults=True):
    line: int  # where they stood, counted from 0
    digests: tuple[str, ...]  # of each line
    edits: tuple[Edit, ...] | None = None  # None removes the lines
    spared: int = 0  # how many identical runs of lines in the file are to stay


class FileCuts(msgspec.Struct, frozen=True, omit_defaults=True):
    cuts: tuple[LinesCut, ...]
    is_removed: bool = False


class Tombstone(msgspec.Struct, frozen=True):
    token: str
    at: int
    actor: str
    ref: str | None  # that was named
    agents: list[str]
    workspace: str
    root: str  # where the workspace then was
    messages: list[MessageCut]
    files: dict[str, FileCuts]  # by the digest of the path, since a name can be a secret
    facts: list[str]  # fingerprints of those that lose any words
    whole_facts: list[str]  # and of those that go wherever they stand
    chats: list[tuple[str, str, int]]  # to summarise again: agent, session name, and when the chat began
    trimmed: list[str]
    packets: list[str]
    packets_since: int  # older packets had been pruned, so only a backup can have them
    changes: list[tuple[int, int]]  # id and time
