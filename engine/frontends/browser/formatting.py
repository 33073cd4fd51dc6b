"""How values are written on a page. Nothing here makes markup: the templates escape all that it gives."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime
from typing import Any

from flask import current_app, request, url_for

from engine.common.counting import counted
from engine.text.terms import UNSPACED, terms

_WORD = re.compile(rf"([{UNSPACED}]|[^\W_{UNSPACED}]+)")


def day(value: date | str) -> str:
    """Writes a date, or a stamp's date, as 4 Mar 2026."""
    when = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return f"{when.day} {when:%b %Y}"


def moment(value: datetime | str) -> str:
    """Writes a time in the home's zone, as 4 Mar 2026, 09:05."""
    when = datetime.fromisoformat(value) if isinstance(value, str) else value
    local = when.astimezone(current_app.config["CONTEXT"].settings.zone)
    return f"{day(local)}, {local:%H:%M}"


def marked(text: str, searched: list[str]) -> Iterator[tuple[str, bool]]:
    """Cuts a text into pieces, and tells of each whether it is a word that was searched for."""
    wanted = set(searched)
    for piece in filter(None, _WORD.split(text)):
        yield piece, not wanted.isdisjoint(terms(piece))


def same_page(**changes: Any) -> str:
    """Gives this page's address with some values changed, and without the notice of what was just done."""
    values: dict[str, Any] = {name: value for name, value in request.args.items() if not name.startswith("_")}
    values |= {"done": None, "undo": None, **(request.view_args or {}), **changes}
    return url_for(request.endpoint or "", **values)


FILTERS: dict[str, Callable[..., object]] = {
    "day": day,
    "moment": moment,
    "counted": counted,
    "marked": marked,
    "thousands": "{:,}".format,
}
