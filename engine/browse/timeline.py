"""What happened when: the days that had messages or notes, and each day's chats, files and summaries."""

from calendar import monthrange
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any, Literal, get_args

from engine.access import Viewer
from engine.browse.chats import TITLE, chat_name, session_name
from engine.common.report import page_of
from engine.index.draft import Shelf
from engine.notes.folder import workspace_id
from engine.notes.replaced import Replacements
from engine.store.database import Store
from engine.text.noise import strip_noise
from engine.text.prompts import is_small_talk
from engine.text.split import on_one_line

MOST_MESSAGES = 200  # a calendar counts no further in a day, so that a busy month costs no more than another
_OPENING_MESSAGES = 6  # how far to look for one that is more than a greeting
_OPENING_CHARS = 200


@dataclass(frozen=True)
class CalendarDay:
    day: date
    messages: int
    has_notes: bool  # a file, which may be a snapshot of a chat, or a summary


@dataclass(frozen=True)
class Episode:
    """One session, one file or one summary, on one day."""

    day: date
    kind: Literal["chat", "note", "summary"]
    ref: str  # of its first message or line that day
    title: str  # the chat's name, or the file's path
    text: str  # how it opens
    size: int  # a chat's messages, or else its passages
    at: datetime | None = None  # when a chat began
    summaries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Activity:
    """Its methods need an open transaction."""

    store: Store
    viewer: Viewer
    source: Shelf | None = None
    threads: Mapping[int, int | None] | None = None  # of the one chat that is wanted, with their sessions

    def month(self, first: date) -> list[CalendarDay]:
        days = [first.replace(day=number + 1) for number in range(monthrange(first.year, first.month)[1])]
        spans = [tuple(self._span(day).values()) for day in days]
        rows = self._ask("calendar", days=spans, most=MOST_MESSAGES)
        return [CalendarDay(day, count, bool(notes)) for day, (count, notes) in zip(days, rows, strict=True)]

    def last_day(self, until: date) -> date | None:
        """Finds the last day with any activity, up to and including this one."""
        return self._nearest("activity_before", self.store.end_of(until) + 1)

    def day_before(self, day: date) -> date | None:
        return self._nearest("activity_before", self.store.start_of(day))

    def day_after(self, day: date) -> date | None:
        return self._nearest("activity_after", self.store.end_of(day) + 1)

    def episodes(self, since: date, until: date, page: int, size: int) -> tuple[list[Episode], bool]:
        """Gives a page of them, newest first, and whether more follow."""
        loaders, more = page_of(self._loaders(since, until), page, size)
        return [load() for load in loaders], more

    def _loaders(self, since: date, until: date) -> Iterator[Callable[[], Episode]]:
        """An episode's text is read only if it is on the page."""
        day = self.last_day(until)
        while day and day >= since:
            yield from self._loaders_of(day)
            day = self.day_before(day)

    def _loaders_of(self, day: date) -> Iterator[Callable[[], Episode]]:
        span, listed = self._span(day), set()
        for session, key, audience, messages, at in self._ask("day_chats", **span):
            if self._shows(session, audience):
                listed.add(session)
                yield partial(self._chat, day, session, key, audience, messages, at)
        for summary, session, key, audience in self._ask("lone_summaries", **span):
            if session not in listed and self._shows(session, audience):
                name = chat_name(key)
                yield partial(Episode, day, "summary", f"s{summary}", name, "A summary of earlier turns", 1)
        for ref, path, text, shelf, thread, size in self._ask("day_notes", **span):
            if self._wants(shelf) and (self.threads is None or thread in self.threads):
                # A line may reach a project from a file whose very name is personal.
                title = path if self.viewer.sees_personal else "Notes"
                yield partial(Episode, day, "note", ref, title, on_one_line(text, _OPENING_CHARS), size)

    def _wants(self, shelf: str) -> bool:
        return not self.source or (self.source == "notes") == (shelf == "notes")

    def _shows(self, session: int, audience: str) -> bool:
        is_wanted = self._wants("chat") and (self.threads is None or session in self.threads.values())
        return is_wanted and self.viewer.may_see(self.viewer.agent, audience)

    def _chat(self, day: date, session_id: int, key: str, audience: str, messages: int, at: int) -> Episode:
        within = {"session_id": session_id, "audience": audience, **self._span(day)}
        first = self._ask("openings", **within, limit=_OPENING_MESSAGES)
        said = [(by, self._standing(text, at, audience, by)) for _, by, name, text in first if name != TITLE]
        said.sort(key=lambda each: (not each[1], each[0] not in ("owner", "person"), is_small_talk(each[1])))
        title, opening = session_name(self.store, session_id, key), said[0][1] if said else ""
        began = datetime.fromtimestamp(at // 1000, self.store.zone)
        summaries = tuple(f"s{summary_id}" for (summary_id,) in self._ask("day_summaries", **within))
        return Episode(day, "chat", f"m{first[0][0]}", title, opening, messages, began, summaries)

    def _standing(self, text: str, at: int, audience: str, origin: str) -> str:
        said = strip_noise(text)[: 4 * _OPENING_CHARS]
        return on_one_line(self._replacements.standing(said, at, audience, origin).text, _OPENING_CHARS)

    @cached_property
    def _replacements(self) -> Replacements:
        return Replacements(self.store, self.viewer)

    def _nearest(self, question: str, at: int) -> date | None:
        [(found,)] = self._ask(question, at=at)
        return None if found is None else self.store.day_of(found)

    def _span(self, day: date) -> dict[str, int]:
        return {"since": self.store.start_of(day), "until": self.store.end_of(day) + 1}

    def _ask(self, question: str, **parameters: object) -> list[Any]:
        agent = self.viewer.agent
        return self.store.query(f"browse/{question}", agent=agent, scopes=self._scopes, **parameters)

    @cached_property
    def _scopes(self) -> list[int]:
        store, viewer = self.store, self.viewer
        notes = workspace_id(store, viewer.workspace)
        rows = store.query("recall/scopes", agent=viewer.agent, workspace=notes, shelves=get_args(Shelf))
        return [scope for scope, agent, audience, *_ in rows if viewer.may_see(agent, audience)]
