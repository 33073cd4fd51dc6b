"""Commands that add, correct, list, promote and expire facts."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated

from engine.api.base import DryRun
from engine.api.command import command
from engine.api.markdown import MarkdownCommands, Reason
from engine.declared import Positive
from engine.report import Result, Table
from engine.workspace.vocabulary import Action, Category, Priority, Sharing, Tier

if TYPE_CHECKING:
    from engine.workspace.conflicts import Alike
    from engine.workspace.listing import ListedFact
    from engine.workspace.remember import Outcome


@dataclass
class Remembered(Result):
    ref: str | None
    action: Action
    path: str | None
    superseded: list[str]
    alike: list["Alike"]
    reason: str | None
    audit: str | None


@dataclass
class Facts(Result):
    facts: list["ListedFact"]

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


@dataclass
class Promoted(Result):
    path: str
    audit: str | None


@dataclass
class Swept(Result):
    archived: int
    refs: list[str]
    audit: str | None


class FactCommands(MarkdownCommands):
    @command(
        "Markdown memory",
        'remember "The boiler is serviced every March"',
        'remember "Repainting the shed" --priority P1',
        'remember "My editor is Helix" --key editor',
        arguments=("text",),
    )
    def remember(
        self,
        text: Annotated[str, "The fact, in words that will make sense on their own."],
        *,
        priority: Annotated[
            Priority | None, "P0 is permanent, and the default. P1 lasts 90 days, P2 30."
        ] = None,
        key: Annotated[
            str | None, "A name for the fact. An earlier fact with this key is superseded."
        ] = None,
        replaces: Annotated[str | None, "The ref of a fact that this corrects, such as f3."] = None,
        category: Annotated[Category | None, "By default it is told from the words."] = None,
        topic: Annotated[str | None, "File it in memory/topics/<topic>.md, not in MEMORY.md."] = None,
        title: Annotated[str | None, "Write it as a section with this title, in Mars's form."] = None,
        guild: Annotated[str | None, "The Mars guild that it belongs to."] = None,
        scope: Annotated[
            Sharing | None, "`shared` shows it in every chat; `private` to this agent only."
        ] = None,
        importance: Annotated[float | None, "From 0 to 1. It slows a fact's decay; 0.5 by default."] = None,
        reason: Reason = "",
    ) -> Remembered:
        """Write a fact to the Markdown. A correction moves the old value to the archive."""
        from engine.workspace.remember import remember
        from engine.workspace.statement import Statement

        statement = Statement(
            text,
            priority=priority,
            category=category,
            topic=topic,
            key=key,
            title=title,
            agent=self.agent if guild or scope == "private" else None,
            guild=guild,
            scope=scope,
            importance=importance,
        )
        outcome = remember(self.notes, self.cause("remember", reason), statement, replaces=replaces)
        return Remembered(**vars(outcome), details=_told(outcome))

    @command(
        "Markdown memory",
        "facts --category preference",
        "facts f3",
        "facts --as-of 2026-03-04",
        arguments=("ref",),
    )
    def facts(
        self,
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
    ) -> Facts:
        """List the facts that hold, or one fact's history."""
        from engine.workspace.listing import FactFilter, history_of, list_facts
        from engine.workspace.statement import normal_key
        from engine.workspace.sync import sync

        notes = self.notes
        sync(notes)
        wanted = FactFilter(
            None, key and normal_key(key), priority, category, topic, guild, tier, include_history
        )
        listed = history_of(notes, ref) if ref else list_facts(notes, wanted, as_of)
        matching = [
            fact for fact in listed if query.casefold() in f"{fact.title or ''} {fact.text}".casefold()
        ]
        shown = matching[:limit]
        return Facts(shown, details=[f"{len(shown)} of {len(matching)} shown"] if shown != matching else [])

    @command("Markdown memory", "promote f3 --to SOUL.md", "promote ERR-20260304-001", arguments=("ref",))
    def promote(
        self,
        ref: Annotated[str, "A fact (f3), a place in a document (d5:12) or a Codex record's id."],
        *,
        to: Annotated[str | None, "A file in the workspace. A record's default is its Promote-To."] = None,
        reason: Reason = "",
    ) -> Promoted:
        """Copy a memory to the end of another file, such as SOUL.md, AGENTS.md, TOOLS.md or a topic."""
        from engine.workspace.promote import promote

        changed = promote(self.notes, self.cause("promote", reason), ref, to)
        detail = (
            f"Promoted {ref} to {changed.result}"
            if changed.audit
            else f"{ref} is already in {changed.result}"
        )
        return Promoted(changed.result, changed.audit, details=[detail])

    @command("Markdown memory", "janitor --dry-run")
    def janitor(self, *, dry_run: DryRun = False) -> Swept:
        """Move expired entries, with their children, to memory/archive/, and ensure today's log."""
        from engine.workspace.archive import archive_expired, expired_facts
        from engine.workspace.daily import write_daily_log

        notes = self.notes
        if dry_run:
            expired, audit = expired_facts(notes), None
        else:
            changed = archive_expired(notes, self.cause("janitor", "past their last day"))
            expired, audit = changed.result, changed.audit
            write_daily_log(notes, self.cause("daily-log"))
        summary = f"{'archive' if dry_run else 'archived'} {len(expired)} expired memory entries"
        places = [f"{fact.ref} {fact.path}:{fact.line}" for fact in expired]
        return Swept(len(expired), [fact.ref for fact in expired], audit, details=[summary, *places])


def _standing(fact: "ListedFact") -> str:
    if fact.status == "current":
        return f"until {fact.valid_until[:10]}" if fact.valid_until else "always"
    return f"{fact.status} {(fact.valid_until or '')[:10]}"


def _told(outcome: "Outcome") -> list[str]:
    if outcome.action == "filtered":
        return [f"Not remembered: {outcome.reason}"]
    verb = {"skip_duplicate": "Already remembered", "renew": "Renewed"}.get(outcome.action, "Remembered")
    lines = [f"{verb} as {outcome.ref} in {outcome.path}"]
    for other in outcome.alike:
        relation = "Supersedes" if other.ref in outcome.superseded else "Similar to, and kept beside,"
        lines.append(f"{relation} {other.ref}: {other.preview}")
    return lines
