"""The packet's answer to "what do you know about me?": the profile."""

import time
from itertools import chain, groupby, zip_longest

from engine.learn.profile.entries import ProfileEntry, profile_entries
from engine.learn.profile.updating import update_profile
from engine.models.embedding.embedder import Embedder
from engine.notes.folder import Workspace
from engine.recall.render import Line, Section, quotation
from engine.store.database import Store

TITLE = "About the User"
CATCH_UP_SECS = 2


def catch_up(store: Store, embedder: Embedder) -> None:
    """Reads the latest turns, for a process that has no maintenance lane to do it."""
    deadline = time.monotonic() + CATCH_UP_SECS
    update_profile(store, embedder, lambda: time.monotonic() > deadline)


def profile_section(workspace: Workspace, agent: str, room: int) -> Section | None:
    """Takes the newest entry of each subject, then the next of each, as far as they fit in `room`."""
    entries = profile_entries(workspace, agent)
    by_subject = [list(group) for _, group in groupby(entries, lambda entry: entry.subject)]
    room -= len(f"\n## {TITLE}")
    chosen = set()
    for entry in filter(None, chain.from_iterable(zip_longest(*by_subject))):
        if (room := room - len(_line(entry)) - 1) < 0:
            break
        chosen.add(entry)
    lines = [_line(entry) for entry in entries if entry in chosen]
    refs = tuple(f"profile:{entry.ref}" for entry in entries if entry in chosen)
    return Section(TITLE, "\n".join(lines), refs) if lines else None


def adds_to(profile: Section, line: Line) -> bool:
    """Notes may hold more about the owner. What they said in chat has all been read for the profile."""
    return line.candidate.shelf == "notes" and f"profile:{line.candidate.ref}" not in profile.refs


def _line(entry: ProfileEntry) -> str:
    return quotation(entry.ref, f"{entry.date or 'undated'} {entry.subject}", entry.text)
