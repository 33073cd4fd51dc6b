"""What ranking needs to know about a prompt."""

from dataclasses import dataclass
from datetime import date, timedelta

from engine.common import limits
from engine.store.database import Store
from engine.text.dates import Period, periods
from engine.text.noise import strip_noise
from engine.text.redact import redact
from engine.text.terms import terms

_END_CHARS = 1000  # in a pasted log or file, the request is at one end
_REDACTED_MARGIN = 10_000  # read past the cut, so that it cannot halve a secret and leave it unrecognised
_MOST_PERIODS = 4
_YEARS_BACK = 5


@dataclass(frozen=True)
class Query:
    text: str  # redacted, so it may be logged
    terms: list[str]
    periods: list[tuple[int, int]]  # from, and until just before

    @classmethod
    def parse(cls, prompt: str, store: Store) -> "Query":
        limits.require_within(len(prompt), limits.QUERY_CHARS, "the query")
        text = _ends(redact(strip_noise(_ends(prompt, _REDACTED_MARGIN))), _END_CHARS)
        named = periods(text, store.today(), looking_back=True)[:_MOST_PERIODS]
        return cls(
            text,
            terms=list(dict.fromkeys(terms(text))),
            periods=[
                (store.start_of(first), store.start_of(last + timedelta(days=1)))
                for period in named
                for first, last in _readings(period)
            ],
        )

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))

    def without(self, names: list[str]) -> str:
        """Drops speakers' names. People seldom say their own, so one would pull the embedding to others."""
        if not names:
            return self.text
        kept = [word for word in self.text.split() if not _is_name(word, names)]
        return " ".join(kept) if len(self.terms) > len(set(names)) else self.text


def _is_name(word: str, names: list[str]) -> bool:
    own = terms(word)
    return len(own) == 1 and own[0] in names


def _ends(text: str, chars: int) -> str:
    return text if len(text) <= 2 * chars else f"{text[:chars]}\n…\n{text[-chars:]}"


def _readings(period: Period) -> list[tuple[date, date]]:
    """With no year given, "in March" may mean an earlier March."""
    years = range(_YEARS_BACK if period.yearless else 1)
    return [(_years_before(period.first, back), _years_before(period.last, back)) for back in years]


def _years_before(day: date, years: int) -> date:
    return date(day.year - years, day.month, 1) + timedelta(days=day.day - 1)
