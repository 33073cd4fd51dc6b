"""Keeps a window within its budget by putting a summary in place of its older turns."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from engine.chats.compaction.chat import Chat
from engine.chats.compaction.cut import WRAPPER_TOKENS, Budget, WindowMessage, choose_cut, first_kept
from engine.chats.compaction.summaries import Update
from engine.chats.compaction.trimming import DEFAULT_LIMIT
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
    window: Sequence[WindowMessage] | None = None  # the host's messages; None for the recorded ones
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
class _State:
    """A window as one audience has it, with the summary that is in force."""

    chat: Chat
    audience: str
    window: Sequence[WindowMessage]
    summary: ActiveSummary | None

    @classmethod
    def read(cls, chat: Chat, audience: str, window: Sequence[WindowMessage] | None) -> "_State":
        summary = _active_summary(chat, audience)
        return cls(chat, audience, _recorded_window(chat, summary) if window is None else window, summary)

    @property
    def cut(self) -> int:
        return self.summary.first_kept_at if self.summary else 0

    @cached_property
    def kept_from(self) -> int:
        return first_kept(self.window, self.cut) if self.summary else 0

    @property
    def live(self) -> Sequence[WindowMessage]:
        return self.window[self.kept_from :]

    @property
    def tokens(self) -> int:
        summary_tokens = window_tokens(self.summary.text) + WRAPPER_TOKENS if self.summary else 0
        return summary_tokens + sum(message.tokens for message in self.live)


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
        budget = Budget.of(self.context, request.max_tokens)
        with self.store.reading():
            state = _State.read(Chat.current(self.store, session), audience, request.window)
        used = state.tokens if request.used_tokens is None else request.used_tokens
        is_known = request.used_tokens is not None or request.window is not None
        pressure = budget.pressure(used if is_known else None, request.force)
        as_it_is = Compaction(pressure.reason, state.summary, state.kept_from, used, used)
        if not pressure.due:
            return as_it_is

        # If the host wants room, it gets some even when our own count says that all is well.
        cut = _next_cut(state.live, budget, used, halve=request.force or used > state.tokens)
        if cut is None and request.window is not None:
            return as_it_is
        if cut is None:  # asked for from outside a turn, so the summary is wanted for its own sake
            return replace(as_it_is, summary=self._bring_up_to_date(state, state.cut, budget, request))
        if self.in_background and not pressure.urgent:
            self._prepare(self._update(state, cut), budget)
            return replace(as_it_is, preparing=True)
        summary = self._bring_up_to_date(state, cut, budget, request)
        after = replace(state, summary=summary)
        return Compaction(pressure.reason, summary, after.kept_from, used, after.tokens, compacted=True)

    def cleanse(self, session: Session, audience: str, dry_run: bool) -> ActiveSummary:
        """Bring the summary up to date whatever the pressure. The cut moves only if the chat is long."""
        budget = Budget.of(self.context, None)
        with self.store.reading():
            state = _State.read(Chat.current(self.store, session), audience, None)
        cut = _next_cut(state.live, budget, state.tokens, halve=False) or state.cut
        if dry_run:
            rows = self._update(state, cut).summarise(Writer(budget, Deadline(0)), self.store.now())
            return ActiveSummary.of(rows[0], cut)
        return self._bring_up_to_date(state, cut, budget, Request())

    def _update(self, state: _State, cut: int) -> Update:
        with self.store.reading():
            return Update.read(state.chat, state.audience, cut)

    def _bring_up_to_date(self, state: _State, cut: int, budget: Budget, request: Request) -> ActiveSummary:
        update = self._update(state, cut)
        if cut == state.cut and not update.unread:
            return ActiveSummary.of(update.previous[state.audience], cut)
        wait = self.context.compaction_deadline_secs
        if request.deadline_secs is not None:
            wait = min(wait, request.deadline_secs)
        writer = Writer(budget, Deadline(wait), self.find_model, request.instructions)
        rows = update.summarise(writer, self.store.now())
        try:
            with self.store.writing(LOCK_WAIT_SECS):
                if not update.save(self.store, rows) and (
                    newer := _active_summary(state.chat, state.audience)
                ):
                    return newer
        except StoreBusy:
            self.store.defer(lambda: update.save(self.store, rows))
        return ActiveSummary.of(rows[0], update.first_kept_at)

    def _prepare(self, update: Update, budget: Budget) -> None:
        """Start on the summary, unless this session's is under way."""
        name = f"summarise {self.store.path} {update.chat.session.id}"
        if all(thread.name != name for thread in threading.enumerate()):
            job = partial(self._summarise_later, update, budget)
            threading.Thread(target=job, name=name, daemon=True).start()

    def _summarise_later(self, update: Update, budget: Budget) -> None:
        writer = Writer(budget, Deadline(BACKGROUND_SECS), self.find_model)
        try:
            rows = update.summarise(writer, self.store.now())
            self.store.defer(lambda: update.save(self.store, rows))
            self.store.flush(BACKGROUND_SECS)
        except Exception as error:  # the next turn starts it again
            log.warning("a summary could not be prepared: %s", error)


def _active_summary(chat: Chat, audience: str) -> ActiveSummary | None:
    latest = chat.summaries().first()
    if latest is None or not latest.first_kept_at:
        return None
    return ActiveSummary.of(chat.summary_for(audience), latest.first_kept_at)


def _next_cut(live: Sequence[WindowMessage], budget: Budget, used: int, halve: bool) -> int | None:
    """Choose the next cut, or None if no cut would free anything."""
    if not live:
        return None
    keep = min(budget.kept, sum(message.tokens for message in live) // 2) if halve else budget.kept
    cut = choose_cut(live, keep, most=max(keep, budget.trigger - budget.summary - WRAPPER_TOKENS))
    if first_kept(live, cut) == 0 and used >= budget.emergency:
        cut = choose_cut(live, 0, most=0)
    return cut if first_kept(live, cut) > 0 else None


def _recorded_window(chat: Chat, summary: ActiveSummary | None) -> list[WindowMessage]:
    messages = chat.messages().where(Message.at >= (summary.first_kept_at if summary else 0))
    return [WindowMessage(message.role, message.at, _tokens(message)) for message in messages]


def _tokens(message: Message) -> int:
    tokens = window_tokens(message.text) + window_tokens(message.blocks or "")
    return min(tokens, DEFAULT_LIMIT.tokens) if message.role == "toolResult" else tokens
