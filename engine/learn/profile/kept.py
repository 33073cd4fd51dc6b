"""Keeps the judged profile between one page and the next, for as long as nothing can have changed it."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby

from engine.learn.profile.entries import ProfileEntry, profile_entries
from engine.learn.profile.subjects import Subject
from engine.notes.folder import Workspace
from engine.store.database import Store

# A connection's data_version counts only the others' commits. This thread's connection makes none.
_onlooker = ThreadPoolExecutor(1, "data-version")


def entries_by_subject(workspace: Workspace, agent: str) -> dict[Subject, tuple[ProfileEntry, ...]]:
    """Call it outside a transaction, whose snapshot could be older than the revision."""
    return dict(_judged(workspace, agent, _revision(workspace.store)))


def _revision(store: Store) -> object:
    commits = _onlooker.submit(lambda: store.connection.pragma("data_version")).result()
    return commits, store.query("profile/count_expired", now=store.now())[0], store.zone


@lru_cache(maxsize=1)
def _judged(workspace: Workspace, agent: str, _revision: object) -> dict[Subject, tuple[ProfileEntry, ...]]:
    grouped = groupby(profile_entries(workspace, agent), lambda entry: entry.subject)
    return {subject: tuple(entries) for subject, entries in grouped}
