"""The record of what a job has dealt with, which is why a second run changes nothing."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from engine.store.maintenance_models import Handled
from engine.text.terms import terms
from engine.workspace.folder import Workspace

Job = Literal["syns", "review"]


def fingerprint(text: str) -> str:
    """Equal for the same words in the same order, whatever their case, inflection and punctuation."""
    return hashlib.sha256(" ".join(terms(text, keep_stop_words=True)).encode()).hexdigest()[:16]


def is_handled(workspace: Workspace, job: Job, mark: str) -> bool:
    with workspace.store.reading():
        return Handled.get_or_none(workspace=workspace.name, job=job, mark=mark) is not None


def set_handled(workspace: Workspace, job: Job, marks: Iterable[str]) -> None:
    with workspace.store.writing():
        for mark in marks:
            Handled.insert(workspace=workspace.name, job=job, mark=mark).on_conflict_replace().execute()
