"""`engine import`: records other assistants' chats, and notes which messages each import brought."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import field
from pathlib import Path
from typing import Any

import apsw
import zstandard
from peewee import chunked, fn

from engine.chats.record import Recorder
from engine.common.progress import progress
from engine.common.report import Result, counted
from engine.context import Context
from engine.errors import InputError
from engine.imports.formats import HistoryReader, source_files, why_unknown
from engine.imports.past_chat import SPEAKING_ROLES, PastChat
from engine.store import audit
from engine.store.models import Import, ImportedRun, Message
from engine.text.edits import text_digest
from engine.text.unicode import storable

_MESSAGES_PER_TRANSACTION = 200
_MOST_ISSUES = 20
_ROLE_CHARS = 40
_UNREADABLE = (InputError, OSError, EOFError, apsw.Error, zipfile.BadZipFile, zlib.error, zstandard.ZstdError)


class HistoryImported(Result):
    ref: str | None = None  # what `forget` takes; None if nothing was new
    conversations: dict[str, int] = field(default_factory=dict)  # found, by the program that they are from
    left_out: dict[str, int] = field(default_factory=dict)  # conversations, by the reason
    recorded: int = 0  # new messages; in a dry run, those that would be
    duplicates: int = 0
    unknown_roles: dict[str, int] = field(default_factory=dict)  # messages left out, by their role

    def describe(self, dry_run: bool) -> Iterator[str]:
        yield from (f"{source}: {counted(n, 'conversation')}" for source, n in self.conversations.items())
        yield from (f"Left out {counted(n, 'conversation')}: {why}" for why, n in self.left_out.items())
        for role, number in self.unknown_roles.items():
            yield f"Left out {counted(number, 'message')} of the unknown role {role!r}"
        known = f"; {self.duplicates:,} there already" if self.duplicates else ""
        yield f"{'Would record' if dry_run else 'Recorded'} {counted(self.recorded, 'new message')}{known}."
        if self.ref:
            yield f"This is import {self.ref}. `engine forget {self.ref}` erases all of it."


def import_history(context: Context, path: Path, *, dry_run: bool) -> HistoryImported:
    run = _ImportRun(context, str(path), dry_run)
    with ExitStack() as stack:
        files = source_files(path, stack)
        advance = stack.enter_context(progress(f"Importing {path.name}", sum(file.size for file in files)))
        reader = HistoryReader(context, dry_run, advance, run.result.issues)
        for file in files:
            try:
                for format, chat in reader.chats(file):
                    run.take(format, chat)
            except _UNREADABLE as error:
                run.result.issues.append(f"{file.name}: {error}")
        if not run.found and not run.result.issues:
            raise why_unknown(path, files)
    return run.finish()


class _ImportRun:
    def __init__(self, context: Context, source: str, dry_run: bool) -> None:
        self.context, self.store, self.source, self.dry_run = context, context.store, source, dry_run
        self.cause = context.cause("import")
        self.found: set[tuple[str, str]] = set()  # by format and id, since one chat may be in two files
        self.unknown_roles: Counter[str] = Counter()
        self.result = HistoryImported(left_out=Counter())
        with self.store.reading():
            self.row: Import | None = Import.get_or_none(agent=context.agent, source=source, finished=False)

    def take(self, format: str, chat: PastChat) -> None:
        self.found.add((format, chat.id))
        self.unknown_roles.update(storable(role[:_ROLE_CHARS]) for role in chat.unknown_roles)
        if chat.left_out or self.context.access.leaves_out(chat.key):
            self.result.left_out[chat.left_out or "not to be recorded, by your settings"] += 1
            return
        digest = text_digest(repr([chat.key.agent, chat.id, chat.title, chat.messages]))
        with self.store.reading():
            if ImportedRun.select().filter(digest=digest).exists():
                self.result.duplicates += len(chat.messages)
                return
        recorder = self._recorder(chat)
        events = [_event(f"message {number}", message) for number, message in enumerate(chat.messages, 1)]
        batches = list(chunked(events, _MESSAGES_PER_TRANSACTION))
        if chat.title and not self.dry_run:
            self._record(self._recorder(chat), [_event("its title", chat.title)], None)
        for batch in batches:
            if self.dry_run:
                recorder.record(batch)
            else:
                self._record(recorder, batch, digest if batch is batches[-1] else None)
        self.result.recorded += recorder.result.recorded
        self.result.duplicates += recorder.result.duplicates
        self.result.issues += [f"conversation {chat.id}, {issue}" for issue in recorder.result.issues]

    def _recorder(self, chat: PastChat) -> Recorder:
        return Recorder(self.store, chat.key, chat.id, self.context.access.owner_named, dry_run=self.dry_run)

    def _record(self, recorder: Recorder, events: Sequence[tuple[str, object]], digest: str | None) -> None:
        """Store the messages and the note of them together, so that a kill leaves none unaccounted for."""
        with self.store.writing():
            before = _newest_message_id()
            recorder.record(events)
            after = _newest_message_id()
            if after > before:
                self.row = self.row or self._begin()
                ImportedRun.create(first_id=before + 1, last_id=after, import_id=self.row.id, digest=digest)

    def _begin(self) -> Import:
        row: Import = Import.create(agent=self.context.agent, source=self.source, at=self.store.now())
        audit.record(self.store, self.cause, refs=[row.ref])
        return row

    def finish(self) -> HistoryImported:
        result = self.result
        if self.row and not self.dry_run:
            result.ref = self.row.ref
            with self.store.writing():
                Import.update(finished=True).where(Import.id == self.row.id).execute()
        if (more := len(result.issues) - _MOST_ISSUES) > 0:
            result.issues[_MOST_ISSUES:] = [f"and {more:,} more"]
        result.conversations = dict(Counter(format for format, _ in sorted(self.found)))
        result.unknown_roles = dict(self.unknown_roles.most_common(_MOST_ISSUES))
        result.details += result.describe(self.dry_run)
        return result


def _event(place: str, message: dict[str, Any]) -> tuple[str, object]:
    """As an event, so that a chat forked from another shares its opening, and is not taken for a rewind."""
    if message["role"] not in SPEAKING_ROLES:
        return place, message
    return place, {"id": message["idempotencyKey"], "parentId": None, "message": message}


def _newest_message_id() -> int:
    return int(Message.select(fn.max(Message.id)).scalar() or 0)
