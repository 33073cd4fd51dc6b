"""Dates in Chinese, simplified or traditional."""

import re
from collections.abc import Callable
from datetime import date

from engine.text.dates.calendar import (
    AUTUMN,
    SPRING,
    SUMMER,
    WINTER,
    Anchor,
    DatePhrase,
    Days,
    day,
    months,
    third,
)

_NUMERALS = str.maketrans("〇零一二两兩三四五六七八九", "0012223456789")
_NEAR_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "後": 2, "大后": 3, "大後": 3}
_NEAR_YEARS = {"前": -2, "去": -1, "今": 0, "明": 1, "后": 2, "後": 2}
_SHIFTS = {"上上": -2, "上": -1, "这": 0, "這": 0, "本": 0, "下": 1, "下下": 2}
_SEASONS = {"春": SPRING, "夏": SUMMER, "秋": AUTUMN, "冬": WINTER}
_THIRDS = {"初": 0, "上旬": 0, "中旬": 1, "下旬": 2, "底": 2, "末": 2}
_UNITS = {"天": "day", "月": "month", "年": "year"}  # every other unit is a word for week

_NUMBER = r"(?:\d{1,3}|[一二两兩三四五六七八九十]{1,3})"
_YEAR = (
    r"(?:(?P<year>(?:19|20)\d\d|[一二][〇零九][〇零一二三四五六七八九]{2}) ?|(?P<near_year>[前去今明后後]))年"
)
_SHIFT = r"(?<![马馬晚早以加线線])(?P<shift>上上|下下|[上这這本下])一?[个個]?"
_WEEK = r"(?:[周週]|星期|礼拜|禮拜)"
_THIRD = rf"(?P<third>{'|'.join(_THIRDS)})?"
_DAY_OR_THIRD = rf"(?: ?(?P<day>{_NUMBER}) ?[日号號]|份?{_THIRD})"
_COUNTED = rf"(?P<count>{_NUMBER}|[几幾]) ?[个個]?(?P<unit>[天月年]|{_WEEK})"


def _number(text: str) -> int:
    tens, ten, ones = text.translate(_NUMERALS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def _part(match: re.Match[str], whole: Days) -> Days:
    groups = match.groupdict()
    if groups.get("day"):
        return day(date(whole.first.year, whole.first.month, _number(match["day"])))
    return third(whole, _THIRDS[match["third"]]) if groups.get("third") else whole


def _in_its_year(match: re.Match[str], anchor: Anchor, days_in: Callable[[int], Days]) -> list[Days]:
    if match["year"]:
        return [days_in(_number(match["year"]))]
    if match["near_year"]:
        return [days_in(anchor.today.year + _NEAR_YEARS[match["near_year"]])]
    return [anchor.some_year(days_in)]


def _month(match: re.Match[str], anchor: Anchor) -> list[Days]:
    month = _number(match["month"])
    if not 1 <= month <= 12:
        return []
    return _in_its_year(match, anchor, lambda year: _part(match, months(year, month)))


def _season(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return _in_its_year(match, anchor, lambda year: months(year, _SEASONS[match["season"]], 3))


def _year(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return _in_its_year(match, anchor, lambda year: _part(match, months(year, 1, 12)))


def _near_day(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [anchor.shifted("day", _NEAR_DAYS[match["near"]])]


def _adjacent_month(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [_part(match, anchor.shifted("month", _SHIFTS[match["shift"]]))]


def _week(match: re.Match[str], anchor: Anchor) -> list[Days]:
    shift, name = _SHIFTS.get(match["shift"]), match["weekday"]
    if name is None or name == "末":
        return [] if shift is None else [anchor.shifted("weekend" if name else "week", shift)]
    index = 6 if name in "日天" else _number(name) - 1
    return [anchor.some_weekday(index, None) if shift is None else day(anchor.weekday(index, shift))]


def _count_range(match: re.Match[str]) -> tuple[int, int]:
    if match["count"] in "几幾":
        return 2, 5
    return _number(match["count"]), _number(match["count"])


def _counted(match: re.Match[str], anchor: Anchor) -> list[Days]:
    sign = -1 if match["way"] == "前" else 1
    ends = [anchor.about(_UNITS.get(match["unit"], "week"), sign * count) for count in _count_range(match)]
    return [Days(min(days.first for days in ends), max(days.last for days in ends))]


def _trailing(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [anchor.trailing(_UNITS.get(match["unit"], "week"), _count_range(match)[1])]


_UNIT_CUES = frozenset("天月年周週期拜")

WRITTEN_DAYS = (
    r"(?<!\d)(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<month>\d\d?)月(?P<day>\d\d?)日",
)
PHRASES = (
    DatePhrase(frozenset("月"), rf"{_SHIFT}月{_DAY_OR_THIRD}", _adjacent_month),
    DatePhrase(frozenset("月"), rf"(?:{_YEAR}的? ?)?(?<!\d)(?P<month>{_NUMBER}) ?月{_DAY_OR_THIRD}", _month),
    DatePhrase(frozenset(_SEASONS), rf"(?:{_YEAR}的?)?(?P<season>[春夏秋冬])[天季]", _season),
    DatePhrase(_UNIT_CUES, rf"(?<!\d){_COUNTED}[以之]?(?P<way>[前后後])", _counted),
    DatePhrase(_UNIT_CUES, rf"(?:最近|过去|過去|[近前这這](?!一))的?{_COUNTED}", _trailing),
    DatePhrase(
        frozenset("周週期拜"),
        rf"(?:{_SHIFT})?(?<![每一两]){_WEEK}(?P<weekday>[一二三四五六日天末](?![起共直些次]))?",
        _week,
    ),
    DatePhrase(frozenset("年"), rf"(?<![\d以之目提过過然最]){_YEAR}{_THIRD}", _year),
    DatePhrase(
        frozenset("前昨今明后後"),
        r"(?<![以之目提然最说說如])(?P<near>大?[前后後](?=天)|[昨今明])[天日晚早]",
        _near_day,
    ),
)
