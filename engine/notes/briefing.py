"""The owner's session state and lessons."""

from engine.access import Viewer
from engine.notes.folder import Workspace
from engine.notes.lessons import lessons_for
from engine.notes.state import state_for
from engine.settings import BriefingLimits


def state_text(workspace: Workspace, limits: BriefingLimits) -> str:
    return state_for(workspace, Viewer("main", workspace.root), limits)


def lessons_text(workspace: Workspace, limits: BriefingLimits) -> str:
    return lessons_for(workspace, Viewer("main", workspace.root), limits)
