"""Topics: the words that a text keeps coming back to, and a topic's file as a SKILL.md for OpenClaw."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import PurePosixPath
from statistics import fmean
from typing import Literal

from engine.errors import NotFound
from engine.notes.claims import claim_of
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.blocks import Block, BlockKind, missing_fence, read_blocks, without_comments
from engine.notes.format.dating import moment_of_heading
from engine.notes.format.entries import Entry, is_placeholder, item_text, without_entries
from engine.notes.format.generated import is_sealed, sealed
from engine.notes.format.page import Page, read_lines, served_lines
from engine.notes.format.statement import DEFAULT_CONFIDENCE, TAG, as_item, classify
from engine.text.fingerprints import fingerprint
from engine.text.languages import Words
from engine.text.prompts import non_topics
from engine.text.terms import terms
from engine.text.unicode import HAN

SkillFate = Literal["written", "unchanged", "kept"]  # a skill that a person wrote or edited is kept

MATURE_BYTES = 10 * 1024
MATURE_ENTRIES = 20
MATURITY = f"{MATURE_BYTES // 1024} KB and {MATURE_ENTRIES} dated entries"
ACTIVE_CONFIDENCE = 0.7
SECTION_CHARS = 3_000  # a skill is read whole into the model's window

_CONFIDENCE = re.compile(r"confidence[:=] ?([01](?:\.\d{1,4})?)")
_METADATA = re.compile(r"\*\w+: .*\*$")
_STEP = re.compile(r"(\d{1,3})[.)] ")
_SECTIONS = "Key Concepts", "Workflows", "Best Practices", "Pitfalls", "Configuration"
_CONCEPTS, _WORKFLOWS, _PRACTICES, _PITFALLS, _SNIPPETS = _SECTIONS
TAG_WEIGHT = 3


_NOT_A_WORD = re.compile(r"https?://\S+|\b[a-z]{1,6}n['’]t\b")
_TOPIC_WORD = re.compile(rf"([{HAN}]+)|(#?[^\W\d_{HAN}][^\W{HAN}]{{2,39}})")


@dataclass(frozen=True)
class Topic:
    path: str
    size: int
    lines: list[str]  # without facts that have expired or are not for every reader

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def skill_name(self) -> str:
        """Skills are named in lower-case ASCII, so other names are told apart by a hash."""
        words = re.findall(r"[a-z0-9]+", layout.slug(self.name))
        suffix = [] if self.name.isascii() and words else ["topic", fingerprint(self.name)[:6]]
        return "-".join(words + suffix)

    @property
    def skill_path(self) -> str:
        return f"skills/{self.skill_name}/SKILL.md"

    @property
    def dated_entries(self) -> int:
        count, heading_has_date = 0, False
        for block in read_blocks(self.lines):
            has_date = moment_of_heading(self.lines[block.start], None) is not None
            if block.kind is BlockKind.HEADING:
                heading_has_date = has_date
            count += has_date and not (heading_has_date and self.lines[block.start].startswith("*source:"))
        return count

    @property
    def is_mature(self) -> bool:
        return self.size >= MATURE_BYTES and self.dated_entries >= MATURE_ENTRIES

    @property
    def status(self) -> Literal["active", "draft"]:
        stated = [float(number) for line in self.lines for number in _CONFIDENCE.findall(line)]
        return "active" if round(fmean(stated or [DEFAULT_CONFIDENCE]), 2) >= ACTIVE_CONFIDENCE else "draft"


def read_topics(workspace: Workspace, name: str | None) -> list[Topic]:
    """Every topic, or the one named."""
    paths = sorted(path for path in list_files(workspace).files if path.startswith(f"{layout.TOPICS}/"))
    if name is not None:
        wanted = layout.slug(name.removesuffix(".md"))
        paths = [path for path in paths if layout.slug(PurePosixPath(path).stem) == wanted]
        if not paths:
            raise NotFound(f"there is no topic {name!r:.60} in {layout.TOPICS}/")
    return [_topic(path, workspace.read(path) or b"", workspace.store.today()) for path in paths]


def write_skill(page: Page, topic: Topic) -> SkillFate:
    if page.original is not None and not is_sealed(page.lines):
        return "kept"
    page.replace(0, len(page.lines), _render(topic))
    return "written" if page.hunks else "unchanged"


def _render(topic: Topic) -> list[str]:
    sections = _sorted_notes(topic.lines)
    words = discover_topics((note for notes in sections.values() for note in notes), limit=5)
    subjects = ", ".join(words) or topic.name
    description = f"Notes and procedures on {topic.name}. Use for tasks about: {subjects}."
    fields = [f"name: {topic.skill_name}", f"description: {json.dumps(description, ensure_ascii=False)}"]
    fields += ["disable-model-invocation: true"] * (topic.status == "draft")
    origin = f"Drawn from `{topic.path}`, which has the dates. Where two notes disagree, the later holds."
    lines = ["---", *fields, "---", "", f"# {topic.name}", "", origin, ""]
    for title, notes in sections.items():
        if notes:
            gap = "\n\n" if title in (_WORKFLOWS, _SNIPPETS) else "\n"
            lines += [f"## {title}", "", *gap.join(_latest(notes)).split("\n"), ""]
    return sealed(lines)


def _topic(path: str, content: bytes, today: date) -> Topic:
    def stays_out(entry: Entry) -> bool:
        is_restricted = entry.statement.scope == "private" or entry.statement.circle not in (
            None,
            "workspace",
        )
        return is_restricted or entry.has_lapsed(today)

    return Topic(path, len(content), served_lines(without_entries(path, read_lines(content), stays_out)))


def _sorted_notes(lines: list[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {title: [] for title in _SECTIONS}
    for block in read_blocks(lines):
        for title, note in _notes_of(block, lines[block.start : block.end]):
            step = _STEP.match(note) if title == _WORKFLOWS else None
            if step and int(step[1]) > 1 and sections[title]:
                sections[title][-1] += "\n" + note
            else:
                sections[title].append(note)
    return {title: list(dict.fromkeys(notes)) for title, notes in sections.items()}


def _notes_of(block: Block, lines: list[str]) -> Iterator[tuple[str, str]]:
    if block.kind in (BlockKind.FENCE, BlockKind.TABLE):
        yield _SNIPPETS, "\n".join(lines + missing_fence(lines))
    elif block.kind is BlockKind.ITEM and _STEP.match(lines[0]):
        yield _WORKFLOWS, without_comments("\n".join(lines))
    elif block.kind in (BlockKind.ITEM, BlockKind.PARAGRAPH) and not _METADATA.match(lines[0]):
        text = item_text(lines)
        text = text[tag.end() :] if (tag := TAG.match(text)) else text
        if not is_placeholder(text):
            yield _section_for(text), "\n".join(as_item(text))


def _section_for(text: str) -> str:
    category = classify(text)
    if category == "preference":
        return _PITFALLS if claim_of(text).is_negative else _PRACTICES
    return _PITFALLS if category == "case" else _CONCEPTS


def _latest(notes: list[str]) -> list[str]:
    kept: list[str] = []
    room = SECTION_CHARS
    for note in reversed(notes):
        if len(note) <= room:
            kept.append(note)
            room -= len(note)
    return kept[::-1]


def discover_topics(texts: Iterable[str], limit: int = 8) -> list[str]:
    """The most frequent words, as first spelt. A #tag counts three times."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text in texts:
        for key, word in _stems_and_words(text):
            counts[key] += TAG_WEIGHT if word.startswith("#") else 1
            spellings.setdefault(key, word.lstrip("#"))
    return [spellings[key] for key, _ in counts.most_common(limit)]


def _stems_and_words(text: str) -> Iterator[tuple[str, str]]:
    """Each word that could name a topic, after its stem. A tag keeps its #."""
    for run, word in _TOPIC_WORD.findall(_NOT_A_WORD.sub(" ", text.lower())):
        if run:
            # Most Chinese words have two characters; a pair across two words seldom recurs.
            pairs = ("".join(pair) for pair in pairwise(run) if Words.STOP_CHARACTERS.all.isdisjoint(pair))
            yield from ((pair, pair) for pair in pairs if pair not in non_topics())
        elif (stems := terms(word)) and stems[0] not in non_topics():
            yield stems[0], word
