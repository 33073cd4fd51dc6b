from engine.notes.folder import follow_agent, set_workspace_of

__all__ = ["follow_agent", "set_workspace_of"]
