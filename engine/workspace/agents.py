"""The workspace that an agent last used, for when neither a flag nor the host names one."""

from engine.store.models import Agent
from engine.workspace.folder import Workspace


def set_workspace_of(agent: str, notes: Workspace) -> None:
    with notes.store.reading():
        is_known = Agent.get_or_none(name=agent, workspace=notes.name)
    if not is_known:
        with notes.store.writing():
            Agent.insert(name=agent, workspace=notes.name).on_conflict_replace().execute()
