"""Review, first half: material that recurs in the daily files is copied to a file for its topic."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from engine.learn.distill.processed import is_handled
from engine.learn.review.topic_names import NameTest, name_key, names_in
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, missing_fence, plain_title, read_blocks, without_comments
from engine.notes.format.entries import is_placeholder, read_entries
from engine.notes.format.generated import Part
from engine.notes.format.host_formats import blank_copies, read_snapshot
from engine.notes.format.page import Page, read_lines
from engine.text.fingerprints import fingerprint

REVIEW = Part("REVIEW")
DAILY_FILES = 14  # so that a weekly subject is seen to recur
MIN_SECTION_CHARS = 50
MIN_DAYS = 2
MOST_NEW_TOPICS = 2  # in one review
CONFIDENCE = 0.85  # Mars gives this to everything it files

_DAILY_FILE = re.compile(r"memory/\d{4}-\d\d-\d\d\.md")
_BOOKKEEPING = {"session intent", "files modified", "open items"}  # sections of the bridge's daily log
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
    """In Mars's form, inside markers that keep the copy out of the index."""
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
