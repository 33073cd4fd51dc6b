"""Is each workspace where it was, and free of clashes?"""

from collections.abc import Iterator
from pathlib import Path

from engine.common.findings import Finding
from engine.errors import NotFound
from engine.folders.attached import unfollowed_links
from engine.notes.folder import Workspace
from engine.notes.sync.identity import known_workspaces
from engine.notes.sync.syncing import require_present, unresolved_conflicts
from engine.store.database import Store


def workspace_checks(store: Store, logs: Path) -> Iterator[Finding]:
    for known in known_workspaces(store):
        if not known.has_files:
            continue
        if not known.root.is_dir():
            message = (
                f"{known.root} is not there; its stored files are kept, and will follow it if it has moved"
            )
            yield Finding("workspace", "warning", message)
            continue
        workspace = Workspace(store, known.root, logs)
        try:
            require_present(workspace)
        except NotFound as error:
            yield Finding("workspace", "failure", str(error))
        for warning in [*unresolved_conflicts(workspace), *unfollowed_links(workspace)]:
            yield Finding("workspace", "warning", warning)
