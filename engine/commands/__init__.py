"""The commands, in a module for each subject. Here are the parameters that several share."""

from pathlib import Path
from typing import Annotated

from engine.common.declared import Positive

DryRun = Annotated[bool, "Show what would be done, and change nothing."]
PageNumber = Annotated[Positive, "Which page of the list."]
PageSize = Annotated[Positive, "How many to a page."]
Reason = Annotated[str, "Why, for `engine history`."]
SessionId = Annotated[str | None, "The host's id of the session."]
# `invoke` makes it the caller's, so a command reads `Context.key`.
SessionKeyText = Annotated[str | None, "The host's key of the session, which decides the audience."]
Source = Annotated[Path | None, "A JSONL transcript."]
