from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Annotated

from engine.browse.timeline import Activity, Episode
from engine.context import Context
from engine.errors import InputError
from engine.paging import PageNumber, PageSize
from engine.registry import command
from engine.report import Result
from engine.wording import counted
from engine.workspace.sync import sync_briefly

_LINE_CHARS = 90
_NONE_THEN = "No chats or dated notes then. `engine timeline` alone shows the latest."
_NONE_YET = "No chats or dated notes yet. Talk to your agent, or bring in past chats with `engine import`."


@dataclass
class Timeline(Result):
    episodes: list[Episode]
    page: int
    more: bool

    def show(self) -> Iterable[str]:
        if not self.episodes:
            yield from self.details
            return
        for day, episodes in groupby(self.episodes, lambda episode: episode.day):
            yield f"{day:%A} {day.day} {day:%B %Y}"
            for episode in episodes:
                yield f"  {_heading(episode)}"
                yield f"         {episode.text[:_LINE_CHARS]}{'…' * (len(episode.text) > _LINE_CHARS)}"
            yield ""
        yield "`engine expand REF` opens one." + f" Add --page {self.page + 1} for earlier days." * self.more


@command("Recall", "timeline", "timeline 2026-03-04", "timeline --since 2026-03-01", arguments=("day",))
def timeline(
    context: Context,
    day: Annotated[date | None, "Only this day."] = None,
    *,
    since: Annotated[date | None, "From this day."] = None,
    until: Annotated[date | None, "Up to and including this day."] = None,
    limit: PageSize = 20,
    page: PageNumber = 1,
) -> Timeline:
    """Show what happened when: each day's chats, notes and summaries, newest first."""
    if since and until and since > until:
        raise InputError(f"since ({since}) is after until ({until})")
    sync_briefly(context.notes)
    first, last = day or since or date.min, day or until or max(context.store.today(), since or date.min)
    with context.store.reading():
        episodes, more = Activity(context).episodes(first, last, page, limit)
    details = [f"{each.day} {_heading(each)}: {each.text}" for each in episodes]
    if not episodes:
        details.append(_NONE_THEN if day or since or until or page > 1 else _NONE_YET)
    return Timeline(episodes, page, more, details=details)


def _heading(episode: Episode) -> str:
    if not episode.at:
        return f"note   {episode.title} [{episode.ref}]"
    turns = counted(episode.size, "turn")
    summaries = "".join(f", summary [{ref}]" for ref in episode.summaries)
    return f"{episode.at:%H:%M}  {episode.title}, {turns} [{episode.ref}]{summaries}"
