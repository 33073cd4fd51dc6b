"""Review, first half: material that recurs in the daily files is copied to a file for its topic."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.distill.processed import is_handled
from engine.distill.topics import stems_and_words, subject_words
from engine.text.fingerprints import fingerprint
from engine.workspace import layout
from engine.workspace.blocks import BlockKind, missing_fence, plain_title, read_blocks, without_comments
from engine.workspace.entries import is_placeholder, read_entries
from engine.workspace.folder import Workspace, list_files
from engine.workspace.generated import Part
from engine.workspace.host_formats import blank_copies, read_snapshot
from engine.workspace.page import Page, read_lines

REVIEW = Part("REVIEW")
DAILY_FILES = 14  # so that a weekly subject is seen to recur
MIN_SECTION_CHARS = 50
MIN_DAYS = 2
CONFIDENCE = 0.85  # Mars gives this to everything it files

_DAILY_FILE = re.compile(r"memory/\d{4}-\d\d-\d\d\.md")
_BOOKKEEPING = {"session intent", "files modified", "open items"}  # sections of the bridge's daily log
_CONTENT = (BlockKind.ITEM, BlockKind.PARAGRAPH, BlockKind.TABLE, BlockKind.FENCE)


@dataclass(frozen=True)
class DailySection:
    path: str
    title: str
    blocks: tuple[str, ...]

    def subjects(self) -> dict[str, str]:
        """Stem and spelling of what it may be about, likeliest first: tags, title, repeated words."""
        body = list(stems_and_words("\n".join(self.blocks)))
        counts = Counter(stem for stem, _ in body)
        tags = [(stem, word.lstrip("#")) for stem, word in body if word.startswith("#")]
        repeated = [(stem, word) for stem, word in body if counts[stem] > 1]
        subjects: dict[str, str] = {}
        for stem, word in [*tags, *stems_and_words(self.title), *repeated]:
            subjects.setdefault(stem, word)
        return subjects


@dataclass(frozen=True)
class Filing:
    path: str  # of the topic's file
    section: DailySection  # only its blocks that were not filed before

    @property
    def marks(self) -> list[str]:
        return [fingerprint(block) for block in self.section.blocks]


def plan_filings(workspace: Workspace) -> list[Filing]:
    paths = sorted(list_files(workspace).files)
    recent = [path for path in paths if _DAILY_FILE.fullmatch(path)][-DAILY_FILES:]
    sections = [section for path in recent for section in _sections(path, workspace.read(path) or b"")]
    existing = [path for path in paths if path.startswith(f"{layout.TOPICS}/")]
    filings, planned = [], set()
    for section, target in _with_topics(sections, existing):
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
    sections: Sequence[DailySection], existing: Sequence[str]
) -> Iterator[tuple[DailySection, str]]:
    """A topic that has a file wins; then a title, and then a word, that comes up on several days."""
    days: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, str] = {}
    candidates = [section.subjects() for section in sections]
    for section, subjects in zip(sections, candidates, strict=True):
        for key, word in [*subjects.items(), (f"## {plain_title(section.title)}", "")]:
            days[key].add(section.path)
            spellings.setdefault(key, word)
    filed = {path: subject_words(layout.topic_of(path).replace("_", " ")) for path in existing}
    for section, subjects in zip(sections, candidates, strict=True):
        title = plain_title(section.title)
        names = [title] if title and len(days[f"## {title}"]) >= MIN_DAYS else []
        names += [spellings[stem] for stem in subjects if len(days[stem]) >= MIN_DAYS]
        paths = [path for path, words in filed.items() if words and words <= subjects.keys()]
        paths += [f"{layout.TOPICS}/{layout.slug(name)}.md" for name in names]
        if paths:
            yield section, paths[0]
