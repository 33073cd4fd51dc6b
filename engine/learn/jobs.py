# type: ignore
from engine.learn.distill.daily_files import write_daily_files
from engine.learn.distill.norm import pending_sessions
from engine.learn.distill.picking import Picker
from engine.learn.distill.syns import synthesise
from engine.learn.distill.utterances import said_between
from engine.learn.profile.reader import reader_for
from engine.learn.profile.updating import update_profile
from engine.learn.review.review import review, summary_of
from engine.store.filing_days import note_zone
from engine.text.dates.calendar import ONE_DAY


def follow_zone(context):
    return "new zone" if note_zone(context.store, unnoted=context.settings.zone) else ""


def copy_transcripts(context, dry_run):
    pending = context.settings.workspace.keeps_transcripts and pending_sessions(context.store, context.agent)
    if pending and not dry_run:
        write_daily_files(context, pending)
    return f"{len(pending)} sessions {'pending' if dry_run else 'written'}" if pending else ""


def distil_days(context, first, last):
    said = said_between(context.store, context.agent, first - ONE_DAY, last - ONE_DAY)
    picker = Picker(reader_for(context.embedder), context.language_model("WISDOM"), unasked=True)
    return synthesise(
        context.notes, context.actor, said, picker, context.settings.distill.memory_budget_chars
    ).method


def nightly_review(context):
    report = context.settings.workspace.keeps_transcripts
    done = review(context.notes, context.cause("review"), context.embedder, dry_run=False, with_report=report)
    return summary_of(done, dry_run=False)


def catch_up(context, should_stop):
    return "read" if update_profile(context.store, context.embedder, should_stop).read else ""
