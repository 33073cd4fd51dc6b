"""What happened when: the days that had turns or notes, and each day's chats and files."""

from calendar import monthrange
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any, Literal

from engine.browse.chats import chat_name
from engine.common.paging import page_of
from engine.context import Context
from engine.notes.sync.identity import workspace_id
from engine.text.noise import strip_noise
from engine.text.prompts import is_small_talk

MOST_TURNS = 100  # a calendar counts no further in a day, so that a busy month costs no more than another
_OPENING_TURNS = 3  # how far to look for one that is more than a greeting
_OPENING_CHARS = 200


@dataclass(frozen=True)
class CalendarDay:
    day: date
    turns: int
    has_notes: bool


@dataclass(frozen=True)
class Episode:
    """One session, or one file, on one day."""

    day: date
    kind: Literal["chat", "note"]
    ref: str  # of its first message or line that day
    title: str  # the chat's name, or the file's path
    text: str  # how it opens
    size: int  # a chat's turns, or a file's passages
    at: datetime | None = None  # when a chat began
    summaries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Activity:
    """Its methods need an open transaction."""

    context: Context

    def month(self, first: date) -> list[CalendarDay]:
        days = [first.replace(day=number + 1) for number in range(monthrange(first.year, first.month)[1])]
        spans = [tuple(self._span(day).values()) for day in days]
        rows = self._ask("calendar", days=spans, most=MOST_TURNS)
        return [CalendarDay(day, turns, bool(notes)) for day, (turns, notes) in zip(days, rows, strict=True)]

    def last_day(self, until: date) -> date | None:
        """Finds the last day with any activity, up to and including this one."""
        return self._nearest("activity_before", self.context.store.end_of(until) + 1)

    def day_before(self, day: date) -> date | None:
        return self._nearest("activity_before", self.context.store.start_of(day))

    def day_after(self, day: date) -> date | None:
        return self._nearest("activity_after", self.context.store.end_of(day) + 1)

    def episodes(self, since: date, until: date, page: int, size: int) -> tuple[list[Episode], bool]:
        """Gives a page of them, newest first, and whether more follow."""
        loaders, more = page_of(self._loaders(since, until), page, size)
        return [load() for load in loaders], more

    def _loaders(self, since: date, until: date) -> Iterator[Callable[[], Episode]]:
        """An episode's text is read only if it is on the page."""
        day = self.last_day(until)
        while day and day >= since:
            for row in self._ask("day_chats", **self._span(day)):
                yield partial(self._chat, day, *row)
            for ref, path, text, passages in self._ask("day_notes", **self._span(day)):
                yield partial(Episode, day, "note", ref, path, _opening(text), passages)
            day = self.day_before(day)

    def _chat(self, day: date, session_id: int, key: str, turns: int, at: int) -> Episode:
        within = {"session_id": session_id, **self._span(day)}
        first = self._ask("openings", **within, limit=_OPENING_TURNS)
        said = [_opening(strip_noise(text)) for _, text in first]
        return Episode(
            day,
            "chat",
            f"m{first[0][0]}",
            chat_name(key),
            next((text for text in said if text and not is_small_talk(text)), said[0]),
            turns,
            datetime.fromtimestamp(at // 1000, self.context.store.zone),
            tuple(f"s{summary_id}" for (summary_id,) in self._ask("day_summaries", **within)),
        )

    def _nearest(self, question: str, at: int) -> date | None:
        [(found,)] = self._ask(question, at=at)
        return None if found is None else self.context.store.day_of(found)

    def _span(self, day: date) -> dict[str, int]:
        store = self.context.store
        return {"since": store.start_of(day), "until": store.end_of(day) + 1}

    def _ask(self, question: str, **parameters: object) -> list[Any]:
        context = self.context
        return context.store.query(
            f"browse/{question}", agent=context.agent, scopes=self._note_scopes, **parameters
        )

    @cached_property
    def _note_scopes(self) -> list[int]:
        store, viewer = self.context.store, self.context.viewer
        notes = workspace_id(store, viewer.workspace)
        rows = store.query("recall/scopes", agent=viewer.agent, workspace=notes, shelves=["notes"])
        return [scope for scope, *_ in rows]


def _opening(text: str) -> str:
    line = " ".join(text[: 4 * _OPENING_CHARS].split())
    return line if len(line) <= _OPENING_CHARS else f"{line[:_OPENING_CHARS]}…"
