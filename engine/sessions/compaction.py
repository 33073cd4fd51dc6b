"""Keeps a window within its budget by putting a summary in place of its older turns."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.errors import StoreBusy
from engine.providers import Deadline, Model
from engine.sessions.chat import Chat
from engine.sessions.cut import WRAPPER_TOKENS, Budget, WindowMessage, choose_cut, first_kept
from engine.sessions.summaries import Update
from engine.sessions.summary import outline
from engine.sessions.summary.written import LOCAL, Writer
from engine.sessions.trimming import DEFAULT_LIMIT
from engine.settings import ContextSettings
from engine.store.database import Store
from engine.store.models import Message, Session
from engine.store.summary_models import Summary
from engine.text.tokens import estimate_tokens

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
    dry_run: bool = False


@dataclass(frozen=True)
class InForce:
    ref: str  # empty until the row is written
    text: str
    first_kept_at: int
    method: str
    fallback: str = ""

    @classmethod
    def of(cls, row: Summary | None, first_kept_at: int) -> "InForce":
        """A guest who has not spoken before has no row, and learns only that there was a cut."""
        if row is None:
            return cls("", outline.render([]), first_kept_at, LOCAL)
        ref = f"s{row.id}" if row.id else ""
        text = f"{row.text}\n\n{NOTICE.format(ref=ref or 'REF')}"
        return cls(ref, text, first_kept_at, row.method, row.fallback)


@dataclass(frozen=True)
class Compaction:
    reason: str
    summary: InForce | None = None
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
        """The summary that stands for the start of this window, after compacting if that is due."""
        if self.context.compaction_authority != "moon":
            return Compaction("authority-openclaw", delegate=True)
        budget = Budget.of(self.context, request.max_tokens)
        with self.store.reading():
            chat = Chat.current(self.store, session)
            summary = _in_force(chat, audience)
            window = _recorded_window(chat, summary) if request.window is None else request.window
            kept_from, counted = _measure(window, summary)
            is_known = request.used_tokens is not None or request.window is not None
            used = counted if request.used_tokens is None else request.used_tokens
            pressure = budget.pressure(used if is_known else None, request.force)
            as_it_is = Compaction(pressure.reason, summary, kept_from, used, used)
            cut = _next_cut(window[kept_from:], budget, used, request.force) if pressure.due else None
            if cut is None or request.dry_run:
                return as_it_is
            update = Update.read(chat, audience, cut)
        if self.in_background and not pressure.urgent:
            self._prepare(update, budget)
            return replace(as_it_is, preparing=True)
        summary = self._summarise_now(update, audience, budget, request)
        kept_from, tokens_after = _measure(window, summary)
        return Compaction(pressure.reason, summary, kept_from, used, tokens_after, compacted=True)

    def cleanse(self, session: Session, audience: str, dry_run: bool) -> InForce:
        """Bring the summary up to date whatever the pressure. The cut moves only if the chat is long."""
        budget = Budget.of(self.context, None)
        with self.store.reading():
            chat = Chat.current(self.store, session)
            summary = _in_force(chat, audience)
            window = _recorded_window(chat, summary)
            kept_from, used = _measure(window, summary)
            cut = _next_cut(window[kept_from:], budget, used, force=False)
            update = Update.read(chat, audience, cut or (summary.first_kept_at if summary else 0))
        if not update.unread and (previous := update.previous[audience]):
            return InForce.of(previous, previous.first_kept_at)
        if dry_run:  # which calls no model
            rows = update.summarise(Writer(budget, Deadline(0)), self.store.now())
            return InForce.of(rows[0], update.first_kept_at)
        return self._summarise_now(update, audience, budget, Request())

    def _summarise_now(self, update: Update, audience: str, budget: Budget, request: Request) -> InForce:
        wait = min(self.context.cleanse_deadline_secs, request.deadline_secs or BACKGROUND_SECS)
        writer = Writer(budget, Deadline(wait), self.find_model, request.instructions)
        rows = update.summarise(writer, self.store.now())
        try:
            with self.store.writing(LOCK_WAIT_SECS):
                if not update.save(self.store, rows) and (newer := _in_force(update.chat, audience)):
                    return newer
        except StoreBusy:
            self.store.defer(lambda: update.save(self.store, rows))
        return InForce.of(rows[0], update.first_kept_at)

    def _prepare(self, update: Update, budget: Budget) -> None:
        """Start on the summary, unless this session's is under way."""
        name = f"cleanse {self.store.path} {update.chat.session.id}"
        if all(thread.name != name for thread in threading.enumerate()):
            threading.Thread(
                target=self._summarise_later, args=(update, budget), name=name, daemon=True
            ).start()

    def _summarise_later(self, update: Update, budget: Budget) -> None:
        try:
            rows = update.summarise(
                Writer(budget, Deadline(BACKGROUND_SECS), self.find_model), self.store.now()
            )
            self.store.defer(lambda: update.save(self.store, rows))
            self.store.flush(BACKGROUND_SECS)
        except Exception as error:  # the next turn starts it again
            log.warning("a summary could not be prepared: %s", error)


def _in_force(chat: Chat, audience: str) -> InForce | None:
    latest = chat.summaries().first()
    if latest is None or not latest.first_kept_at:
        return None
    return InForce.of(chat.summary_for(audience), latest.first_kept_at)


def _measure(window: Sequence[WindowMessage], summary: InForce | None) -> tuple[int, int]:
    """Where the kept messages begin, and what they and the summary cost."""
    if summary is None:
        return 0, sum(message.tokens for message in window)
    kept_from = first_kept(window, summary.first_kept_at)
    kept = sum(message.tokens for message in window[kept_from:])
    return kept_from, kept + estimate_tokens(summary.text) + WRAPPER_TOKENS


def _next_cut(live: Sequence[WindowMessage], budget: Budget, used: int, force: bool) -> int | None:
    """None if no cut would free anything."""
    if not live:
        return None
    # A forced compaction must free something even when our own count says that all is well.
    keep = min(budget.kept, sum(message.tokens for message in live) // 2) if force else budget.kept
    cut = choose_cut(live, keep, most=max(keep, budget.trigger - budget.summary - WRAPPER_TOKENS))
    if first_kept(live, cut) == 0 and used >= budget.emergency:
        cut = choose_cut(live, 0, most=0)
    return cut if first_kept(live, cut) > 0 else None


def _recorded_window(chat: Chat, summary: InForce | None) -> list[WindowMessage]:
    messages = chat.messages().where(Message.at >= (summary.first_kept_at if summary else 0))
    return [WindowMessage(message.role, message.at, _tokens(message)) for message in messages]


def _tokens(message: Message) -> int:
    tokens = estimate_tokens(message.text) + estimate_tokens(message.blocks or "")
    return min(tokens, DEFAULT_LIMIT.tokens) if message.role == "toolResult" else tokens
