from dataclasses import dataclass
from typing import Annotated, Literal

from engine.commands import DryRun, SessionId, SessionKeyText, Source
from engine.commands.record import record
from engine.context import Context
from engine.index.collections import LIBRARY, hot_collection
from engine.registry import command
from engine.report import Result
from engine.sessions.record import find_session


@dataclass
class Projected(Result):
    session_id: str
    collection: str
    passages: int

    def show(self) -> list[str]:
        return [f"Passages of session {self.session_id} in {self.collection}: {self.passages:,}."]


@command("Sessions", "project --source chat.jsonl --lane library", ordered=True)
def project(
    context: Context,
    source: Source = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    lane: Annotated[Literal["hot", "library", "lib"], "The collection to name in the report."] = "hot",
    dry_run: DryRun = False,
) -> Projected:
    """Bring a session's passages up to date. Recording does this too, so no lane ever lags."""
    recorded = record(context, source, session_id=session_id, dry_run=dry_run) if source else None
    name = recorded.session_id if recorded else context.session(session_id).name
    with context.store.reading():
        session = find_session(context.agent, name)
        [(count,)] = context.store.query("sessions/passage_count", session_id=session and session.id)
    collection = hot_collection(name) if lane == "hot" else LIBRARY
    details = [f"project.collection={collection}", f"project.passages={count}"]
    if recorded:
        return Projected(name, collection, count, details=recorded.details + details, issues=recorded.issues)
    return Projected(name, collection, count, details=details)
