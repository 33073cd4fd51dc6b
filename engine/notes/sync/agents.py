"""The workspace that an agent last used, for when neither a flag nor the host names one."""

from engine.notes.folder import Workspace
from engine.notes.sync.identity import holds_workspace, known_workspaces, place
from engine.notes.sync.scan import scan
from engine.store.models import Agent


def set_workspace_of(agent: str, notes: Workspace) -> None:
    with notes.store.reading():
        is_known = Agent.get_or_none(name=agent, workspace=notes.name)
    if not is_known:
        with notes.store.writing():
            Agent.insert(name=agent, workspace=notes.name).on_conflict_replace().execute()


def follow_agent(agent: str, notes: Workspace, *, is_restored: bool = False) -> bool:
    """Takes an empty folder for the new place of an agent's workspace, if that has lost its own.

    An empty folder cannot be known by what it holds, so only a command that means to fill it may ask this.
    """
    store = notes.store
    others = [known for known in known_workspaces(store, besides=notes.root) if known.has_files]
    with store.reading():
        used = {row.name: row.workspace for row in Agent.select()}
    unclaimed = [known for known in others if known.id not in used.values()]
    own = [known for known in others if known.id == used[agent]] if agent in used else unclaimed
    if len(own) != 1 or scan(notes.root).files:
        return False
    is_new_here = is_restored or own[0].came_with_the_home
    if not is_new_here and holds_workspace(store, own[0].root, own[0].id):
        return False
    place(store, own[0].id, notes.root)
    return True
