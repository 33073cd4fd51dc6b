from dataclasses import dataclass
from typing import Annotated

from engine.commands import Reason
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.workspace.conflicts import Alike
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


@command(
    "Markdown memory",
    'remember "The boiler is serviced every March"',
    'remember "Repainting the shed" --priority P1',
    'remember "My editor is Helix" --key editor',
    arguments=("text",),
)
def remember(
    context: Context,
    text: Annotated[str, "The fact, in words that will make sense on their own."],
    *,
    priority: Annotated[Priority | None, "P0 is permanent, and the default. P1 lasts 90 days, P2 30."] = None,
    key: Annotated[str | None, "A name for the fact. An earlier fact with this key is superseded."] = None,
    replaces: Annotated[str | None, "The ref of a fact that this corrects, such as f3."] = None,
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
    outcome = write_fact(context.notes, context.cause("remember", reason), statement, replaces=replaces)
    if outcome.action == "filtered":
        return Remembered(**vars(outcome), issues=[f"Not remembered: {outcome.reason}"])
    return Remembered(**vars(outcome), details=_told(outcome))


def _told(outcome: Outcome) -> list[str]:
    verb = {"skip_duplicate": "Already remembered", "renew": "Renewed"}.get(outcome.action, "Remembered")
    lines = [f"{verb} as {outcome.ref} in {outcome.path}"]
    for other in outcome.alike:
        relation = "Supersedes" if other.ref in outcome.superseded else "Similar to, and kept beside,"
        lines.append(f"{relation} {other.ref}: {other.preview}")
    return lines
