"""What holds about the owner."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Literal, TypeAlias

from engine.commands.registry import command
from engine.common.declared import Positive, Seconds
from engine.common.paging import PageNumber, page_of
from engine.common.report import Result
from engine.context import Context
from engine.learn.profile.entries import ProfileEntry, accept, entries_by_subject
from engine.learn.profile.reader import Subject
from engine.learn.profile.updating import read_briefly
from engine.notes.sync.syncing import sync

CATCH_UP_SECS = 30

SubjectName: TypeAlias = Literal[tuple(map(str, Subject))]  # type: ignore[valid-type]


@dataclass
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
            yield from (
                f"  {each.date or 'undated'!s:10}  {each.ref:{width}}  {each.text}" for each in entries
            )
            yield ""
        if self.entries:
            yield "Newest first. `engine expand REF` shows the source, and `engine remove REF` takes one out."
            yield "`engine profile accept REF` writes one that was said in chat to MEMORY.md."
        else:
            yield "Nothing yet. The profile grows from what you tell your agent about yourself."
        yield from self.details


@command("Remembering and forgetting", "profile", "profile --subject health", not_flags=("catch_up_secs",))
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


@dataclass
class Accepted(Result):
    ref: str | None  # of the fact that now says it
    path: str | None
    audit: str | None


@command("Remembering and forgetting", "profile accept m5", name="profile accept", arguments=("ref",))
def profile_accept(context: Context, ref: Annotated[str, "An entry of the profile, such as m5."]) -> Accepted:
    """Write something that you said in chat to MEMORY.md. Nothing of the profile goes there unasked."""
    read_briefly(context.store, context.embedder, CATCH_UP_SECS)
    done = accept(context, ref)
    details = [f"Remembered as {done.ref} in {done.path}"]
    return Accepted(done.ref, done.path, done.audit, details=details)
