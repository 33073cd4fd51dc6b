"""Cuts a target out of Markdown: a whole entry where that is the target, else the least text that says it."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from engine.distill.session_block import block_of
from engine.forget.target import Target, is_anothers
from engine.forget.wording import Matcher, Reading
from engine.store.audit import digests_of
from engine.store.workspace_models import Audit
from engine.text.split import sentences
from engine.workspace import layout
from engine.workspace.blocks import BULLET, COMMENT, Block, BlockKind, read_blocks, without_comments
from engine.workspace.entries import read_entries
from engine.workspace.folder import Workspace, list_files
from engine.workspace.host_formats import blank_copies, read_snapshot
from engine.workspace.page import Page
from engine.workspace.placing import section_of
from engine.workspace.statement import TAG

_WRAPPED_LINES = 4  # the most that one sentence is taken to be wrapped over
_SNAPSHOT_HEADER_LINES = 12
_LESSON_TAGS = r"(?:\[[^\[\]]*+\]){3} "
_SPEAKER = r"\*\*(?:User|Assistant):\*\* |user: |assistant: "
_OPENING = re.compile(f"(?:{BULLET.pattern})?(?:{TAG.pattern}|{_LESSON_TAGS}|{_SPEAKER})?")
_CITATION = re.compile(r"\(m(\d{1,17})\)$")
_TRAILER = re.compile(r"\*(?:Promoted from|source): .*\*$|---$")


def swept_paths(workspace: Workspace) -> list[str]:
    """Memory files, the host's own files beside them, and any other that the engine has written."""
    rows = Audit.select(Audit.files).filter(workspace=workspace.name)
    written = {path for row in rows.iterator() for path in digests_of(row)}
    beside = {file.name for file in workspace.root.glob("*.md")}
    return sorted(list_files(workspace).files.keys() | written | beside)


def words_of(line: str) -> str:
    """A line without its bullet, tag or comments."""
    return without_comments(line[_opening_length(line) :])


def _opening_length(line: str) -> int:
    opening = _OPENING.match(line)
    return opening.end() if opening else 0


@dataclass
class Sweep:
    """One page's cuts. `messages` are the ids of those being forgotten, which a copy may cite."""

    page: Page
    target: Target
    matcher: Matcher
    messages: Set[int] = frozenset()
    cuts: dict[int, str | None] = field(default_factory=dict)  # line: what is left of it

    def __post_init__(self) -> None:
        self._lines = lines = self.page.readable_lines()
        self._blocks = read_blocks(lines)
        self._entries = read_entries(self.page.path, lines, self._blocks)
        self._is_snapshot = read_snapshot(lines) is not None
        is_copy = self._is_snapshot or layout.is_dream(self.page.path) or self.page.path.startswith("skills/")
        self._original = [""] * len(lines) if is_copy else blank_copies(lines)
        self._anothers = {
            line
            for entry in self._entries
            if is_anothers(entry.statement.scope, entry.statement.agent, self.target.agent)
            for line in range(entry.start, entry.end)
        }

    def find(self) -> None:
        self._find_named()
        if self.matcher.may_be_in(Reading("\n".join(self._lines))):
            for block in self._blocks:
                if block.start not in self._anothers:
                    self._find_in(block)
        for line, text in enumerate(self._lines):
            cited = _CITATION.search(text)
            if cited and not self._original[line] and int(cited[1]) in self.messages:
                self.cuts[line] = None
        if self.cuts:
            self._drop_emptied_sections()

    def originals(self) -> Iterator[tuple[int, str]]:
        """The lines that a person wrote, as the cuts leave them."""
        for line, text in enumerate(self._original):
            if text and line not in self._anothers and (left := self.cuts.get(line, text)):
                yield line, words_of(left)

    def cut_lines(self) -> list[str]:
        return [self._lines[line] for line in sorted(self.cuts)]

    def apply(self) -> None:
        if self._is_of_target_session():
            self.page.remove_file()
            return
        for line, left in sorted(self.cuts.items(), reverse=True):
            self.page.replace(line, line + 1, [] if left is None else [left])

    def _find_named(self) -> None:
        fingerprints = {fact.fingerprint for fact in self.target.facts.values()}
        for entry in self._entries:
            if entry.statement.fingerprint() in fingerprints:
                self._drop(entry.start, entry.end)
        if self.target.note and self.target.note[0] == self.page.path:
            run = self.target.note[1]
            for start in range(len(self._lines)):
                if self._lines[start] == run[0] and self._lines[start : start + len(run)] == run:
                    self._drop(start, start + len(run))
        if self._is_of_target_session():
            self._drop(0, len(self._lines))
        elif self.target.session and (span := block_of(self.target.session.name).find(self.page)):
            self._drop(span.start - 1, span.stop + 1)

    def _is_of_target_session(self) -> bool:
        if not self._is_snapshot or not self.target.session:
            return False
        header = self._lines[:_SNAPSHOT_HEADER_LINES]
        ids = [line.rpartition(":")[2].strip("*` ") for line in header if "session id" in line.lower()]
        return self.target.session.name in ids

    def _find_in(self, block: Block) -> None:
        if block.level >= 2 and self.matcher.answers_query(Reading(block.headings[-1])):
            self._drop(block.start, section_of(self._blocks, block)[-1].end)
        lines = range(block.start, block.end)
        for line in lines:
            if line not in self.cuts and self._holds(line, self._lines[line]):
                self._cut(line, block)
        for count in range(2, _WRAPPED_LINES + 1):
            for start in lines[: max(0, len(lines) - count + 1)]:
                self._find_wrapped(range(start, start + count))

    def _holds(self, line: int, text: str) -> bool:
        if text.startswith("<!-- MOON_"):
            return False
        holds = self.matcher.quotes if self._original[line] else self.matcher.echoes
        comments = (comment for comment in COMMENT.findall(text) if not comment.startswith("<!-- moon "))
        return any(holds(Reading(part)) for part in (words_of(text), *comments))

    def _cut(self, line: int, block: Block) -> None:
        text = self._lines[line]
        others = [part for part in sentences(words_of(text)) if not self._holds(line, part)]
        marks = [comment for comment in COMMENT.findall(text) if comment.startswith("<!-- moon ")]
        left = " ".join([text[: _opening_length(text)] + "".join(others).rstrip(), *marks])
        is_prose = (
            block.kind in (BlockKind.ITEM, BlockKind.PARAGRAPH) and self.page.path != layout.JSON_LESSONS
        )
        if (
            is_prose
            and self._original[line]
            and Reading("".join(others)).words
            and not self._holds(line, left)
        ):
            self.cuts[line] = left
        elif block.kind is BlockKind.ITEM and line == block.start:
            self._drop(block.start, block.end)  # its children would pass for those of the item above
        else:
            self.cuts[line] = None

    def _find_wrapped(self, lines: range) -> None:
        is_one_run = not any(BULLET.match(self._lines[line]) for line in lines[1:])
        if is_one_run and not any(line in self.cuts for line in lines):
            joined = " ".join(words_of(self._lines[line]) for line in lines)
            if self.matcher.quotes(Reading(joined)):
                self._drop(lines.start, lines.stop)

    def _drop_emptied_sections(self) -> None:
        """A Mars section, a promotion or a review copy without its text is only a title and a source."""
        for entry in self._entries:
            if not entry.statement.title:
                continue
            body = {text.strip() for text in entry.statement.text.split("\n")} - {""}
            left = {(self.cuts.get(n, self._lines[n]) or "").strip() for n in range(entry.start, entry.end)}
            is_trimmed = any(self.cuts.get(line) for line in range(entry.start, entry.end))
            if self.cuts.keys() & range(entry.start, entry.end) and not is_trimmed and not body & left:
                self._drop(entry.start, entry.end)
        headings = [block for block in self._blocks if block.kind is BlockKind.HEADING]
        ends = [*(heading.start for heading in headings[1:]), len(self._lines)]
        for heading, end in zip(headings, ends, strict=False):
            body_lines = range(heading.end, end)
            rest = [text for line in body_lines if (text := self.cuts.get(line, self._lines[line].strip()))]
            is_credited = any(text != "---" for text in rest) and all(map(_TRAILER.match, rest))
            if is_credited and self.cuts.keys() & body_lines:
                self._drop(heading.start, end)

    def _drop(self, start: int, end: int) -> None:
        self.cuts.update(dict.fromkeys(range(start, end)))
