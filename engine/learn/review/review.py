"""`review`: file what recurs, and report what needs a person's eye."""

from dataclasses import dataclass
from datetime import date

from engine.learn.distill.processed import set_handled
from engine.learn.review.filing import REVIEW, Filing, file_under_topic, plan_filings
from engine.learn.review.findings import Findings, examine_facts
from engine.learn.review.topic_names import subject_test
from engine.models.embedding.embedder import Embedder
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.page import Page
from engine.notes.sync.syncing import sync
from engine.store.audit import Cause

_FILED = "- Filed "


@dataclass
class Review:
    filings: list[Filing]
    findings: Findings
    report: str | None = None  # its path, if there was anything to report
    audit: str | None = None


def summary_of(done: Review, *, dry_run: bool) -> str:
    found = done.findings
    return (
        f"{len(done.filings)} {'to file' if dry_run else 'filed'}, {len(found.duplicates)} duplicates, "
        f"{len(found.conflicts)} conflicts, {len(found.expiring)} about to expire"
    )


def review(
    workspace: Workspace, cause: Cause, embedder: Embedder, *, dry_run: bool, with_report: bool = True
) -> Review:
    store = workspace.store
    sync(workspace)
    findings = examine_facts(workspace)
    is_subject = subject_test(embedder)
    planned = plan_filings(workspace, is_subject)  # so that the model has run before the write lock is taken
    if dry_run:
        return Review(planned, findings)

    def edit(pages: Pages) -> Review:
        filings = plan_filings(workspace, is_subject)
        for filing in filings:
            file_under_topic(pages[filing.path], filing)
        if not with_report:
            return Review(filings, findings)
        report = pages[f"{layout.FOLDER}/review_{store.today()}.md"]
        _write_report(store.today(), report, filings, findings)
        return Review(filings, findings, report.path if report.lines else None)

    with store.writing():
        changed = change(workspace, cause, edit)
        set_handled(workspace, "review", [mark for filing in changed.result.filings for mark in filing.marks])
    changed.result.audit = changed.audit
    return changed.result


def _write_report(today: date, page: Page, filings: list[Filing], findings: Findings) -> None:
    """Facts are named by ref and never quoted, so that a report keeps no copy of one that is erased."""
    earlier = REVIEW.read(page)
    filed = [line for line in earlier or [] if line.startswith(_FILED)]
    filed += [f"{_FILED}from {filing.section.path} to {filing.path}" for filing in filings]
    lines = [
        *dict.fromkeys(filed),
        *(f"- Duplicates: {first.ref} and {second.ref}" for first, second in findings.duplicates),
        *(f"- Conflict: {first.ref} and {second.ref}" for first, second in findings.conflicts),
        *(f"- Expires after {day}: {fact.ref}" for fact, day in findings.expiring),
    ]
    if lines or earlier:
        if not page.lines:
            page.append([f"# Review {today}"], scaffolding=True)
        REVIEW.write(page, lines)
