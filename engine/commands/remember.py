from dataclasses import dataclass, field
from typing import Annotated

from engine.commands import Reason
from engine.conflicts.chat import correct_message
from engine.conflicts.finding import check_new_fact
from engine.conflicts.listing import OpenConflict, open_conflicts
from engine.context import Context
from engine.refs import RefKind, id_in
from engine.registry import command
from engine.report import Result
from engine.text.redact import redaction_notice
from engine.workspace.facts import get_fact
from engine.workspace.matching import Alike
from engine.workspace.remember import Outcome
from engine.workspace.remember import remember as write_fact
from engine.workspace.statement import Statement
from engine.workspace.vocabulary import Action, Category, Priority, Sharing


@dataclass
class Remembered(Result):
    ref: str | None
    action: Action
    path: str | None
    superseded: list[str]
    alike: list[Alike]
    reason: str | None
    audit: str | None
    conflicts: list[str] = field(default_factory=list)  # the refs of those that it is in


@command(
    "Markdown memory",
    'remember "The boiler is serviced every March"',
    'remember "Repainting the shed" --priority P1',
    'remember "My editor is Helix" --key editor',
    'remember "The dentist is on Friday" --replaces m12',
    arguments=("text",),
)
def remember(
    context: Context,
    text: Annotated[str, "The fact, in words that will make sense on their own."],
    *,
    priority: Annotated[Priority | None, "P0 is permanent, and the default. P1 lasts 90 days, P2 30."] = None,
    key: Annotated[str | None, "A name for the fact. An earlier fact with this key is superseded."] = None,
    replaces: Annotated[str | None, "The fact or message that this corrects, such as f3 or m12."] = None,
    category: Annotated[Category | None, "By default it is told from the words."] = None,
    topic: Annotated[str | None, "File it in memory/topics/<topic>.md, not in MEMORY.md."] = None,
    title: Annotated[str | None, "Write it as a section with this title, in Mars's form."] = None,
    guild: Annotated[str | None, "The Mars guild that it belongs to."] = None,
    scope: Annotated[Sharing | None, "`shared` shows it in every chat; `private` to this agent only."] = None,
    importance: Annotated[float | None, "From 0 to 1. It slows a fact's decay; 0.5 by default."] = None,
    reason: Reason = "",
) -> Remembered:
    """Write a fact to the Markdown. A correction moves the old value to the archive."""
    if (project := context.key.project) and not (guild or scope or replaces):
        guild, scope, topic = project, "shared", topic or project
    statement = Statement(
        text,
        priority=priority,
        category=category,
        topic=topic,
        key=key,
        title=title,
        agent=context.agent if guild or scope == "private" else None,
        guild=guild,
        scope=scope,
        importance=importance,
    )
    notes, cause = context.notes, context.cause("remember", reason)
    if message_id := id_in(replaces or "", RefKind.MESSAGE):
        outcome = correct_message(notes, cause, context.agent, message_id, statement)
    else:
        outcome = write_fact(notes, cause, statement, replaces=replaces)
    if outcome.ref is None:
        return Remembered(**vars(outcome), issues=[f"Not remembered: {outcome.reason}"])
    fact = get_fact(notes, outcome.ref)
    check_new_fact(notes, fact)
    conflicts = open_conflicts(notes, fact.id)
    details = [
        *_told(outcome),
        *([f"Corrects m{message_id}"] if message_id else []),
        *map(_warning, conflicts),
        *redaction_notice(text, title),
    ]
    return Remembered(**vars(outcome), conflicts=[each.ref for each in conflicts], details=details)


def _warning(conflict: OpenConflict) -> str:
    return (
        f"{conflict.earlier.ref} and {conflict.later.ref} may conflict. If the later one replaces "
        f"{conflict.earlier.text!r:.100}, run `engine conflicts {conflict.ref} --keep later`"
    )


def _told(outcome: Outcome) -> list[str]:
    verb = {"skip_duplicate": "Already remembered", "renew": "Renewed"}.get(outcome.action, "Remembered")
    lines = [f"{verb} as {outcome.ref} in {outcome.path}"]
    for other in outcome.alike:
        relation = "Supersedes" if other.ref in outcome.superseded else "Similar to, and kept beside,"
        lines.append(f"{relation} {other.ref}: {other.preview}")
    return lines
