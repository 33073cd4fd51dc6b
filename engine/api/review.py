"""Commands that organise notes into topics, and topics into skills."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from engine.api.base import DryRun
from engine.api.command import command
from engine.api.markdown import MarkdownCommands
from engine.report import Result, Table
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


@dataclass(frozen=True)
class Skill:
    topic: str
    path: str
    status: Literal["active", "draft"]
    outcome: str  # written, unchanged, or kept because a person wrote or edited it


@dataclass
class Skills(Result):
    skills: list[Skill]
    audit: str | None


class ReviewCommands(MarkdownCommands):
    @command("Maintenance", "review --dry-run")
    def review(self, *, dry_run: DryRun = False) -> Reviewed:
        """File recurring notes into memory/topics/, and report duplicates, conflicts and expiring facts."""
        from engine.review.review import review

        done = review(self.notes, self.cause("review"), dry_run=dry_run)
        found = done.findings
        summary = (
            f"{len(done.filings)} {'to file' if dry_run else 'filed'}, {len(found.duplicates)} duplicates, "
            f"{len(found.conflicts)} conflicts, {len(found.expiring)} about to expire"
        )
        return Reviewed(
            [Filed(each.section.path, each.section.title, each.path) for each in done.filings],
            [_pair(*facts) for facts in found.duplicates],
            [_pair(*facts) for facts in found.conflicts],
            [Expiring(fact.ref, day, fact.text) for fact, day in found.expiring],
            done.report,
            done.audit,
            details=[summary, *([f"Report: {done.report}"] if done.report else [])],
        )

    @command("Maintenance", "skill generate", "skill generate --topic deploys", name="skill generate")
    def skill_generate(
        self,
        *,
        topic: Annotated[str | None, "A file in memory/topics/, mature or not."] = None,
        dry_run: DryRun = False,
    ) -> Skills:
        """Turn each mature topic into skills/<topic>/SKILL.md, which OpenClaw loads."""
        from engine.review.skills import MATURITY, read_topics, write_skill
        from engine.workspace.changes import Pages, change

        notes = self.notes
        topics = [each for each in read_topics(notes, topic) if topic or each.is_mature]

        def edit(pages: Pages) -> list[Skill]:
            return [
                Skill(each.name, each.skill_path, each.status, write_skill(pages[each.skill_path], each))
                for each in topics
            ]

        changed = None if dry_run else change(notes, self.cause("skill"), edit)
        skills = changed.result if changed else edit(Pages(notes))
        wording = {
            "written": "would be written" if dry_run else "written",
            "kept": "kept: a person edited it",
        }
        details = [f"{s.path} ({s.status}) {wording.get(s.outcome, s.outcome)}" for s in skills]
        none = f"No topic is mature yet ({MATURITY}); name one with --topic"
        return Skills(skills, changed.audit if changed else None, details=details or [none])


def _pair(first: Fact, second: Fact) -> FactPair:
    return FactPair((first.ref, second.ref), (first.text, second.text))
