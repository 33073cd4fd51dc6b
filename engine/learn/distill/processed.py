"""The record of what a job has dealt with, which is why a second run changes nothing."""

from collections.abc import Iterable
from typing import Literal

from engine.notes.folder import Workspace
from engine.store.models import Handled

Job = Literal["syns", "review"]


def is_handled(workspace: Workspace, job: Job, mark: str) -> bool:
    with workspace.store.reading():
        return Handled.get_or_none(workspace=workspace.name, job=job, mark=mark) is not None


def set_handled(workspace: Workspace, job: Job, marks: Iterable[str]) -> None:
    with workspace.store.writing():
        for mark in marks:
            Handled.insert(workspace=workspace.name, job=job, mark=mark).on_conflict_replace().execute()
