from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from engine.commands import DryRun
from engine.context import Context
from engine.registry import command
from engine.report import Result, Table
from engine.review.review import review as review_notes
from engine.review.review import summary_of
from engine.store.workspace_models import Fact


@dataclass(frozen=True)
class Filed:
    source: str
    title: str
    target: str


@dataclass(frozen=True)
class FactPair:
    refs: tuple[str, str]
    texts: tuple[str, str]


@dataclass(frozen=True)
class Expiring:
    ref: str
    last_day: date
    text: str


@dataclass
class Reviewed(Result):
    filed: list[Filed]
    duplicates: list[FactPair]
    conflicts: list[FactPair]
    expiring: list[Expiring]
    report_file: str | None
    audit: str | None

    def show(self) -> Iterable[str | Table]:
        pair = ["refs", "one", "other"]
        tables = [
            Table(["from", "section", "to"], [[f.source, f.title, f.target] for f in self.filed], "Topics"),
            Table(pair, [[" ".join(p.refs), *p.texts] for p in self.duplicates], "Duplicates"),
            Table(pair, [[" ".join(p.refs), *p.texts] for p in self.conflicts], "Conflicts"),
            Table(
                ["ref", "last day", "fact"], [[e.ref, e.last_day, e.text] for e in self.expiring], "Expiring"
            ),
        ]
        return [*(table for table in tables if table.rows), *self.details]


@command("Maintenance", "review --dry-run")
def review(context: Context, *, dry_run: DryRun = False) -> Reviewed:
    """File recurring notes into memory/topics/, and report duplicates, conflicts and expiring facts."""
    done = review_notes(context.notes, context.cause("review"), context.embedder, dry_run=dry_run)
    found = done.findings
    return Reviewed(
        [Filed(each.section.path, each.section.title, each.path) for each in done.filings],
        [_pair(*facts) for facts in found.duplicates],
        [_pair(*facts) for facts in found.conflicts],
        [Expiring(fact.ref, day, fact.text) for fact, day in found.expiring],
        done.report,
        done.audit,
        details=[summary_of(done, dry_run=dry_run), *([f"Report: {done.report}"] if done.report else [])],
    )


def _pair(first: Fact, second: Fact) -> FactPair:
    return FactPair((first.ref, second.ref), (first.text, second.text))
