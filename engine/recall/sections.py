"""The parts of a packet that no search finds: session state, lessons, and unfinished work."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from engine.access import Viewer
from engine.notes.briefing import lessons_text, state_text
from engine.notes.folder import Workspace
from engine.recall.render import Section, one_line, quotation
from engine.settings import BriefingLimits
from engine.store.database import Store


def briefing(workspace: Workspace, limits: BriefingLimits, room: int) -> Iterator[Section]:
    """Gives the session state and the lessons, within their limits and a share of the packet's `room`."""
    limits = replace(
        limits,
        state_chars=min(limits.state_chars, room * 2 // 3),
        lesson_chars=min(limits.lesson_chars, room // 5),
    )
    for title, body in (
        ("Session State", state_text(workspace, limits)),
        ("Lessons", lessons_text(workspace, limits)),
    ):
        if body:
            yield Section(title, body, (f"{title}:{zlib.crc32(body.encode()):x}",))


def resumed_work(store: Store, viewer: Viewer, session: str | None) -> Iterator[Section]:
    from engine.chats.compaction.resume import unfinished_work  # its patterns are slow to compile

    for title, group in groupby(unfinished_work(store, viewer, session), lambda line: line.section):
        work = list(group)
        lines = (
            quotation(w.ref, f"{store.day_of(w.at)} {one_line(w.speaker)}", one_line(w.text)) for w in work
        )
        yield Section(title, "\n".join(lines), tuple(f"work:{line.ref}" for line in work))
