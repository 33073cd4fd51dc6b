"""What the model can see without being told, and so what a packet must leave out."""

import zlib
from dataclasses import dataclass
from functools import cached_property

from engine.access import Viewer
from engine.notes.folder import workspace_id
from engine.notes.format.layout import SESSION_STATE, role_of
from engine.recall.ranking import Candidate
from engine.store.database import Store
from engine.text.split import on_one_line

_HEAD_SHARE = 0.7  # what the host keeps of the start of a file that is over its limit


@dataclass(frozen=True)
class Window:
    session: str | None = None
    since: int = 0  # the time of the first message still in it; a reset counts by itself
    refs: frozenset[str] = frozenset()  # those of the packets still in it
    memory_md_chars: int = 0  # how much of MEMORY.md the host puts in the system prompt
    quoted: str = ""  # other text in it, such as the summary


@dataclass(frozen=True)
class VisibleContext:
    store: Store
    viewer: Viewer
    window: Window

    def live_passages(self) -> tuple[int, int]:
        rows = self.store.query(
            "recall/live_passages",
            agent=self.viewer.agent,
            session=self.window.session,
            audience=self.viewer.audience,
            since=self.window.since,
        )
        return rows[0] if rows else (0, 0)

    def includes(self, found: Candidate) -> bool:
        if (
            found.path == "MEMORY.md"
            and self.window.memory_md_chars
            and (found.line or 0) <= self._injected_lines
        ):
            return True
        if found.path and role_of(found.path) == SESSION_STATE:  # it has a section of its own
            return True
        return (
            quoted_as(found.ref, found.text) in self.window.refs
            or on_one_line(found.text) in self.window.quoted
        )

    @cached_property
    def _injected_lines(self) -> int:
        workspace = workspace_id(self.store, self.viewer.workspace)
        [(content,)] = self.store.query("recall/memory_file", workspace=workspace)
        text, limit = str(content, "utf-8", "replace"), self.window.memory_md_chars
        return text.count("\n") + 1 if len(text) <= limit else text.count("\n", 0, int(limit * _HEAD_SHARE))


def quoted_as(ref: str, text: str) -> str:
    """How a window remembers a line. A ref alone would not do: a fact keeps its ref when it is edited."""
    return f"{ref}#{zlib.crc32(text.encode()):x}"
