"""The profile as it is shown. Reading it runs no model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from engine.learn.profile.subjects import Subject
from engine.notes.corrections.claim import Claim
from engine.notes.corrections.judge import authority
from engine.notes.folder import Workspace


@dataclass(frozen=True)
class ProfileEntry:
    ref: str  # of the message or the fact, for `expand`, `forget` and `remember --replaces`
    subject: Subject
    text: str
    origin: Literal["chat", "notes"]
    source: str  # a message's session id, or a fact's file and line
    date: date | None  # None for a note that nothing dates


def profile_entries(workspace: Workspace, agent: str) -> list[ProfileEntry]:
    """Lists what holds about the owner, by subject, and newest first within each."""
    store = workspace.store
    rows = store.query("profile/entries", agent=agent, workspace=workspace.name, now=store.now())
    entries = [
        ProfileEntry(
            ref,
            Subject(subject),
            " ".join(text.split()),
            "chat" if ref.startswith("m") else "notes",
            source,
            None if at is None else store.day_of(at),
        )
        for ref, subject, text, source, at in rows
    ]
    places = {subject: place for place, subject in enumerate(Subject)}
    return sorted(_not_withdrawn(entries), key=lambda entry: places[entry.subject])


def _not_withdrawn(newest_first: Iterable[ProfileEntry]) -> Iterator[ProfileEntry]:
    """Leaves out what was said in chat and then plainly withdrawn. Where that is in doubt, both stay."""
    later: dict[str, list[Claim]] = defaultdict(list)
    for entry in newest_first:
        claim, handles = _read(entry.text)
        if entry.origin == "notes" or not any(authority(claim, new) for h in handles for new in later[h]):
            yield entry
        for handle in handles:
            later[handle].append(claim)


@lru_cache(maxsize=20_000)  # reading the wording takes nine tenths of the time, and few entries are new
def _read(text: str) -> tuple[Claim, tuple[str, ...]]:
    """Gives the claim, and the handles of which it must share one with a claim that withdraws it."""
    claim = Claim(text)
    return claim, tuple(filter(None, {claim.wording, claim.withdrawn, claim.setting}))
