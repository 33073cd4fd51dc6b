"""The owner's profile, and drawing facts, topics and skills from what was said."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from engine.commands.facts import FiledFact
from engine.commands.recording import record, recorded_session
from engine.commands.registry import DryRun, PageNumber, SessionId, command
from engine.common.declared import Positive, Seconds
from engine.common.report import Result, page_of
from engine.context import Context
from engine.errors import InputError
from engine.learn.daily_files import pending_sessions, write_daily_files
from engine.learn.distill import LastingFacts, Utterance, distil, said_between, said_in_file
from engine.learn.profile.entries import ProfileEntry, accept, entries_by_subject, read_briefly
from engine.learn.profile.reader import Subject
from engine.learn.review import Reviewed
from engine.learn.review import review as review_notes
from engine.learn.topics import MATURITY, read_topics, write_skill
from engine.notes.edit.changes import Pages, change
from engine.notes.sync.syncing import sync
from engine.seeds.names import session_exported_as
from engine.store.models import Session

CATCH_UP_SECS = 30

SubjectName: TypeAlias = Literal[tuple(map(str, Subject))]  # type: ignore[valid-type]


class Profile(Result):
    entries: list[ProfileEntry]
    headings: dict[str, str]  # of the subjects, in the order to show them
    pending: int  # messages and facts that are yet to be read
    method: Literal["meaning", "cues"]
    totals: dict[str, int]  # how many entries each subject has, on all pages

    def show(self) -> Iterable[str]:
        width = max((len(entry.ref) for entry in self.entries), default=0)
        for subject, entries in groupby(self.entries, lambda entry: entry.subject):
            yield subject.heading
            yield from (f"  {it.date or 'undated'!s:10}  {it.ref:{width}}  {it.text}" for it in entries)
            yield ""
        if self.entries:
            yield "Newest first. `engine expand REF` shows the source, and `engine remove REF` takes one out."
            yield "`engine profile accept REF` writes one that was said in chat to MEMORY.md."
        else:
            yield "Nothing yet. The profile grows from what you tell your agent about yourself."
        yield from self.details


@command("profile", "profile --subject health", not_flags=("catch_up_secs",))
def profile(
    context: Context,
    *,
    subject: Annotated[SubjectName | None, "Only this part of it."] = None,
    limit: Annotated[Positive | None, "The most entries to show of each subject."] = None,
    page: PageNumber = 1,
    catch_up_secs: Annotated[Seconds, "The longest to spend on reading what is new."] = CATCH_UP_SECS,
) -> Profile:
    """Show what holds about you: who you are, your people, places, work, health, tastes and standing orders.

    Each entry is your own words or one of your facts, with its date and ref.
    """
    notes = context.notes
    sync(notes)
    run = read_briefly(context.store, context.embedder, catch_up_secs)
    grouped = entries_by_subject(notes, context.agent).items()
    wanted = {name.value: entries for name, entries in grouped if subject in (None, name)}
    totals = {name: len(entries) for name, entries in wanted.items()}
    shown = [each for entries in wanted.values() for each in page_of(entries, page, limit or len(entries))[0]]
    details = []
    if run.pending:
        details.append(f"{run.pending:,} messages and facts are still to be read; run this again for more.")
    if not run.by_meaning:
        details.append("There is no embedding model, so only the plainer statements were understood.")
    headings = {each.value: each.heading for each in Subject}
    method: Literal["meaning", "cues"] = "meaning" if run.by_meaning else "cues"
    return Profile(shown, headings, run.pending, method, totals, details=details)


@command("profile accept m5")
def profile_accept(context: Context, ref: Annotated[str, "One of its entries, such as m5."]) -> FiledFact:
    """Write something that you said in chat to MEMORY.md. Nothing of the profile goes there unasked."""
    read_briefly(context.store, context.embedder, CATCH_UP_SECS)
    done = accept(context, ref)
    return FiledFact(done.ref, done.path, done.audit, details=[f"Remembered as {done.ref} in {done.path}"])


class Copied(Result):
    sessions: list[str]
    files: list[str]
    dry_run: bool = False

    def show(self) -> list[str]:
        verb = "Would write" if self.dry_run else "Wrote"
        return [f"{verb} {path}" for path in self.files] or ["No daily file needs writing."]


@command("distill", "distill --mode facts --dry-run")
def distill(
    context: Context,
    *,
    mode: Annotated[Literal["daily", "facts"], "Write the daily files, or lasting facts."] = "daily",
    archive: Annotated[Path | None, "A JSONL transcript, or a session's Markdown copy."] = None,
    file: Annotated[list[Path] | None, "For facts: read only these Markdown files."] = None,
    session_id: SessionId = None,
    dry_run: DryRun = False,
) -> Copied | LastingFacts:
    """Write sessions to the daily files, or draw lasting facts from what the owner said.

    By default, daily files take every session with something new, and facts are drawn from today.
    """
    if file and (mode == "daily" or archive or session_id):
        raise InputError("--file goes with --mode facts, and without --archive or --session-id")
    if archive and archive.suffix.lower() == ".md":
        session_id = session_id or session_exported_as(archive)
    elif archive:
        recorded = record(context, _found(context, archive), session_id=session_id, dry_run=dry_run)
        if dry_run and recorded.recorded:
            return Copied([recorded.session_id], [], details=recorded.details)
        session_id = recorded.session_id
    session = recorded_session(context, session_id) if session_id else None
    if mode == "facts":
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


@command("review --dry-run")
def review(context: Context, *, dry_run: DryRun = False) -> Reviewed:
    """File recurring notes into memory/topics/, and report duplicates, conflicts and expiring facts."""
    return review_notes(context, dry_run)


@dataclass(frozen=True)
class Skill:
    topic: str
    path: str
    status: Literal["active", "draft"]
    outcome: str  # written, unchanged, or kept because a person wrote or edited it


class Skills(Result):
    skills: list[Skill]
    audit: str | None


@command("skill generate", "skill generate --topic deploys")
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
        return [Skill(t.name, t.skill_path, t.status, write_skill(pages[t.skill_path], t)) for t in topics]

    changed = change(notes, context.cause("skill"), edit, dry_run)
    wording = {"written": "would be written" if dry_run else "written", "kept": "kept: a person edited it"}
    details = [f"{s.path} ({s.status}) {wording.get(s.outcome, s.outcome)}" for s in changed.result]
    none = f"No topic is mature yet ({MATURITY}); name one with --topic"
    return Skills(changed.result, changed.audit, details=details or [none])
