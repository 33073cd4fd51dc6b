"""`review`: copies what recurs in the daily files to a file for its topic, and reports on the facts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import islice

from engine.context import Context
from engine.learn.conflicts.finding import current_facts, refresh_conflicts
from engine.learn.distill.utterances import is_handled, set_handled
from engine.learn.topics import NameTest, name_key, names_in, subject_test
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, missing_fence, plain_title, read_blocks, without_comments
from engine.notes.format.entries import is_placeholder, read_entries
from engine.notes.format.generated import Part
from engine.notes.format.host_formats import blank_copies, read_snapshot
from engine.notes.format.page import Page, read_lines
from engine.notes.sync.syncing import sync
from engine.store.models import Fact
from engine.text.fingerprints import fingerprint

REVIEW = Part("REVIEW")
DAILY_FILES = 14  # so that a weekly subject is seen to recur
MIN_SECTION_CHARS = 50
MIN_DAYS = 2
MOST_NEW_TOPICS = 2  # in one review
CONFIDENCE = 0.85
EXPIRY_NOTICE = timedelta(days=7)

_FILED = "- Filed "
_DAILY_FILE = re.compile(r"memory/\d{4}-\d\d-\d\d\.md")
_BOOKKEEPING = {"session intent", "files modified", "open items"}  # sections of `daily-log`
_CONTENT = (BlockKind.ITEM, BlockKind.PARAGRAPH, BlockKind.TABLE, BlockKind.FENCE)


@dataclass(frozen=True)
class DailySection:
    path: str
    title: str
    blocks: tuple[str, ...]

    @cached_property
    def names(self) -> dict[str, str]:
        return names_in(self.title, "\n".join(self.blocks))


@dataclass(frozen=True)
class Filing:
    path: str  # of the topic's file
    section: DailySection  # only its blocks that were not filed before

    @property
    def marks(self) -> list[str]:
        return [fingerprint(block) for block in self.section.blocks]


def plan_filings(workspace: Workspace, is_subject: NameTest) -> list[Filing]:
    paths = sorted(list_files(workspace).files)
    recent = [path for path in paths if _DAILY_FILE.fullmatch(path)][-DAILY_FILES:]
    sections = [section for path in recent for section in _sections(path, workspace.read(path) or b"")]
    existing = [path for path in paths if path.startswith(f"{layout.TOPICS}/")]
    filings, planned = [], set()
    for section, target in _with_topics(sections, existing, is_subject):
        marked = {fingerprint(block): block for block in section.blocks}
        new = [mark for mark in marked if mark not in planned and not is_handled(workspace, "review", mark)]
        if new:
            planned.update(new)
            filings.append(Filing(target, replace(section, blocks=tuple(marked[mark] for mark in new))))
    return filings


def file_under_topic(page: Page, filing: Filing) -> None:
    """As a section, inside markers that keep the copy out of the index."""
    section = filing.section
    text = "\n".join(["", *page.lines, ""])
    missing = [block for block in section.blocks if f"\n{block}\n" not in text]
    if not missing:
        return
    body = "\n\n".join(missing).split("\n")
    entry = [
        f"### [{section.title}] (confidence: {CONFIDENCE})",
        "",
        *body,
        *missing_fence(body),
        "",
        f"*source: {section.path}*",
        "",
        "---",
        "",
    ]
    if not page.lines:
        page.append([f"# {layout.topic_of(filing.path)}"], scaffolding=True)
    page.insert(REVIEW.find_or_add(page).stop, entry)


def _sections(path: str, content: bytes) -> Iterator[DailySection]:
    lines = blank_copies(read_lines(content))
    if read_snapshot(lines):
        return
    # A fact stays where it is: a copy would outlive its expiry, its correction and its scope.
    in_facts = {line for entry in read_entries(path, lines) for line in range(entry.start, entry.end)}
    bodies: dict[str, list[str]] = defaultdict(list)
    title = ""
    for block in read_blocks(lines):
        text = without_comments("\n".join(lines[block.start : block.end]))
        if 0 < block.level <= 2:
            title = block.headings[-1] if block.level == 2 else ""
        elif title and block.kind in _CONTENT and block.start not in in_facts and not is_placeholder(text):
            bodies[title].append(text)
    for title, blocks in bodies.items():
        if sum(map(len, blocks)) >= MIN_SECTION_CHARS and plain_title(title) not in _BOOKKEEPING:
            yield DailySection(path, title, tuple(blocks))


def _with_topics(
    sections: Sequence[DailySection], existing: Sequence[str], is_subject: NameTest
) -> Iterator[tuple[DailySection, str]]:
    """A section goes to the topic that its title or a tag names: one that has a file, or else a new one."""
    topics = {name_key(layout.topic_of(path)): path for path in existing}
    unfiled = [section for section in sections if topics.keys().isdisjoint(section.names)]
    for name in islice(_recurring_subjects(unfiled, is_subject), MOST_NEW_TOPICS):
        topics[name_key(name)] = f"{layout.TOPICS}/{layout.slug(name)}.md"
    for section in sections:
        if path := next((path for key, path in topics.items() if key in section.names), None):
            yield section, path


def _recurring_subjects(sections: Sequence[DailySection], is_subject: NameTest) -> Iterator[str]:
    """Yields the names that come up on the most days first, and of those the longest."""
    named: dict[str, list[DailySection]] = defaultdict(list)
    for section in sections:
        for key in section.names:
            named[key].append(section)
    taken: set[DailySection] = set()
    for key in sorted(named, key=lambda key: (-_days(named[key]), -len(key))):
        left = [section for section in named[key] if section not in taken]
        name = min((section.names[key] for section in named[key]), key=str.islower)
        if _days(left) >= MIN_DAYS and is_subject(name):
            taken.update(left)
            yield name


def _days(sections: Sequence[DailySection]) -> int:
    return len({section.path for section in sections})


@dataclass
class Findings:
    duplicates: list[tuple[Fact, Fact]]
    conflicts: list[tuple[Fact, Fact]]
    expiring: list[tuple[Fact, date]]  # with the last day on which it holds


def examine_facts(workspace: Workspace) -> Findings:
    store = workspace.store
    duplicates = refresh_conflicts(workspace).duplicates
    with store.reading():
        facts = {fact.id: fact for fact in current_facts(workspace)}
        rows = store.query("conflicts/open", workspace=workspace.name, now=store.now())
    last_days = [(fact, store.day_of(fact.expires_at - 1)) for fact in facts.values() if fact.expires_at]
    return Findings(
        duplicates,
        [(facts[earlier], facts[later]) for _, earlier, later, _ in rows],
        [(fact, day) for fact, day in last_days if day - store.today() < EXPIRY_NOTICE],
    )


@dataclass
class Review:
    filings: list[Filing]
    findings: Findings
    report: str | None = None  # its path, if there was anything to report
    audit: str | None = None

    def summary(self, *, dry_run: bool = False) -> str:
        found = self.findings
        return (
            f"{len(self.filings)} {'to file' if dry_run else 'filed'}, {len(found.duplicates)} duplicates, "
            f"{len(found.conflicts)} conflicts, {len(found.expiring)} about to expire"
        )


def review(
    context: Context, *, dry_run: bool = False, files_topics: bool = True, with_report: bool = True
) -> Review:
    workspace, store = context.notes, context.store
    sync(workspace)
    findings, is_subject = examine_facts(workspace), subject_test(context.embedder)
    # So that the model has run before the write lock is taken.
    planned = plan_filings(workspace, is_subject) if files_topics else []
    if dry_run or not (planned or with_report):
        return Review(planned, findings)

    def edit(pages: Pages) -> Review:
        filings = plan_filings(workspace, is_subject) if planned else []
        for filing in filings:
            file_under_topic(pages[filing.path], filing)
        if not with_report:
            return Review(filings, findings)
        report = pages[f"{layout.FOLDER}/review_{store.today()}.md"]
        _write_report(store.today(), report, filings, findings)
        return Review(filings, findings, report.path if report.lines else None)

    with store.writing():
        changed = change(workspace, context.cause("review"), edit)
        set_handled(workspace, "review", [mark for filing in changed.result.filings for mark in filing.marks])
    return replace(changed.result, audit=changed.audit)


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
