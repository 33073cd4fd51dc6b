"""The commands, in a module for each subject. Here are the parameters that several share."""

from pathlib import Path
from typing import Annotated, Literal

from engine.context import SessionKeyText

__all__ = ["DryRun", "Reason", "SessionId", "SessionKeyText", "Source", "Target"]

DryRun = Annotated[bool, "Show what would be done, and change nothing."]
Reason = Annotated[str, "Why, for `engine history`."]
SessionId = Annotated[str | None, "The host's id of the session."]
Source = Annotated[Path | None, "A JSONL transcript."]
Target = Annotated[Literal["openclaw", "codex"], "`codex` means only the Markdown skill for Codex."]
