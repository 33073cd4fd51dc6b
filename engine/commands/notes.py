"""The rest of the Markdown: the daily log, lessons, session state, whole files and attached folders."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from engine.access import audience_name
from engine.commands.facts import ForEverywhere, ForProject, chosen_audience
from engine.commands.registry import DryRun, command
from engine.common.declared import Count, Positive
from engine.common.report import Result, Table, counted
from engine.context import Context
from engine.errors import InputError
from engine.folders import attached
from engine.folders.attached import sync_folder
from engine.notes.edit.changes import change
from engine.notes.edit.editing import archive_expired
from engine.notes.folder import Exported, follow_agent, set_workspace_of
from engine.notes.format import layout
from engine.notes.format.entries import Lesson
from engine.notes.logbook import (
    SECTIONS,
    add_lesson,
    search_lessons,
    state_for,
    tidy_lessons,
    update_state,
    write_daily_log,
)
from engine.notes.sync.syncing import Synced, sync, unresolved_conflicts
from engine.seeds.moon_layout import export_layout
from engine.settings import BriefingLimits
from engine.text.redact import redaction_notice


class DailyLog(Result):
    path: Path
    created: bool


@command("daily-log", not_flags=("unasked",))
def daily_log(
    context: Context,
    *,
    tool_calls: Annotated[Count, "Add a run summary with this many tool calls."] = 0,
    error: Annotated[str, "Add a run summary with this error."] = "",
    unasked: Annotated[bool, "From the plugin: write only a summary, if [workspace] allows."] = False,
) -> DailyLog:
    """Create today's log in memory/ if it is absent."""
    notes = context.notes
    path = notes.root / layout.daily_file(context.store.today())
    if unasked and not ((tool_calls or error) and context.settings.workspace.keeps_transcripts):
        return DailyLog(path, created=False, details=["skipped: not asked for"])
    if unasked and context.access.is_off_record:
        return DailyLog(path, created=False, details=["skipped: this chat is not recorded"])
    created = write_daily_log(notes, context.cause("daily-log"), tool_calls, error).result
    return DailyLog(path, created, details=[f"{'created' if created else 'exists'}: {path}"])


class SessionState(Result):
    path: Path
    state: str  # as a packet would carry it
    audit: str | None


@command('state --focus "deploy v2" --next "run the tests"', "state", guests=True)
def state(
    context: Context,
    *,
    focus: Annotated[str, "Replaces Current Focus; each line becomes a bullet."] = "",
    next: Annotated[str, "Replaces Next Step."] = "",
    blockers: Annotated[str, "Replaces Blockers. `None` clears it."] = "",
    note: Annotated[list[str] | None, "Added to Notes. May be repeated."] = None,
    reset: Annotated[bool, "Empty those four sections first."] = False,
    touch: Annotated[bool, "Only bring the time stamp up to date."] = False,
) -> SessionState:
    """Update SESSION-STATE.md, or with no flags show it. Sections of your own are kept."""
    notes, viewer, audit = context.notes, context.viewer, None
    viewer.refuse_guest()
    given = [text.strip() for text in (focus, next, blockers, "\n".join(note or ()))]
    if touch or reset or any(given):
        sections = dict(zip(SECTIONS, given, strict=True))
        audit = update_state(notes, context.cause("state"), viewer.project, sections, reset)
    else:
        sync(notes)
    path = notes.root / layout.in_project(viewer.project, layout.SESSION_STATE)
    text = state_for(notes, viewer, BriefingLimits())
    return SessionState(path, text, audit, details=[str(path), *text.splitlines(), *redaction_notice(*given)])


class LessonAdded(Result):
    line: str
    audit: str | None


@command('lesson add --category devops --severity high "Back up before an upgrade"', guests=True)
def lesson_add(
    context: Context,
    text: Annotated[str, "What was learned."],
    *,
    category: Annotated[str, "What it is about, such as devops."],
    severity: Annotated[str, "critical, high, medium or low. Packets carry the first two."] = "medium",
) -> LessonAdded:
    """Add a lesson to LESSONS.md."""
    context.viewer.refuse_guest()
    cause, project = context.cause("lesson add"), context.viewer.project
    changed = add_lesson(context.notes, cause, text, category, severity, project)
    line = f"- {changed.result}"
    return LessonAdded(line, changed.audit, details=[line, *redaction_notice(text)])


class Lessons(Result):
    lessons: list[Lesson]


@command("lesson search backup")
def lesson_search(
    context: Context,
    query: Annotated[str, "Text to look for, in any letter case."] = "",
    *,
    category: Annotated[str | None, "Only those of this category."] = None,
    severity: Annotated[str | None, "Only those of this severity."] = None,
    limit: Annotated[Positive, "The most lessons to list."] = 20,
) -> Lessons:
    """List lessons in file order, the archived ones last."""
    notes = context.notes
    sync(notes)
    lessons = search_lessons(notes, context.viewer, query, category, severity)[:limit]
    nothing = "No matching lessons." if notes.stored(layout.LESSONS) else "No lessons found."
    return Lessons(lessons, details=[f"- {lesson}" for lesson in lessons] or [nothing])


class LessonsRendered(Result):
    kept: int
    repeats: int
    archived: int
    audit: str | None


@command("lesson render --limit 100")
def lesson_render(
    context: Context, *, limit: Annotated[Count, "How many to keep in LESSONS.md; 0 keeps all."] = 200
) -> LessonsRendered:
    """Sort LESSONS.md and drop repeats. Lessons past the limit are archived, unless critical."""
    changed = change(context.notes, context.cause("lesson render"), lambda pages: tidy_lessons(pages, limit))
    kept, repeats, archived = changed.result
    details = [f"Kept {kept} lessons"] + [f"Moved {archived} to {layout.ARCHIVED_LESSONS}"] * bool(archived)
    return LessonsRendered(kept, repeats, archived, changed.audit, details=details)


class Swept(Result):
    archived: int
    refs: list[str]
    audit: str | None


@command("janitor --dry-run")
def janitor(context: Context, *, dry_run: DryRun = False) -> Swept:
    """Move expired entries, with their children, to memory/archive/, and ensure today's log."""
    changed = archive_expired(context.notes, context.cause("janitor", "past their last day"), dry_run)
    if not dry_run:
        write_daily_log(context.notes, context.cause("daily-log"))
    expired = changed.result
    summary = f"{'archive' if dry_run else 'archived'} {len(expired)} expired memory entries"
    details = [summary, *map(" ".join, expired.items())]
    return Swept(len(expired), list(expired), changed.audit, details=details)


@command("import-md")
def import_md(
    context: Context, *, allow_empty: Annotated[bool, "Accept that every memory file is deleted."] = False
) -> Synced:
    """Index MEMORY.md, LESSONS.md, SESSION-STATE.md, memory/ and attached folders, where changed."""
    notes = context.notes
    done = sync(notes, allow_empty=allow_empty)
    set_workspace_of(context.agent, notes)
    counts = f"{done.added} added, {done.updated} updated, {done.removed} removed, {done.unchanged} unchanged"
    done.details.insert(0, f"{notes.root}: {counts}")
    done.details += [*unresolved_conflicts(notes), *attached.unfollowed_links(notes)]
    for folder, read in attached.sync_folders(context).items():
        done.details += [f"{folder.path}: {read.changed} changed", *map("skipped: {}".format, read.details)]
    return done


@command("export-md", "export-md --to ~/memory-copy --all")
def export_md(
    context: Context,
    *,
    to: Annotated[Path | None, "A folder to copy to. By default, missing files are restored."] = None,
    all: Annotated[bool, "Also write sessions, summaries and packets as files."] = False,
) -> Exported:
    """Write out the stored Markdown, byte for byte. No existing file is overwritten."""
    follow_agent(context.agent, context.notes)
    notes = context.notes
    folder = to.resolve() if to else notes.root
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if notes.root.is_dir():
        sync(notes, deletions=False)
    done = notes.export(folder)
    done.details = [f"{folder}: {done.written} written, {done.identical} already there"]
    if all:
        chats_folder, before = folder if to else context.settings.home, done.written
        export_layout(context, chats_folder, done)
        done.details.append(f"{chats_folder}: {done.written - before} files of chats written")
    done.issues = [f"{path} is already there with other content, and was left alone" for path in done.kept]
    return done


@command("folder add ~/Obsidian", only="cli")
def folder_add(
    context: Context,
    directory: Annotated[Path, "A vault, or any folder of Markdown and text files."],
    *,
    project: ForProject = False,
    everywhere: ForEverywhere = False,
) -> attached.AttachedFolder:
    """Make a folder searchable in the owner's chats. Nothing is ever written to it."""
    path = directory.resolve()
    folder = attached.attach(context, path, chosen_audience(context, project, everywhere))
    sync_folder(context, folder)
    found = attached.described(context, folder)
    readers = audience_name(folder.audience)
    found.details = [f"Searching {counted(found.files, 'file')} in {path}, for {readers}."]
    found.details += ["Skipped:", *(f"  {why}" for why in found.skipped)] if found.skipped else []
    return found


class Folders(Result):
    folders: list[attached.AttachedFolder]

    def show(self) -> Iterable[str | Table]:
        rows = [
            [f"{each.path} {each.pattern}".strip(), each.files, audience_name(each.audience), each.origin]
            for each in self.folders
        ]
        skipped = ([f"Skipped in {each.path}:", *each.skipped] for each in self.folders if each.skipped)
        none = "No folders are attached. Add one with `engine folder add`."
        return [Table(["folder", "files", "for", "from"], rows, if_empty=none), *map("\n  ".join, skipped)]


@command("folder list")
def folder_list(context: Context) -> Folders:
    """Read what has changed in the attached folders, and list them with whatever was skipped."""
    attached.sync_folders(context)
    return Folders([attached.described(context, folder) for folder in attached.folders_of(context)])


class FolderRemoved(Result):
    path: Path
    files: int


@command("folder remove ~/Obsidian", only="cli")
def folder_remove(context: Context, directory: Annotated[Path, "One from `folder list`."]) -> FolderRemoved:
    """Stop searching a folder, and drop the stored copies of its files. The folder itself is not touched."""
    path = directory.resolve()
    files = attached.detach(context, path)
    return FolderRemoved(path, files, details=[f"No longer searching {counted(files, 'file')} in {path}."])
