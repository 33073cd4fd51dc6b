"""Adds and removes passages together with their keywords. Every function needs `store.writing()`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from engine.index.draft import Draft, ScopeKey, mark_of, searched_text
from engine.store.database import Store
from engine.text.dates import periods
from engine.text.languages import Cue
from engine.text.terms import terms


def append(store: Store, source: str, drafts: Iterable[Draft], session_id: int | None = None) -> None:
    """Adds passages after those that `source` already has."""
    by_scope: dict[ScopeKey, list[Draft]] = defaultdict(list)
    for draft in drafts:
        by_scope[draft.scope].append(draft)
    for scope, added in by_scope.items():
        [(first_id,)] = store.query(
            "index/claim_ids",
            source=source,
            scope_id=_claim_scope(store, scope, replies=False, added=0),
            session_id=session_id,
            added=len(added),
        )
        for replies in (False, True):
            filed = {i: draft for i, draft in enumerate(added, first_id) if draft.is_reply == replies}
            if filed:
                _insert(store, _claim_scope(store, scope, replies=replies, added=len(filed)), filed)


def passages_in(store: Store, document_id: int, first: int, last: int) -> list[Any]:
    """Those of some lines of a document, counted from 1, for `replace_document`."""
    return store.query("index/passages_of_lines", document_id=document_id, first=first, last=last)


def replace_document(store: Store, document_id: int, drafts: Iterable[Draft], former: list[Any]) -> None:
    _replace(store, f"document:{document_id}", (replace(d, document_id=document_id) for d in drafts), former)


def replace_source(store: Store, source: str, drafts: Iterable[Draft], session_id: int | None = None) -> None:
    _replace(store, source, drafts, store.query("index/passages_of_source", source=source), session_id)


def _replace(
    store: Store, source: str, drafts: Iterable[Draft], former: list[Any], session_id: int | None = None
) -> None:
    """Puts `drafts` in place of the `former` passages. One with the same words keeps its id and vector."""
    unclaimed: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for passage_id, *scope, speaker, context, text in former:
        unclaimed[ScopeKey(*scope), speaker, context, text].append(passage_id)
    kept, new = [], []
    for draft in drafts:
        if same := unclaimed.get((draft.scope, draft.speaker, draft.context, draft.text)):
            kept.append(_columns(store, same.pop(), draft))
        else:
            new.append(draft)
    store.run_each("index/update_passage", kept)
    remove(store, [passage_id for ids in unclaimed.values() for passage_id in ids])
    append(store, source, new, session_id)


def remove_messages(store: Store, message_ids: Sequence[int]) -> None:
    """Call it while the messages still have their text, which says what keywords to uncount."""
    remove(
        store, [row[0] for row in store.query("index/passages_of_messages", message_ids=list(message_ids))]
    )


def remove(store: Store, passage_ids: list[int]) -> None:
    if not passage_ids:
        return
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    for _, scope_id, context, text in store.query("index/texts", ids=passage_ids):
        changes[scope_id].subtract(set(terms(searched_text(context, text))))
    for scope_id, change in changes.items():
        store.query("index/count_keywords", scope_id=scope_id, changes=change)
    store.query("index/remove_passages", ids=passage_ids)


def _claim_scope(store: Store, scope: ScopeKey, *, replies: bool, added: int) -> int:
    [(scope_id,)] = store.query("index/claim_scope", **vars(scope), replies=replies, added=added)
    return int(scope_id)


def _insert(store: Store, scope_id: int, drafts: dict[int, Draft]) -> None:
    rows, tokens = [], []
    counts: Counter[str] = Counter()
    for passage_id, draft in drafts.items():
        keywords = dict.fromkeys(terms(searched_text(draft.context, draft.text)))
        counts.update(keywords.keys())
        marks = b"".join(map(mark_of, keywords))
        rows.append({**_columns(store, passage_id, draft), "scope_id": scope_id, "marks": marks})
        tokens.append({"id": passage_id, "tokens": " ".join(f"{scope_id}:{term}" for term in keywords)})
    store.run_each("index/add_passage", rows)
    store.run_each("index/add_keywords", tokens)
    store.query("index/count_keywords", scope_id=scope_id, changes=counts)
    speakers = {draft.speaker for draft in drafts.values() if draft.speaker and draft.origin != "tool"}
    store.run_each(
        "index/add_speaker",
        ({"scope_id": scope_id, "term": t, "speaker": s} for s in speakers for t in _name_terms(s)),
    )


def _name_terms(speaker: str) -> list[str]:
    """A remark in brackets, such as "(forwarded)", is no part of a name."""
    return [term for term in terms(speaker.partition("(")[0]) if len(term) > 1]


def _columns(store: Store, passage_id: int, draft: Draft) -> dict[str, Any]:
    is_tool_output = draft.scope.shelf == "tools"  # plentiful, and looked for by its exact words
    about_from, about_to = (None, None) if is_tool_output else _days_spoken_of(store, draft)
    return {
        **vars(draft),
        "id": passage_id,
        "asks": draft.asks,
        "digest": draft.digest,
        "embedded": is_tool_output,
        "about_from": about_from,
        "about_to": about_to,
    }


def _days_spoken_of(store: Store, draft: Draft) -> tuple[int | None, int | None]:
    if draft.at is None:
        return None, None
    is_ahead = Cue.LIES_AHEAD.found_in(draft.text)
    named = periods(draft.text, store.day_of(draft.at), looking_back=False, looking_ahead=is_ahead)
    if not named:
        return None, None
    shortest = min(named, key=lambda period: period.last - period.first)
    return store.start_of(shortest.first), store.start_of(shortest.last + timedelta(days=1))
