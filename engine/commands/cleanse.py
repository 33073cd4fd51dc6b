from dataclasses import dataclass

from engine.access import OWNER, SessionKey
from engine.commands import DryRun, SessionId, SessionKeyText, Source
from engine.commands.record import record
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.turn.prepare import compactor_for


@dataclass
class Cleansed(Result):
    summary: str
    ref: str
    method: str

    def show(self) -> list[str]:
        return (
            [self.summary, "", f"Summarised by: {self.method}"] if self.summary else ["Nothing was changed."]
        )


@command("Sessions", "cleanse", "cleanse --source chat.jsonl --dry-run")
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
    if source and dry_run:
        recorded = record(context, source, session_id=session_id, dry_run=True)
        return Cleansed("", "", "", details=recorded.details, issues=recorded.issues)
    issues = []
    if source:
        recorded = record(context, source, session_id=session_id)
        session_id, issues = recorded.session_id, recorded.issues
    session = context.session(session_id)
    audience = OWNER if SessionKey.parse(session.key).is_main else session.audience
    summary = compactor_for(context).cleanse(session, audience, dry_run)
    details = [f"cleanse.session_id={session.name}", f"cleanse.method={summary.method}"]
    if summary.fallback:
        details.append(f"cleanse.fallback={summary.fallback}")
    return Cleansed(summary.text, summary.ref, summary.method, details=details, issues=issues)
