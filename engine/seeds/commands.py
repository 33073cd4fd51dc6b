"""The commands that exist only for Moon's scripts."""

from typing import Annotated, Literal

from engine.access import OWNER, SessionKey
from engine.chats.record import Recorded, find_session
from engine.commands.recording import record, recorded_session
from engine.commands.registry import DryRun, SessionId, SessionKeyText, Source, command
from engine.common.report import Result
from engine.context import Context
from engine.seeds.names import LIBRARY, hot_collection
from engine.turn.prepare import compactor_for


class Projected(Result):
    session_id: str
    collection: str
    passages: int


@command("project --source chat.jsonl --lane library", ordered=True)
def project(
    context: Context,
    source: Source = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    lane: Annotated[Literal["hot", "library", "lib"], "The collection to name in the report."] = "hot",
    dry_run: DryRun = False,
) -> Projected:
    """Bring a session's passages up to date. Recording does this too."""
    recorded = record(context, source, session_id=session_id, dry_run=dry_run) if source else Recorded()
    name = recorded.session_id or recorded_session(context, session_id).name
    with context.store.reading():
        session = find_session(context.agent, name)
        [(count,)] = context.store.query("chats/passage_count", session_id=session and session.id)
    collection = hot_collection(name) if lane == "hot" else LIBRARY
    details = [f"Passages of session {name} in {collection}: {count:,}."]
    return Projected(name, collection, count, details=details, issues=recorded.issues)


class Cleansed(Result):
    summary: str
    ref: str
    method: str
    session_id: str = ""
    fallback: str = ""  # why no model wrote it

    def show(self) -> list[str]:
        by = f"Summarised by: {self.method}" + (f" ({self.fallback})" if self.fallback else "")
        return [self.summary, "", by] if self.summary else ["Nothing was changed."]


@command("cleanse", "cleanse --source chat.jsonl --dry-run")
def cleanse(
    context: Context,
    source: Source = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    dry_run: DryRun = False,
) -> Cleansed:
    """Summarise a session now. If it is long, the summary also replaces its older turns.

    A dry run calls no model. It shows the local summary, or what a source would add.
    """
    recorded = record(context, source, session_id=session_id, dry_run=dry_run) if source else Recorded()
    if source and dry_run:
        return Cleansed("", "", "", details=recorded.details, issues=recorded.issues)
    session, issues = recorded_session(context, recorded.session_id or session_id), recorded.issues
    audience = OWNER if SessionKey.parse(session.key).is_main else session.audience
    summary = compactor_for(context).summarise(session, audience, dry_run)
    return Cleansed(summary.text, summary.ref, summary.method, session.name, summary.fallback, issues=issues)
