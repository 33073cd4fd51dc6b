"""Looks up the facts that a new statement repeats, shares a key with, or merely resembles.

Likeness is reported and never acted on, because "allergic to peanuts" and "allergic to shellfish" are as
alike as any correction is to what it corrects.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.notes.corrections.claim import claim_of
from engine.notes.corrections.judge import Authority, authority
from engine.notes.folder import Workspace
from engine.notes.format.categories import CUMULATIVE
from engine.notes.format.layout import slug
from engine.notes.format.statement import Statement
from engine.store.models import Fact
from engine.store.projects import family
from engine.text.terms import terms

_ALIKE = 0.6  # cosine of the two sets of keywords
_MAX_ALIKE = 3
_MOST_RELATED = 50
_POSTINGS = 3_000
_PREVIEW_CHARS = 100
_LABEL = re.compile(r"(?:\*\*)?([^*:：\n]{1,60})(?:[:：]\*\*|\*\* ?[:：]|: |：)")  # in bold or not


@dataclass(frozen=True)
class Alike:
    ref: str
    preview: str  # empty if the fact is private to another agent
    similarity: float
    agent: str | None


def related_facts(workspace: Workspace, statement: Statement) -> list[Fact]:
    """Finds the unarchived facts of the statement's project or circle that are worth comparing it with."""
    rows = workspace.store.query(
        "notes/related_facts",
        workspace=workspace.name,
        fingerprint=statement.fingerprint(),
        key=statement.key,
        title=statement.title,
        circles=family(workspace.store, statement.project) if statement.project else [statement.circle or ""],
        terms=list({*terms(f"{statement.key or ''} {statement.title or ''} {statement.text}")}),
        postings=_POSTINGS,
        most=_MOST_RELATED,
    )
    return list(Fact.select().where(Fact.id.in_([id for (id,) in rows])).order_by(Fact.id))


def twin_of(statement: Statement, facts: Sequence[Fact]) -> Fact | None:
    """Finds the fact that already says this."""
    fingerprint = statement.fingerprint()
    same = [fact for fact in facts if fact.fingerprint == fingerprint]
    if not same and statement.resolved_category() in CUMULATIVE:
        words = terms(statement.text, keep_stop_words=True)
        own = [fact for fact in facts if _same_author(fact, statement) and fact.scope == statement.scope]
        same = [fact for fact in own if terms(fact.text, keep_stop_words=True) == words]
    # The same words under another key are another fact: two people may both be "away until May".
    return next((fact for fact in same if not statement.key or fact.key in (None, statement.key)), None)


def withdrawn_by(statement: Statement, facts: Sequence[Fact]) -> list[Fact]:
    claim = claim_of(statement.text)
    own = [fact for fact in facts if _same_author(fact, statement) and fact.title == statement.title]
    return [fact for fact in own if authority(claim_of(fact.text), claim) is Authority.WITHDRAWAL]


def with_same_key(statement: Statement, facts: Sequence[Fact]) -> list[Fact]:
    """Finds the facts under the statement's key. A label or a section's title counts as one."""
    own = [fact for fact in facts if _same_author(fact, statement)]
    if statement.key:
        named = [fact for fact in own if not fact.key and _name_of(fact) == statement.key]
        # A label such as **Status** may stand under many headings, and then names none of them.
        return [fact for fact in own if fact.key == statement.key] or (named if len(named) == 1 else [])
    if statement.title and statement.resolved_category() not in CUMULATIVE:
        return [fact for fact in own if _same_section(fact, statement) and fact.category not in CUMULATIVE]
    return []


def copies_of(statement: Statement, corrected: Sequence[Fact], facts: Sequence[Fact]) -> list[Fact]:
    """Finds the other lines that say what is being corrected, or say this for the owner alone."""
    fingerprints = {fact.fingerprint for fact in corrected}
    if statement.scope == "everywhere":
        fingerprints.add(replace(statement, scope=None).fingerprint())
    return [fact for fact in facts if fact.fingerprint in fingerprints and fact.key in (None, statement.key)]


def alike(statement: Statement, facts: Sequence[Fact], corrected: Sequence[Fact]) -> list[Alike]:
    """Lists the facts that it corrects, then the nearest others."""
    words, near = claim_of(statement.text).keywords, []
    for fact in facts:
        others = claim_of(fact.text).keywords
        cosine = len(words & others) / (math.sqrt(len(words) * len(others)) or 1)
        is_same_subject = fact.key == statement.key if statement.key else _same_section(fact, statement)
        if cosine >= _ALIKE or is_same_subject or fact in corrected:
            is_hidden = fact.scope == "private" and fact.agent != statement.agent
            preview = "" if is_hidden else fact.text[:_PREVIEW_CHARS]
            near.append(Alike(fact.ref, preview, round(cosine, 2), fact.agent))
    near.sort(key=lambda each: (all(each.ref != fact.ref for fact in corrected), -each.similarity))
    return near[: max(_MAX_ALIKE, len(corrected))]


def _same_author(fact: Fact, statement: Statement) -> bool:
    """As link_corrections.sql has it: outside a circle, only private facts have an author."""
    held = fact.agent if fact.circle or fact.scope == "private" else None
    return bool(held == (statement.agent if statement.circle or statement.scope == "private" else None))


def _same_section(fact: Fact, statement: Statement) -> bool:
    same_title = fact.title and statement.title and fact.title.casefold() == statement.title.casefold()
    return bool(same_title) and slug(fact.topic) == slug(statement.topic or "general")


def _name_of(fact: Fact) -> str | None:
    label = _LABEL.match(fact.text)
    name = fact.title or (label and label[1])
    return slug(name) if name else None
