"""The packet's section for "Anything this week?": what was said to fall on those days."""

from collections.abc import Iterator
from datetime import date, timedelta

from engine.index.probes import load_probes
from engine.recall.corrections import outdated
from engine.recall.excerpt import excerpt
from engine.recall.ranking import Ranker, Ranking
from engine.recall.render import Section, one_line, quotation, speaker_of
from engine.store.database import Store
from engine.text.dates import periods
from engine.text.dates.calendar import ONE_DAY
from engine.text.languages import Cue
from engine.text.prompts import refers_to_past

_SURE = 0.5  # in log-odds
_WEEK = timedelta(days=7)
_VAGUEST_MS = 32 * 86_400_000  # "in March" falls due, and "next year" does not
_MOST_LINES = 12


def falling_due(ranker: Ranker, prompt: str, ranking: Ranking) -> Iterator[Section]:
    """Gives the section if the prompt asks what lies ahead, and anything does."""
    store = ranker.store
    if not (ranking.parameters and _asks_what_is_due(store, prompt, ranking)):
        return
    if not (days := _days_asked_about(prompt, store.today())):
        return
    bounds = {"due_from": store.start_of(days[0]), "due_to": store.start_of(days[1] + ONE_DAY)}
    rows = store.query("recall/due", **ranking.parameters, **bounds, longest=_VAGUEST_MS, most=_MOST_LINES)
    found = {each.id: each for each in ranker.measure(ranking, [row[0] for row in rows])} if rows else {}
    current = found.keys() - outdated(store, list(found.values()))
    lines = {}
    for passage_id, start, end in sorted(rows, key=lambda row: row[2]):
        if passage_id in current:
            each = found[passage_id]
            when = " to ".join(dict.fromkeys(str(store.day_of(at)) for at in (start, end - 1)))
            who = "noted" if each.origin == "file" else speaker_of(each)
            label = f"for {when}, {who} on {store.day_of(each.at or 0)}"
            lines[f"due:{each.ref}"] = quotation(each.ref, label, excerpt(one_line(each.text), []))
    if lines:
        yield Section("Coming Up", "\n".join(lines.values()), tuple(lines))


def _asks_what_is_due(store: Store, prompt: str, ranking: Ranking) -> bool:
    probe = load_probes(store, "prompts_agenda").get("agenda")
    is_likely = probe and ranking.embedding and probe.log_odds(ranking.embedding.phrasing) > _SURE
    return (bool(is_likely) and not refers_to_past(prompt)) or Cue.AGENDA.found_in(prompt)


def _days_asked_about(prompt: str, today: date) -> tuple[date, date] | None:
    """Gives the first and last day, from today on. Late in a week, "this week" still means seven days."""
    named = periods(prompt, today, looking_back=False, looking_ahead=True)
    if not named:
        return today, today + _WEEK
    first, last = min(period.first for period in named), max(period.last for period in named)
    if last < today:
        return None
    is_under_way = first <= today and last - first >= _WEEK - ONE_DAY
    return max(first, today), max(last, today + _WEEK) if is_under_way else last
