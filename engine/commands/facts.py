"""Saving facts, listing them, and taking a change back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated

from engine.access import EVERYWHERE, OWNER, PROJECT
from engine.clients.sessions import project_of
from engine.commands import Reason
from engine.commands.registry import command
from engine.common.declared import Positive
from engine.common.paging import PageNumber, page_of
from engine.common.refs import RefKind, id_in
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError, NotAllowed, NotFound, StoreError
from engine.learn.conflicts.chat import correct_message
from engine.learn.conflicts.finding import check_new_fact
from engine.learn.conflicts.listing import OpenConflict, open_conflicts
from engine.notes.edit import editing
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.matching import Alike
from engine.notes.edit.promote import promote as copy_to_file
from engine.notes.edit.remember import Outcome
from engine.notes.edit.remember import remember as write_fact
from engine.notes.edit.undo import undo as reverse_change
from engine.notes.format.dating import stamp
from engine.notes.format.statement import Statement, normal_key
from engine.notes.format.vocabulary import Action, Category, Priority, Sharing, Tier
from engine.notes.listing import FactFilter, ListedFact, history_of, list_facts
from engine.notes.other_agents import is_private_to_another
from engine.notes.sync.facts import get_fact
from engine.notes.sync.syncing import sync
from engine.store.audit import digests_of
from engine.store.models import Audit, AuditHunk, Fact
from engine.text.redact import redaction_notice

ForProject = Annotated[bool, "For the project of the current folder, and your own chats."]
ForEverywhere = Annotated[bool, "For every project and your own chats, but no group."]


def chosen_audience(context: Context, project: bool, everywhere: bool) -> str:
    """A coding client writes to its own project, whatever it asks."""
    if project and everywhere:
        raise InputError("choose --project or --everywhere, not both")
    if context.viewer.project:
        return context.viewer.audience
    if project:
        return PROJECT + project_of(Path.cwd())
    return EVERYWHERE if everywhere else OWNER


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
    "Remembering and forgetting",
    'remember "The boiler is serviced every March"',
    'remember "Repainting the shed" --priority P1',
    'remember "My editor is Helix" --key editor',
    'remember "The dentist is on Friday" --replaces m12',
    arguments=("text",),
    guests=True,
)
def remember(
    context: Context,
    text: Annotated[str, "The fact, in words that will make sense on their own."],
    *,
    project: ForProject = False,
    everywhere: ForEverywhere = False,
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
    context.viewer.refuse_guest()
    audience = chosen_audience(context, project, everywhere)
    if context.viewer.project and replaces and not context.viewer.sees_personal:
        raise NotAllowed("a coding client may not do this")
    statement = Statement(
        text,
        priority=priority,
        category=category,
        topic=topic,
        key=key,
        title=title,
        agent=context.agent if guild or scope == "private" else None,
        guild=guild,
        scope="everywhere" if audience == EVERYWHERE else scope,
        importance=importance,
    )
    if audience.startswith(PROJECT) and (project or not replaces):
        statement = statement.for_project(audience.removeprefix(PROJECT))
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
    "Remembering and forgetting",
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


@dataclass
class Pinned(Result):
    ref: str
    audit: str | None  # None if it was permanent already


@command("Remembering and forgetting", "pin f3", arguments=("ref",))
def pin(context: Context, ref: Annotated[str, "A fact, such as f3."], *, reason: Reason = "") -> Pinned:
    """Make a fact permanent, so that it never expires. Its words stay as they are."""
    notes = context.notes

    def make_permanent(pages: Pages) -> str:
        fact = get_fact(notes, ref)
        if fact.archived:
            raise InputError(f"{fact.ref} is already history; remember it afresh")
        page, entry = editing.find_entry(pages, fact)
        if fact.priority != "P0":
            editing.retag(page, entry, "P0", context.store.today())
        return fact.ref

    changed = change(notes, context.cause("pin", reason), make_permanent)
    told = "is now permanent" if changed.audit else "was permanent already"
    return Pinned(changed.result, changed.audit, details=[f"{changed.result} {told}"])


@dataclass
class Promoted(Result):
    path: str
    audit: str | None


@command(
    "Remembering and forgetting", "promote f3 --to SOUL.md", "promote ERR-20260304-001", arguments=("ref",)
)
def promote(
    context: Context,
    ref: Annotated[str, "A fact (f3), a place in a document (d5:12) or a Codex record's id."],
    *,
    to: Annotated[str | None, "A file in the workspace. A record's default is its Promote-To."] = None,
    reason: Reason = "",
) -> Promoted:
    """Copy a memory to the end of another file, such as SOUL.md, AGENTS.md or a topic."""
    changed = copy_to_file(context.notes, context.cause("promote", reason), ref, to)
    detail = (
        f"Promoted {ref} to {changed.result}" if changed.audit else f"{ref} is already in {changed.result}"
    )
    promoted = Promoted(changed.result, changed.audit, details=[detail])
    if changed.result == "TOOLS.md":
        promoted.details.append("OpenClaw no longer shows TOOLS.md to the model; a rule belongs in AGENTS.md")
    return promoted


_MOST_FACTS = 3


@dataclass(frozen=True)
class ChangedFact:
    text: str
    is_history: bool  # by now


@dataclass(frozen=True)
class ChangeRow:
    ref: str
    at: str
    actor: str
    action: str
    reason: str
    refs: list[str]
    files: list[str]
    undone_by: str | None
    facts: list[ChangedFact]  # the first few among `refs`
    can_undo: bool


@dataclass
class History(Result):
    changes: list[ChangeRow]
    more: bool = False

    def show(self) -> Iterable[str | Table]:
        if not self.changes:
            return ["No changes yet."]
        rows = []
        for row in self.changes:
            action = f"{row.action} (undone by {row.undone_by})" if row.undone_by else row.action
            rows.append([row.ref, row.at, row.actor, action, " ".join([*row.refs, *row.files]), row.reason])
        return [Table(["ref", "when", "who", "what", "where", "why"], rows)]


@command("Remembering and forgetting", "history --limit 5")
def history(
    context: Context, *, limit: Annotated[Positive, "The most changes to list."] = 20, page: PageNumber = 1
) -> History:
    """List the changes that the engine made, newest first."""
    rows = Audit.select().where(Audit.workspace.in_([context.notes.name, ""])).order_by(Audit.id.desc())
    with context.store.reading():
        shown, more = page_of(rows.limit(min(page * limit + 1, 1 << 62)), page, limit)
        return History([_described(row, context.agent) for row in shown], more)


def _described(row: Audit, agent: str) -> ChangeRow:
    undone_by = f"a{row.undone_by}" if row.undone_by else None
    refs, files = row.refs.split(), list(digests_of(row))
    ids = [fact_id for ref in refs if (fact_id := id_in(ref, RefKind.FACT))][:_MOST_FACTS]
    facts = Fact.select().where(Fact.id.in_(ids), Fact.text != "").order_by(Fact.id.desc())
    shown = [
        ChangedFact(fact.text, bool(fact.archived))
        for fact in facts
        if not is_private_to_another(agent, fact.agent, fact.scope)
    ]
    can_undo = not undone_by and AuditHunk.select().where(AuditHunk.audit_id == row.id).exists()
    return ChangeRow(
        row.ref, stamp(row.at), row.actor, row.action, row.reason, refs, files, undone_by, shown, can_undo
    )


@dataclass
class Undone(Result):
    undone: str
    audit: str | None


@command("Remembering and forgetting", "undo", "undo a9", arguments=("ref",))
def undo(
    context: Context, ref: Annotated[str | None, "A change from `history`. By default, the latest."] = None
) -> Undone:
    """Reverse one change to the Markdown. It is refused if the same lines have been edited since."""
    changed = reverse_change(context.notes, context.actor, ref)
    row = changed.result
    detail = f"Undid {row.ref} ({row.action}) in {', '.join(digests_of(row))}"
    return Undone(row.ref, changed.audit, details=[detail])
