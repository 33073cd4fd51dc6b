"""Drawing facts, topics and skills from what was said."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from engine.commands import DryRun, SessionId
from engine.commands.recording import record
from engine.commands.registry import command
from engine.common.report import Result
from engine.context import Context
from engine.errors import InputError
from engine.learn.daily_files import pending_sessions, write_daily_files
from engine.learn.distill.distilling import LastingFacts, distil
from engine.learn.distill.utterances import Utterance, said_between, said_in_file
from engine.learn.review import Reviewed
from engine.learn.review import review as review_notes
from engine.learn.skills import MATURITY, read_topics, write_skill
from engine.notes.edit.changes import Pages, change
from engine.store.models import Session


@dataclass
class Copied(Result):
    sessions: list[str]
    files: list[str]
    dry_run: bool = False

    def show(self) -> list[str]:
        verb = "Would write" if self.dry_run else "Wrote"
        return [f"{verb} {path}" for path in self.files] or ["No daily file needs writing."]


@command("Notes", "distill --mode norm", "distill --mode syns --dry-run")
def distill(
    context: Context,
    *,
    mode: Annotated[Literal["norm", "syns"], "The first writes daily files, the second facts."] = "norm",
    archive: Annotated[Path | None, "A JSONL transcript, or a session's Markdown copy."] = None,
    file: Annotated[list[Path] | None, "For facts: read only these Markdown files."] = None,
    session_id: SessionId = None,
    dry_run: DryRun = False,
) -> Copied | LastingFacts:
    """Write sessions to the daily files, or draw lasting facts from what the owner said.

    By default, daily files take every session with something new, and facts are drawn from today.
    """
    if file and (mode == "norm" or archive or session_id):
        raise InputError("--file goes with --mode syns, and without --archive or --session-id")
    if archive and archive.suffix.lower() == ".md":
        # They are named mlib/<session>.md and mds/history_hot_<session>/session.md.
        named = (
            archive.parent.name.removeprefix("history_hot_") if archive.stem == "session" else archive.stem
        )
        session_id = session_id or named
    elif archive:
        recorded = record(context, _found(context, archive), session_id=session_id, dry_run=dry_run)
        if dry_run and recorded.recorded:
            return Copied([recorded.session_id], [], details=recorded.details)
        session_id = recorded.session_id
    session = context.session(session_id) if session_id else None
    if mode == "syns":
        return distil(context, _utterances(context, file or [], session), dry_run)
    sessions = [session] if session else pending_sessions(context.store, context.agent)
    paths, failures = write_daily_files(context, sessions, dry_run=dry_run, whole=session is not None)
    return Copied([each.name for each in sessions], paths, dry_run, issues=failures)


def _found(context: Context, path: Path) -> Path:
    """A relative path is tried from the current folder, and then from the workspace."""
    return (path if path.exists() else context.workspace / path).resolve()


def _utterances(context: Context, files: Sequence[Path], session: Session | None) -> list[Utterance]:
    if files:
        paths = (_found(context, file) for file in files)
        return [said for path in paths for said in said_in_file(context.notes, context.agent, path)]
    if session:
        return said_between(context.store, context.agent, None, None, session.name)
    return said_between(context.store, context.agent, context.store.today(), context.store.today())


@command("Notes", "review --dry-run")
def review(context: Context, *, dry_run: DryRun = False) -> Reviewed:
    """File recurring notes into memory/topics/, and report duplicates, conflicts and expiring facts."""
    return review_notes(context, dry_run)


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

    changed = change(notes, context.cause("skill"), edit, dry_run)
    wording = {"written": "would be written" if dry_run else "written", "kept": "kept: a person edited it"}
    details = [f"{s.path} ({s.status}) {wording.get(s.outcome, s.outcome)}" for s in changed.result]
    none = f"No topic is mature yet ({MATURITY}); name one with --topic"
    return Skills(changed.result, changed.audit, details=details or [none])
