"""Saving facts, listing them, and correcting or removing a statement."""

from collections.abc import Iterable
from dataclasses import field
from datetime import date
from typing import Annotated

from engine.access import EVERYWHERE, OWNER, PROJECT
from engine.clients.projects import callers_place, callers_project, project_of
from engine.commands.registry import PageNumber, Reason, command
from engine.common.declared import Positive
from engine.common.report import Result, Table, page_of
from engine.context import Context
from engine.errors import InputError, NotFound, StoreError
from engine.learn.conflicts import OpenConflict, check_new_fact, open_conflicts
from engine.learn.profile.entries import read_briefly
from engine.notes.edit import editing, retiring
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.promote import promote as copy_to_file
from engine.notes.edit.remember import Outcome
from engine.notes.edit.remember import remember as write_fact
from engine.notes.folder import get_fact
from engine.notes.format.statement import Category, Priority, Sharing, Statement, normal_key
from engine.notes.listing import FactFilter, ListedFact, Tier, history_of, list_facts, readers_of
from engine.notes.statements import Ambiguous, Occurrence, places_of, wording
from engine.notes.sync.syncing import sync
from engine.store.projects import all_projects
from engine.text.redact import redaction_notice, without_private

ForProject = Annotated[bool, "For the project of the current folder, and your own chats."]
ForEverywhere = Annotated[bool, "For every project and your own chats, but no group."]

Which = Annotated[str, "Some of its words, where the ref has several sentences."]
StatementRef = Annotated[str, "A fact, a sentence of a message or a line of a note: f3, m12:2 or d5:12."]

_CATCH_UP_SECS = 0.3
_REFUSALS: dict[str | None, str] = {
    "too_short": "that is too short to make sense later; write it as a sentence",
    "greeting": "that is only a greeting",
}


def chosen_audience(context: Context, project: bool, everywhere: bool) -> str:
    """A coding client writes to its own project, whatever it asks."""
    if project and everywhere:
        raise InputError("choose --project or --everywhere, not both")
    if context.viewer.project:
        return context.viewer.audience
    if project:
        return PROJECT + callers_project(context)
    return EVERYWHERE if everywhere else OWNER


class Remembered(Outcome, Result):
    conflicts: list[str] = field(default_factory=list)  # the refs of those that it is in
    places: list[Occurrence] = field(default_factory=list)  # where the statement that it replaces stood
    left_out: list[str] = field(default_factory=list)  # says so, if the text was not saved whole


@command(
    'remember "The boiler is serviced every March"',
    'remember "Repainting the shed" --priority P1',
    'remember "My editor is Helix" --key editor',
    'remember "This repository uses pnpm" --project',
    'remember "The dentist is on Friday" --replaces m12',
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
    replaces: Annotated[str | None, "What this corrects, such as f3, m12 or its sentence m12:2."] = None,
    category: Annotated[Category | None, "By default it is told from the words."] = None,
    topic: Annotated[str | None, "File it in memory/topics/<topic>.md, not in MEMORY.md."] = None,
    title: Annotated[str | None, "Write it as a section with this title."] = None,
    circle: Annotated[str | None, "The project's id, or the adapter's circle, that it belongs to."] = None,
    scope: Annotated[Sharing | None, "`shared` shows it in every chat; `private` to this agent only."] = None,
    importance: Annotated[float | None, "From 0 to 1; 0.5 by default. It has no bearing on recall."] = None,
    reason: Reason = "",
) -> Remembered:
    """Write a fact to the Markdown. A correction retires the old statement wherever it was said."""
    notes, viewer, cause = context.notes, context.viewer, context.cause("remember", reason)
    viewer.refuse_guest()
    audience = chosen_audience(context, project, everywhere)
    statement = Statement(
        text,
        priority=priority,
        category=category,
        topic=topic,
        key=key,
        title=title,
        agent=context.agent if circle or scope == "private" else None,
        circle=circle,
        scope="everywhere" if audience == EVERYWHERE else scope,
        importance=importance,
    )
    if audience.startswith(PROJECT) and (project or circle or scope or not replaces):
        statement = statement.for_project(audience.removeprefix(PROJECT))
    replaced, unsure = [], []
    if replaces:
        try:
            replaced = _places(context, replaces, text)
            if replaced[0].is_in_fact and wording(replaced[0].text) == wording(text):  # the rest was deleted
                replaced = _places(context, replaced[0].ref, "")
        except Ambiguous as error:
            unsure, statement = [f"Nothing was replaced: {error}"], statement.for_project(viewer.project)
    if replaced:
        outcome = retiring.correct(notes, viewer, cause, replaced, statement)
    else:
        outcome = write_fact(notes, cause, statement)
    if outcome.ref is None:
        why = _REFUSALS.get(outcome.reason, "that states no fact")
        return Remembered(**vars(outcome), issues=[f"Not remembered: {why}."])
    fact = get_fact(notes, outcome.ref)
    check_new_fact(notes, fact)
    conflicts = open_conflicts(notes, viewer, fact.ref)
    left_out = redaction_notice(text, title)
    left_out += ["What you marked private was left out."] * (without_private(text) != text)
    details = [*_told(outcome, is_whole=not left_out), *left_out]
    details += [f"Corrects {place}" for place in replaced if not place.is_in_fact]
    details += map(_warning, conflicts)
    if readers_of(fact)[1] == OWNER and not context.caller.session_key and _is_in_project(context):
        details.append("Coding clients are not given this; --project or --everywhere would give it to them.")
    refs = [each.ref for each in conflicts]
    return Remembered(
        **vars(outcome), conflicts=refs, places=replaced, left_out=left_out, details=details, issues=unsure
    )


def _is_in_project(context: Context) -> bool:
    known = all_projects(context.store)
    return bool(known) and project_of(context.store, callers_place(context)) in known


def _places(context: Context, ref: str, hint: str) -> list[Occurrence]:
    context.viewer.refuse_guest()
    sync(context.notes)
    return places_of(context.notes, context.viewer, ref, hint)


def _warning(conflict: OpenConflict) -> str:
    return (
        f"{conflict.earlier.ref} and {conflict.later.ref} may conflict. If the later one replaces "
        f"{conflict.earlier.text!r:.100}, run `engine conflicts {conflict.ref} --keep later`"
    )


def _told(outcome: Outcome, *, is_whole: bool) -> list[str]:
    verb = {"skip_duplicate": "Already remembered", "renew": "Renewed"}.get(outcome.action, "Remembered")
    lines = [f"{verb if is_whole else 'Saved only in part,'} as {outcome.ref} in {outcome.path}"]
    for other in outcome.alike:
        relation = "Supersedes" if other.ref in outcome.superseded else "Similar to, and kept beside,"
        lines.append(f"{relation} {other.ref}: {other.preview}")
    return lines


class Places(Result):
    places: list[Occurrence]
    audit: str | None = None


@command("places m12:2")
def places(context: Context, ref: StatementRef, *, statement: Which = "") -> Places:
    """List every chat and note where a statement stands. Correcting or removing it acts on them all."""
    found = _places(context, ref, statement)
    return Places(found, details=list(map(str, found)))


@command("remove m12:2", guests=True)
def remove(context: Context, ref: StatementRef, *, statement: Which = "", reason: Reason = "") -> Places:
    """Stop recalling a statement, wherever it was said. Unlike `forget`, it can be undone."""
    found = _places(context, ref, statement)
    audit = retiring.remove(context.notes, context.cause("remove", reason), found)
    told = [*(f"Removed {place}" for place in found), f"`engine undo {audit}` takes it back"]
    return Places(found, audit, details=told if audit else ["It was removed already."])


class Facts(Result):
    facts: list[ListedFact]
    more: bool = False

    def show(self) -> Iterable[str | Table]:
        rows = [[f.ref, f.priority, f.category, f.key, f.stated, _standing(f), f.text] for f in self.facts]
        columns = ["ref", "priority", "category", "key", "stated", "holds", "text"]
        return [Table(columns, rows, if_empty="No matching facts."), *self.details]


@command("facts --category preference", "facts f3", "facts --as-of 2026-03-04")
def facts(
    context: Context,
    ref: Annotated[str | None, "One fact, to show every value it has had."] = None,
    *,
    query: Annotated[str, "Only those that contain this text."] = "",
    priority: Annotated[Priority | None, "Only those of this priority."] = None,
    category: Annotated[Category | None, "Only those of this category."] = None,
    topic: Annotated[str | None, "Only those of this topic."] = None,
    key: Annotated[str | None, "Only those with this key."] = None,
    circle: Annotated[str | None, "Only those of this project's id, or circle of the adapter's."] = None,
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
        read_briefly(context.store, context.embedder, _CATCH_UP_SECS)  # for the categories of the newest
    except (NotFound, StoreError) as error:  # an empty folder or a full disk: the stored facts can be listed
        issues.append(str(error))
    wanted = FactFilter(None, key and normal_key(key), priority, category, topic, circle, include_history)
    listed = history_of(notes, ref) if ref else list_facts(notes, wanted, as_of)
    seen = (it for it in listed if context.viewer.may_see(*readers_of(it)) and tier in (None, it.tier))
    matching = [fact for fact in seen if query.casefold() in f"{fact.title or ''} {fact.text}".casefold()]
    shown, more = page_of(matching, page, limit or len(matching))
    details = [f"{len(shown)} of {len(matching)} shown"] if shown != matching else []
    return Facts(shown, more, details=details, issues=issues)


def _standing(fact: ListedFact) -> str:
    if fact.status == "current":
        return f"until {fact.valid_until[:10]}" if fact.valid_until else "always"
    return f"{fact.status} {(fact.valid_until or '')[:10]}"


class FiledFact(Result):
    """A fact that was pinned, or copied to a file."""

    ref: str | None
    path: str | None
    audit: str | None  # None if it was so already


@command("pin f3")
def pin(context: Context, ref: Annotated[str, "A fact, such as f3."], *, reason: Reason = "") -> FiledFact:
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
    return FiledFact(changed.result, None, changed.audit, details=[f"{changed.result} {told}"])


@command("promote f3 --to SOUL.md", "promote ERR-20260304-001")
def promote(
    context: Context,
    ref: Annotated[str, "A fact (f3), a place in a document (d5:12) or a Codex record's id."],
    *,
    to: Annotated[str | None, "A file in the workspace. A record's default is its Promote-To."] = None,
    reason: Reason = "",
) -> FiledFact:
    """Copy a memory to the end of another file, such as SOUL.md, AGENTS.md or a topic."""
    changed = copy_to_file(context.notes, context.cause("promote", reason), ref, to)
    told = f"Promoted {ref} to" if changed.audit else f"{ref} is already in"
    promoted = FiledFact(ref, changed.result, changed.audit, details=[f"{told} {changed.result}"])
    if changed.result == "TOOLS.md":
        promoted.details.append("OpenClaw no longer shows TOOLS.md to the model; a rule belongs in AGENTS.md")
    return promoted
