"""How values are written on a page. Nothing here makes markup: the templates escape all that it gives."""

import re
from collections.abc import Callable
from datetime import date, datetime

from engine.common.report import counted
from engine.frontends.browser.calls import visit

_CITATION = re.compile(r"(?<=[\[( ])(m\d+)(?=[\]),#])")


def day(value: date | str) -> str:
    """Writes a date, or a stamp's date, as 4 Mar 2026."""
    when = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return f"{when.day} {when:%b %Y}"


def moment(value: datetime | str) -> str:
    """Writes a time in the zone in force, as 4 Mar 2026, 09:05."""
    when = datetime.fromisoformat(value) if isinstance(value, str) else value
    local = when.astimezone(visit().context.runtime.zone)
    return f"{day(local)}, {local:%H:%M}"


def likelihood(probability: float) -> str:
    return "<1%" if probability < 0.01 else f"{probability:.0%}"


FILTERS: dict[str, Callable[..., object]] = {
    "day": day,
    "moment": moment,
    "counted": counted,
    "likelihood": likelihood,
    "split_at_citations": _CITATION.split,
    "thousands": "{:,}".format,
}
