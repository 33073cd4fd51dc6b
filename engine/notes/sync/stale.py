"""Merges what is stored under a workspace's former paths.

Such a copy arises when a folder was copied and used before the original was deleted, and from any move made
while the database still told workspaces apart by path (format 5).
"""

from pathlib import Path

from engine.notes.folder import Workspace
from engine.notes.sync.identity import KnownWorkspace, absorb, holds_workspace, known_workspaces
from engine.notes.sync.importing import Version, import_versions
from engine.notes.sync.scan import scan
from engine.store.models import Agent


def merge_stale_copies(workspace: Workspace) -> list[Path]:
    """The copy's files and passages go, and its history stays. Returns the folders they were stored under."""
    others = known_workspaces(workspace.store, besides=workspace.root)
    stale = [other for other in others if other.id != workspace.name and _is_stale_copy(workspace, other)]
    for copy in stale:
        _merge(workspace, copy)
    return [copy.root for copy in stale]


def _is_stale_copy(workspace: Workspace, other: KnownWorkspace) -> bool:
    store = workspace.store
    if not other.has_files or _may_come_back(workspace, other):
        return False
    listing = scan(other.root)
    if not all(listing.lacks(path) for path, *_ in store.query("notes/document_stamps", workspace=other.id)):
        return False
    [(shares_past,)] = store.query("notes/shared_past", workspace=workspace.name, other=other.id)
    return bool(shares_past) or holds_workspace(store, workspace.root, other.id)


def _may_come_back(workspace: Workspace, other: KnownWorkspace) -> bool:
    """A bare mount point, or the folder of another agent than this workspace's, is only away."""
    with workspace.store.reading():
        in_use = {agent.workspace for agent in Agent.select()}
    is_bare = other.root.is_dir() and not any(other.root.glob("*"))
    return is_bare or in_use >= {workspace.name, other.id}


def _merge(workspace: Workspace, copy: KnownWorkspace) -> None:
    store = workspace.store
    with store.writing():
        stored = store.query("notes/document_stamps", workspace=copy.id)
        if stored:  # unless another process was first
            former = Workspace(store, copy.root)
            import_versions(former, [Version(path, None) for path, *_ in stored])
            store.query("notes/prepare_merge", workspace=workspace.name, stale=copy.id)
            absorb(store, workspace.name, copy.id)
