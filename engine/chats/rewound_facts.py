"""Takes a rewound turn's facts, lessons and state out of the Markdown, until the chat switches back.

The host gives MEMORY.md to the model whole, so hiding them from recall would not be enough. Each turn's
go in one change that can be undone, and a value that one of them had replaced holds again.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from engine.chats.message import ToolCall, calls_in
from engine.common import tool_names
from engine.errors import InputError
from engine.notes.edit import editing
from engine.notes.edit.changes import Pages, change, reverse_among_later_edits, undo
from engine.notes.folder import Workspace
from engine.store.audit import Cause
from engine.store.citations import cited_message
from engine.store.database import read_state, write_state
from engine.store.models import Audit, AuditHunk, Distilled, Fact, Message
from engine.text.fingerprints import fingerprint
from engine.text.redact import redact

_UNTIL = re.compile(r" ?<!-- moon (?:key=\S+ )?until=\S+ -->")

log = logging.getLogger(__name__)


def follow_rewinds(workspace: Workspace, actor: str, agent: str) -> int:
    """Tells how many changes it made. With no new rewind, it takes no lock."""
    store, name = workspace.store, f"rewound_facts:{agent}"

    def rewound() -> list[str]:
        return [f"m{id}" for (id,) in store.query("chats/rewound_prompts", agent=agent)]

    if set(rewound()) == set(read_state(store, name, {})):
        return 0
    with store.writing():
        before: dict[str, str | None] = read_state(store, name, {})  # each prompt's change, latest turn first
        now = {ref: before[ref] if ref in before else _take_out(workspace, actor, ref) for ref in rewound()}
        returned = [audit for ref, audit in reversed(before.items()) if audit and ref not in now]
        for audit in returned:
            try:
                undo(workspace, actor, audit)
            except InputError as error:  # the owner has undone it, or forgotten the words
                log.info("a rewound turn's facts were not put back: %s", error)
        write_state(store, name, now)
    return len(returned) + sum(bool(now[ref]) for ref in now.keys() - before.keys())


def _take_out(workspace: Workspace, actor: str, ref: str) -> str | None:
    prompt = Message.get_by_id(int(ref[1:]))
    changed = change(workspace, Cause(actor, "rewind", f"{ref} was rewound"), partial(_remove, prompt))
    for fact in changed.result:  # or distilling would take the line for one that the owner deleted
        row = (Distilled.workspace == workspace.name) & (Distilled.fingerprint == fingerprint(fact.text))
        Distilled.update(superseded_at=prompt.at + 1).where(row).execute()
    return changed.audit


def _remove(prompt: Message, pages: Pages) -> list[Fact]:
    store = pages.workspace.store
    replies = store.query("chats/calls_in_turn", session_id=prompt.session_id, prompt=prompt.id)
    calls = [call for (blocks,) in replies for call in calls_in(blocks)]
    for call in reversed(calls):
        _take_back_notes(pages, prompt, call)
    facts = [
        fact
        for fact in dict.fromkeys(_drawn_from(pages.workspace, prompt, calls))
        if not store.query("chats/said_again", after=prompt.id, text=fact.text)
    ]
    for fact in facts:
        page, entry = editing.find_entry(pages, fact)
        page.delete(entry.start, entry.end)
        corrected = Fact.select().filter(superseded_by=fact.id, superseded_at__gt=prompt.at - 1000)
        for earlier in corrected:  # the archive keeps the time to the second
            archive, old = editing.find_entry(pages, earlier)
            lines = [_UNTIL.sub("", line) for line in archive.lines[old.start : old.end]]
            archive.delete(old.start, old.end)
            if old.is_section == entry.is_section:
                page.insert(entry.start, lines)
            else:
                (editing.add_section if old.is_section else editing.add_line)(page, lines)
    return facts


def _take_back_notes(pages: Pages, prompt: Message, call: ToolCall) -> None:
    """Reverses the first edit since the prompt that wrote each text of a call, if its lines still stand."""
    workspace, action = pages.workspace, "state" if call.name == tool_names.STATE else "lesson add"
    edits = Audit.select(Audit.id).filter(workspace=workspace.name, action=action, at__gte=prompt.at)
    hunks = AuditHunk.select().filter(audit_id__in=edits, scaffolding=0).order_by(AuditHunk.id)
    for text in call.noted_texts:
        ending = redact(text).splitlines()[-1].lstrip("-* ").encode()
        hunk = next((each for each in hunks if ending in each.added), None)
        if hunk and not workspace.store.query("chats/said_again", after=prompt.id, text=text):
            with suppress(InputError):
                reverse_among_later_edits(pages[hunk.path], hunk)


def _drawn_from(workspace: Workspace, prompt: Message, calls: list[ToolCall]) -> Iterator[Fact]:
    """Finds the current facts that cite a prompt, or that its turn added, and are not reworded."""
    current = workspace.facts(archived=0, removed_at=None)
    for fact in current.where(Fact.source.startswith(f"m{prompt.id}")):
        is_as_written = Distilled.get_or_none(workspace=workspace.name, fingerprint=fingerprint(fact.text))
        if is_as_written and cited_message(workspace.store, fact.source or "", fact.text) == prompt.id:
            yield fact
    saved = [call.saved_text.strip() for call in calls if call.saved_text]
    added = Audit.select().filter(workspace=workspace.name, action="remember", at__gte=prompt.at)
    for fact in current.where(Fact.text.in_(saved)) if saved else ():
        if any(fact.ref in row.refs.split() for row in added):
            yield fact
