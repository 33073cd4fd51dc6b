"""Erasing for good: a preview, and then its plan under the write lock."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from engine.chats.echoes import Echoes
from engine.commands.registry import command
from engine.common import limits
from engine.common.refs import Ref
from engine.context import Context
from engine.errors import EngineError, InputError, NotFound, StoreError
from engine.folders.attached import sync_folders
from engine.forget.erase.erasing import empty_wal, erase, finish_forgets
from engine.forget.erase.journal import JournalEntry
from engine.forget.erase.tombstone import tombstone_of
from engine.forget.find.corpus import Corpus
from engine.forget.find.plan import ForgetPlan, make_plan
from engine.forget.find.target import ForgetRequest
from engine.forget.outcome import Forgotten, clear_previews, out_of_reach, previewed, save_preview
from engine.frontends.spool import deliver_spool
from engine.notes.sync.syncing import sync
from engine.recall.query import Query
from engine.recall.ranker import Ranker
from engine.recall.ranking import Filter
from engine.seeds.moon_layout import remove_layout
from engine.store import projects
from engine.store.backups import clear_spare_backups

_UNLOCKED_ATTEMPTS = 2
_POINTS_AT_SOMETHING = re.compile(r".*\.(?:md\S*|jsonl\S*)|[a-z]\d+:\S*", re.IGNORECASE)  # if only by a slip
_STALE = "memory has changed since that preview, so nothing was erased; preview it again"
_RECENT_MS = 3_600_000
_CANDIDATES, _MOST_NEAR = 30, 10
_LEAST_SIMILARITY = 0.3  # half way from unrelated texts to related ones


@command(
    "forget boiler",
    "forget f3",
    'forget --query "passport number" --also m12',
    "forget --plan 3f9a1c2b7d4e --yes",
    "forget --session-id 5d1f8dbd --yes",
    guests=True,
)
def forget(
    context: Context,
    ref: Annotated[str | None, "A ref such as f3, m12, m12:2 or d5:12; a file; or else words."] = None,
    *,
    session_id: Annotated[str | None, "A whole session, by the host's id."] = None,
    query: Annotated[str | None, "Every sentence with these words as typed, in any letter case."] = None,
    project: Annotated[str | None, "All of a coding project, by its name or folder."] = None,
    statement: Annotated[str | None, "With a ref: only its sentence that holds these words."] = None,
    also: Annotated[list[str] | None, "Refs to erase with it, from those that a preview listed."] = None,
    plan: Annotated[str | None, "A preview's token: erase exactly what it showed, or refuse."] = None,
    yes: Annotated[bool, "Erase it. Without this, only show what would go."] = False,
) -> Forgotten:
    """Erase something for good, with its exact copies and what was derived from it. List what may belong."""
    context.viewer.refuse_guest()
    named = sum(map(bool, (ref, session_id, query, project)))
    if named > 1 or not (named or plan):
        raise InputError("name one thing to forget: a ref, some words, --session-id or --project")
    if statement and not ref:
        raise InputError("--statement picks a sentence of a ref; name that too")
    if ref and not _POINTS_AT_SOMETHING.fullmatch(ref) and not Ref.parse(ref):
        ref, query = None, ref
    limits.require_within(len(query or ""), limits.QUERY_CHARS, "the query")
    actor = context.cause("forget").actor
    ids = _ids_of(context, project) if project else ()
    request = ForgetRequest(ref, session_id, query, statement=statement, projects=ids)
    if shown := previewed(context.settings.home, plan or ""):
        request = replace(request if named else shown, previewed_to=shown.previewed_to if yes else None)
    elif not named:
        raise NotFound(f"no recent preview has the token {plan!r:.40}; preview it again")
    request = replace(request, also=(*request.also, *(also or ())))

    stuck = deliver_spool(context)
    context.store.flush()
    finish_forgets(context.store, context.settings)
    sync(context.notes)
    sync_folders(context)
    outcome = _erase(context, request, plan, actor) if yes else _preview(context, request)
    outcome.out_of_reach += map(str, stuck)
    outcome.describe()
    return outcome


def _ids_of(context: Context, project: str) -> tuple[str, ...]:
    context.access.require_owner()
    return tuple(projects.family(context.store, projects.find(context.store, project)))


def _plan(context: Context, request: ForgetRequest) -> tuple[ForgetPlan, list[str]]:
    """Also names the places that may hold the words and are not edited."""
    with context.store.reading():
        corpus = Corpus.read(context.notes, context.viewer, request.previewed_to)
        plan = make_plan(corpus, request, partial(_near_in_meaning, context))
        return plan, list(out_of_reach(context, plan))


def _near_in_meaning(context: Context, text: str) -> list[str]:
    query, only = Query.parse(text, context.store), Filter(include_history=True)
    found = Ranker(context, context.viewer.widened(), query, only).rank(_CANDIDATES).candidates
    nearest = sorted(found, key=lambda each: -each.similarity)[:_MOST_NEAR]
    return [each.ref for each in nearest if each.similarity >= _LEAST_SIMILARITY]


def _preview(context: Context, request: ForgetRequest) -> Forgotten:
    with context.store.reading():
        plan, elsewhere = _plan(context, request)
        outcome = Forgotten.of(plan, tombstone_of(plan, context.actor, None), erased=False)
    outcome.out_of_reach += elsewhere
    if outcome.excerpts or not request.query:  # a query that found nothing is in no file yet, and stays so
        shown = replace(request, previewed_to=plan.corpus.last_message_id)
        save_preview(context.settings.home, plan.token, shown)
    return outcome


@contextmanager
def _locked_plan(context: Context, request: ForgetRequest) -> Iterator[tuple[ForgetPlan, list[str]]]:
    """Holds the write lock, with a plan that is up to date. Planning reads everything, so it comes first."""
    for _ in range(_UNLOCKED_ATTEMPTS):
        plan, elsewhere = _plan(context, request)
        with context.store.writing():
            if not plan.is_outdated():
                yield plan, elsewhere
                return
    with context.store.writing():  # a chat that keeps on about it must not put the forget off for ever
        yield _plan(context, request)


def _erase(context: Context, request: ForgetRequest, token: str | None, actor: str) -> Forgotten:
    store, home, entry, ref = context.store, context.settings.home, None, Ref.parse(request.ref or "")
    try:
        with _locked_plan(context, request) as (plan, elsewhere):
            if token and token != plan.token:
                raise InputError(_STALE)
            tombstone = tombstone_of(plan, actor, str(ref) if ref else None)
            outcome = Forgotten.of(plan, tombstone, erased=True)
            outcome.out_of_reach += elsewhere
            clear_previews(home)  # these two can be made again, so they need no journal
            if remove_layout(home):
                outcome.out_of_reach.append(f"Moon's own files in {home}, such as raw/")
            entry = JournalEntry.begin(home, msgspec.json.encode(tombstone))
            outcome.audit = erase(context.notes, context.settings, entry.name, tombstone, on_disk=True)
            for each in request.projects:
                projects.drop(store, each)
    except EngineError:
        if entry:
            entry.abandon()  # all was rolled back, and the caller is told so
        raise
    clear_spare_backups(home)
    try:
        empty_wal(store)
    except StoreError as error:
        outcome.issues.append(f"it is out of memory, but its bytes may remain until the next forget: {error}")
    _watch_for_echoes(home, plan)
    entry.finish()
    return outcome


def _watch_for_echoes(home: Path, plan: ForgetPlan) -> None:
    """A coding client is about to say what it has erased, and its turn may not show that it ran a forget."""
    erased = [] if plan.target.is_wholesale else [sentence.text for sentence in plan.likeness.sentences]
    for turns in plan.corpus.coding_chats if erased else ():
        first, last = turns[-1].messages[0], turns[-1].messages[-1]
        is_unanswered = not (last.role == "assistant" and last.spoken_chars)
        if is_unanswered or plan.corpus.store.now() - last.at < _RECENT_MS:
            echoes = Echoes.of(home, first.session.agent, first.session.name)
            echoes.note_said(first.at, "\n".join(erased))
            if is_unanswered and plan.target.phrase:
                echoes.note_private(first.at, plan.target.phrase.text, said_openly="")
            echoes.save()
