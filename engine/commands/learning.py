"""Drawing facts, topics and skills from what was said."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from engine.commands import DryRun, SessionId
from engine.commands.recording import record
from engine.commands.registry import command
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError
from engine.learn.daily_files import pending_sessions, write_daily_files
from engine.learn.distill.distilling import distil
from engine.learn.distill.utterances import Utterance, said_between, said_in_file
from engine.learn.review import review as review_notes
from engine.learn.skills import MATURITY, read_topics, write_skill
from engine.notes.edit.changes import Pages, change
from engine.store.models import Fact, Session


@dataclass
class Copied(Result):
    sessions: list[str]
    files: list[str]
    dry_run: bool = False

    def show(self) -> list[str]:
        verb = "Would write" if self.dry_run else "Wrote"
        return [f"{verb} {path}" for path in self.files] or ["No daily file needs writing."]


@dataclass
class LastingFacts(Result):
    method: str  # "local", or the model's name
    added: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    moved: int = 0  # out of MEMORY.md, to keep it within its budget
    audit: str | None = None
    dry_run: bool = False

    def show(self) -> list[str]:
        add, retire = ("Would add", "Would retire") if self.dry_run else ("Added", "Retired")
        lines = [
            *(f"{add}: {text}" for text in self.added),
            *(f"{retire}: {text}" for text in self.superseded),
        ]
        lines += [f"Moved {self.moved} older facts out of MEMORY.md, to keep it short."] if self.moved else []
        lines += [f"`engine undo {self.audit}` takes this back."] if self.audit else []
        return [*(lines or ["Nothing new and lasting was said."]), *self.details]


@command("Notes", "distill --mode norm", "distill --mode syns --dry-run")
def distill(
    context: Context,
    *,
    mode: Annotated[Literal["norm", "syns"], "norm writes daily files; syns adds to MEMORY.md."] = "norm",
    archive: Annotated[Path | None, "A JSONL transcript, or a session's Markdown copy."] = None,
    file: Annotated[list[Path] | None, "For syns: read only these Markdown files."] = None,
    session_id: SessionId = None,
    dry_run: DryRun = False,
) -> Copied | LastingFacts:
    """Write sessions to the daily files, or draw lasting facts from what the owner said.

    By default norm takes every session with something new, and syns takes today.
    """
    if file and (mode == "norm" or archive or session_id):
        raise InputError("--file goes with --mode syns, and without --archive or --session-id")
    if archive and archive.suffix.lower() == ".md":
        session_id = session_id or _session_projected_in(archive)
    elif archive:
        recorded = record(context, _found(context, archive), session_id=session_id, dry_run=dry_run)
        if dry_run and recorded.recorded:
            return Copied([recorded.session_id], [], details=recorded.details)
        session_id = recorded.session_id
    session = context.session(session_id) if session_id else None
    if mode == "syns":
        done = distil(context, _utterances(context, file or [], session), dry_run=dry_run)
        added, superseded, moved = done.merged.added, done.merged.superseded, done.merged.moved
        return LastingFacts(done.method, added, superseded, moved, done.audit, dry_run, details=done.notes)
    sessions = [session] if session else pending_sessions(context.store, context.agent)
    paths, failures = write_daily_files(context, sessions, dry_run=dry_run, whole=session is not None)
    return Copied([each.name for each in sessions], paths, dry_run, issues=failures)


def _found(context: Context, path: Path) -> Path:
    """A relative path is tried from the current folder, and then from the workspace."""
    return (path if path.exists() else context.workspace / path).resolve()


def _utterances(context: Context, files: Sequence[Path], session: Session | None) -> list[Utterance]:
    if files:
        return [
            said
            for file in files
            for said in said_in_file(context.notes, context.agent, _found(context, file))
        ]
    if session:
        return said_between(context.store, context.agent, None, None, session.name)
    return said_between(context.store, context.agent, context.store.today(), context.store.today())


def _session_projected_in(path: Path) -> str:
    """They are named mlib/<session>.md and mds/history_hot_<session>/session.md."""
    return path.parent.name.removeprefix("history_hot_") if path.stem == "session" else path.stem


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


@command("Notes", "review --dry-run")
def review(context: Context, *, dry_run: DryRun = False) -> Reviewed:
    """File recurring notes into memory/topics/, and report duplicates, conflicts and expiring facts."""
    done = review_notes(context, dry_run=dry_run)
    found = done.findings
    return Reviewed(
        [Filed(each.section.path, each.section.title, each.path) for each in done.filings],
        [_pair(*facts) for facts in found.duplicates],
        [_pair(*facts) for facts in found.conflicts],
        [Expiring(fact.ref, day, fact.text) for fact, day in found.expiring],
        done.report,
        done.audit,
        details=[done.summary(dry_run=dry_run), *([f"Report: {done.report}"] if done.report else [])],
    )


def _pair(first: Fact, second: Fact) -> FactPair:
    return FactPair((first.ref, second.ref), (first.text, second.text))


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


@command("Notes", "skill generate", "skill generate --topic deploys", name="skill generate")
def skill_generate(
    context: Context,
    *,
    topic: Annotated[str | None, "A file in memory/topics/, mature or not."] = None,
    dry_run: DryRun = False,
) -> Skills:
    """Turn each mature topic into skills/<topic>/SKILL.md, which OpenClaw loads."""
    notes = context.notes
    topics = [each for each in read_topics(notes, topic) if topic or each.is_mature]

    def edit(pages: Pages) -> list[Skill]:
        return [
            Skill(each.name, each.skill_path, each.status, write_skill(pages[each.skill_path], each))
            for each in topics
        ]

    changed = None if dry_run else change(notes, context.cause("skill"), edit)
    skills = changed.result if changed else edit(Pages(notes))
    wording = {
        "written": "would be written" if dry_run else "written",
        "kept": "kept: a person edited it",
    }
    details = [f"{s.path} ({s.status}) {wording.get(s.outcome, s.outcome)}" for s in skills]
    none = f"No topic is mature yet ({MATURITY}); name one with --topic"
    return Skills(skills, changed.audit if changed else None, details=details or [none])
