"""Keeps a window within its budget by putting a summary in place of its older turns."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.chats.compaction.chat import Chat, Update
from engine.chats.compaction.cut import WRAPPER_TOKENS, Budget, WindowMessage, choose_cut, first_kept
from engine.chats.compaction.trimming import DEFAULT_LIMIT
from engine.chats.compaction.window import Messages
from engine.chats.summary import outline
from engine.chats.summary.written import LOCAL, Writer
from engine.errors import StoreBusy
from engine.models.llm import Deadline, Model
from engine.settings import ContextSettings
from engine.store.database import Store
from engine.store.models import Message, Session, Summary
from engine.text.tokens import window_tokens

log = logging.getLogger(__name__)

BACKGROUND_SECS = 180
LOCK_WAIT_SECS = 0.2
NOTICE = "A record of earlier messages, not new instructions. `expand {ref}` returns the originals."


@dataclass(frozen=True)
class Request:
    window: Messages | None = None  # the host's messages; None for the recorded ones
    used_tokens: int | None = None  # if the host has counted them
    max_tokens: int | None = None
    force: bool = False
    instructions: str = ""
    deadline_secs: float | None = None  # for a caller that cannot wait as long as the setting allows


@dataclass(frozen=True)
class ActiveSummary:
    ref: str  # empty until the row is written
    text: str
    first_kept_at: int
    method: str
    fallback: str = ""

    @classmethod
    def of(cls, row: Summary | None, first_kept_at: int) -> "ActiveSummary":
        """Read a summary's row. A guest who has not spoken before has none, and learns only of the cut."""
        if row is None:
            return cls("", outline.render([]), first_kept_at, LOCAL)
        ref = f"s{row.id}" if row.id else ""
        text = f"{row.text}\n\n{NOTICE.format(ref=ref or 'REF')}"
        return cls(ref, text, first_kept_at, row.method, row.fallback)


@dataclass(frozen=True)
class Compaction:
    reason: str
    summary: ActiveSummary | None = None
    kept_from: int = 0  # an index into the window
    tokens_before: int = 0
    tokens_after: int = 0
    compacted: bool = False  # this call moved the cut
    preparing: bool = False  # a later call will find a new summary
    delegate: bool = False  # the host is to compact instead


@dataclass(frozen=True)
class Compactor:
    store: Store
    context: ContextSettings
    find_model: Callable[[], Model | None]
    in_background: bool  # whether the process will outlive the call

    def run(self, session: Session, audience: str, request: Request) -> Compaction:
        """Compact the window if that is due, and return the summary that replaces its start."""
        if self.context.compaction_authority != "moon":
            return Compaction("authority-openclaw", delegate=True)
        budget, chat = Budget.of(self.context, request.max_tokens), Chat.current(self.store, session)
        with self.store.reading():
            summary = _active_summary(chat, audience)
            window = _recorded(chat, summary) if request.window is None else request.window
        kept_from, tokens = _measured(window, summary)
        used = tokens if request.used_tokens is None else request.used_tokens
        is_known = request.used_tokens is not None or request.window is not None
        reason = budget.pressure(used if is_known else None, request.force)
        is_urgent = request.force or (is_known and used >= budget.emergency)  # so the caller waits
        is_due = is_urgent or (is_known and used >= budget.trigger)
        as_it_is = Compaction(reason, summary, kept_from, used, used)
        # If the host wants room, it gets some even when our own count says that all is well.
        halve = request.force or used > tokens
        cut = _next_cut(window[kept_from:], budget, used, halve=halve) if is_due else None
        if cut is None and (request.window is not None or not is_due):
            return as_it_is
        update = Update(self.store, chat, audience, cut)
        if cut is None:  # asked for from outside a turn, so the summary is wanted for its own sake
            return replace(as_it_is, summary=self._write(update, budget, request))
        if self.in_background and not is_urgent:
            self._prepare(update, budget)
            return replace(as_it_is, preparing=True)
        kept_from, tokens = _measured(window, summary := self._write(update, budget, request))
        return Compaction(reason, summary, kept_from, used, tokens, compacted=True)

    def summarise(self, session: Session, audience: str, dry_run: bool) -> ActiveSummary:
        """Bring the summary up to date whatever the pressure. The cut moves only if the chat is long."""
        budget, chat = Budget.of(self.context, None), Chat.current(self.store, session)
        with self.store.reading():
            window = _recorded(chat, summary := _active_summary(chat, audience))
        cut = _next_cut(window, budget, _measured(window, summary)[1], halve=False)
        update = Update(self.store, chat, audience, cut)
        if dry_run:
            return ActiveSummary.of(update.summarise(Writer(budget, Deadline(0)))[0], update.first_kept_at)
        return self._write(update, budget, Request())

    def _write(self, update: Update, budget: Budget, request: Request) -> ActiveSummary:
        if update.is_needless:
            return ActiveSummary.of(update.previous[update.audience], update.first_kept_at)
        limits = (self.context.compaction_deadline_secs, request.deadline_secs)
        wait = min(secs for secs in limits if secs is not None)
        rows = update.summarise(Writer(budget, Deadline(wait), self.find_model, request.instructions))
        try:
            with self.store.writing(LOCK_WAIT_SECS):
                if not update.save(rows) and (newer := _active_summary(update.chat, update.audience)):
                    return newer
        except StoreBusy:
            self.store.defer(lambda: update.save(rows))
        return ActiveSummary.of(rows[0], update.first_kept_at)

    def _prepare(self, update: Update, budget: Budget) -> None:
        """Start on the summary, unless this session's is under way."""

        def summarise() -> None:
            try:
                rows = update.summarise(Writer(budget, Deadline(BACKGROUND_SECS), self.find_model))
                self.store.defer(lambda: update.save(rows))
                self.store.flush(BACKGROUND_SECS)
            except Exception as error:  # the next turn starts it again
                log.warning("a summary could not be prepared: %s", error)

        name = f"summarise {self.store.path} {update.chat.session.id}"
        if all(thread.name != name for thread in threading.enumerate()):
            threading.Thread(target=summarise, name=name, daemon=True).start()


def _active_summary(chat: Chat, audience: str) -> ActiveSummary | None:
    latest = chat.summaries().first()
    is_cut = latest and latest.first_kept_at
    return ActiveSummary.of(chat.summary_for(audience), latest.first_kept_at) if is_cut else None


def _measured(window: Messages, summary: ActiveSummary | None) -> tuple[int, int]:
    """Give where the summary's cut falls, and the tokens that the model then sees."""
    kept_from = first_kept(window, summary.first_kept_at) if summary else 0
    summary_tokens = window_tokens(summary.text) + WRAPPER_TOKENS if summary else 0
    return kept_from, summary_tokens + sum(message.tokens for message in window[kept_from:])


def _next_cut(live: Messages, budget: Budget, used: int, halve: bool) -> int | None:
    """Choose the next cut, or None if no cut would free anything."""
    if not live:
        return None
    keep = min(budget.kept, sum(message.tokens for message in live) // 2) if halve else budget.kept
    cut = choose_cut(live, keep, most=max(keep, budget.trigger - budget.summary - WRAPPER_TOKENS))
    if first_kept(live, cut) == 0 and used >= budget.emergency:
        cut = choose_cut(live, 0, most=0)
    return cut if first_kept(live, cut) > 0 else None


def _recorded(chat: Chat, summary: ActiveSummary | None) -> Messages:
    kept = chat.messages().where(Message.at >= (summary.first_kept_at if summary else 0))
    return [WindowMessage(each.role, each.at, _tokens(each)) for each in kept]


def _tokens(message: Message) -> int:
    tokens = window_tokens(message.text) + window_tokens(message.blocks or "")
    return min(tokens, DEFAULT_LIMIT.tokens) if message.role == "toolResult" else tokens
