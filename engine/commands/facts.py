from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from engine.context import Context
from engine.declared import Positive
from engine.errors import NotFound, StoreError
from engine.paging import PageNumber, page_of
from engine.registry import command
from engine.report import Result, Table
from engine.workspace.listing import FactFilter, ListedFact, history_of, list_facts
from engine.workspace.other_agents import is_private_to_another
from engine.workspace.statement import normal_key
from engine.workspace.sync import sync
from engine.workspace.vocabulary import Category, Priority, Tier


@dataclass
class Facts(Result):
    facts: list[ListedFact]
    more: bool = False

    def show(self) -> Iterable[str | Table]:
        rows = [
            [
                fact.ref,
                fact.priority,
                fact.category,
                fact.key or "",
                fact.stated or "",
                _standing(fact),
                fact.text,
            ]
            for fact in self.facts
        ]
        table = Table(["ref", "priority", "category", "key", "stated", "holds", "text"], rows)
        return [table, *self.details] if rows else ["No matching facts."]


@command(
    "Markdown memory",
    "facts --category preference",
    "facts f3",
    "facts --as-of 2026-03-04",
    arguments=("ref",),
)
def facts(
    context: Context,
    ref: Annotated[str | None, "One fact, to show every value it has had."] = None,
    *,
    query: Annotated[str, "Only those that contain this text."] = "",
    priority: Annotated[Priority | None, "Only those of this priority."] = None,
    category: Annotated[Category | None, "Only those of this category."] = None,
    topic: Annotated[str | None, "Only those of this topic."] = None,
    key: Annotated[str | None, "Only those with this key."] = None,
    guild: Annotated[str | None, "Only those of this Mars guild."] = None,
    tier: Annotated[Tier | None, "Only those of this tier."] = None,
    include_history: Annotated[bool, "Also list expired and superseded facts."] = False,
    as_of: Annotated[date | None, "List what held at the end of this day."] = None,
    limit: Annotated[Positive | None, "The most facts to list."] = None,
    page: PageNumber = 1,
) -> Facts:
    """List the facts that hold, or one fact's history."""
    notes = context.notes
    notes.require_folder()
    issues = []
    try:
        sync(notes)
    except (NotFound, StoreError) as error:  # an empty folder or a full disk: the stored facts can be listed
        issues.append(str(error))
    wanted = FactFilter(
        None, key and normal_key(key), priority, category, topic, guild, tier, include_history
    )
    listed = history_of(notes, ref) if ref else list_facts(notes, wanted, as_of)
    listed = [fact for fact in listed if not is_private_to_another(context.agent, fact.agent, fact.scope)]
    matching = [fact for fact in listed if query.casefold() in f"{fact.title or ''} {fact.text}".casefold()]
    shown, more = page_of(matching, page, limit or len(matching))
    details = [f"{len(shown)} of {len(matching)} shown"] if shown != matching else []
    return Facts(shown, more, details=details, issues=issues)


def _standing(fact: ListedFact) -> str:
    if fact.status == "current":
        return f"until {fact.valid_until[:10]}" if fact.valid_until else "always"
    return f"{fact.status} {(fact.valid_until or '')[:10]}"
