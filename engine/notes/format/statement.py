"""What a fact says, its category, and the two forms it is written in: a line, and a section with a title."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, cast, get_args
from urllib.parse import quote, unquote

from engine.access import PROJECT_ID, fact_readers
from engine.common.limits import require_within
from engine.errors import InputError
from engine.models.classifier import shipped
from engine.notes.format.blocks import COMMENT, BlockKind, missing_fence, read_blocks
from engine.notes.format.layout import GENERAL_TOPIC, slug
from engine.notes.format.page import split_lines
from engine.text.fingerprints import canonical, exact_fingerprint
from engine.text.languages import Cue
from engine.text.prompts import empty_talk
from engine.text.redact import PLACEHOLDER, redact, without_private
from engine.text.split import on_one_line
from engine.text.unicode import HAN, storable

Category = Literal["profile", "preference", "entity", "pattern", "case", "event"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
# What happened stays true when something else happens, so these pile up and never replace each other.
CUMULATIVE: tuple[Category, ...] = ("case", "event")

_MIN_CHARS = 5
_MIN_HAN_CHARS = 3
_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")

_LIKELY = 0.4
_LABELS: dict[Category, tuple[str, ...]] = {
    "profile": ("identity", "home", "work", "health"),
    "preference": ("preference", "order"),
    "entity": ("people", "things", "other"),
    "case": ("lesson",),
}
Priority = Literal["P0", "P1", "P2"]
Sharing = Literal["private", "shared", "everywhere"]

MAX_TEXT_CHARS = 100_000
MAX_NAME_CHARS = 200
DEFAULT_IMPORTANCE = 0.5
DEFAULT_CONFIDENCE = 0.7
TAG = re.compile(r"\[(P[012])\](?:\[(\d{4}-\d\d-\d\d)\])?(?:\s++|$)")

CIRCLE_MARK = "guild"  # as files have it

_DIRECT_MESSAGE = "__dm__"  # a circle whose facts are private, whatever scope they are given
_MARKS = "key", "category", "topic", "agent", CIRCLE_MARK, "scope", "from", "importance", "confidence"
_FIELD_OF_MARK = {"from": "source", CIRCLE_MARK: "circle"}
_MARK = re.compile(r"(?<!\S)(\w++)=(\S++)")
_UNSAFE_IN_MARK = re.compile(r"[\s%<>]")
_OPENS_STRUCTURE = r"(?=##?(?:\s|$)|===|[-*+•]\s\[P[012]\])"
_STRUCTURE = re.compile(rf"^( {{0,3}}){_OPENS_STRUCTURE}")
_ESCAPED_LINE = re.compile(rf"^( {{0,3}})\\{_OPENS_STRUCTURE}", re.MULTILINE)
SECTION_FIELD = re.compile(
    rf"\*(category|topic|confidence|importance|scope|stable_fact_key"
    rf"|agent_id|{CIRCLE_MARK}_id|block_id): ?(.*)\*$",
    re.IGNORECASE,
)


def category_of(label: str) -> Category:
    return next((category for category, labels in _LABELS.items() if label in labels), "pattern")


def classify(text: str) -> Category:
    """A first guess, from the wording alone. The embedding model puts it right when it reads the fact."""
    chances = shipped("sentences").classify(None, text)
    chance, category = max((sum(chances[each] for each in labels), name) for name, labels in _LABELS.items())
    names_a_day = Cue.EVENT.found_in(text) or _ISO_DAY.search(text)
    if chance >= _LIKELY and not (names_a_day and category == "entity"):
        return category
    return "event" if names_a_day else "pattern"


def refusal(text: str) -> str | None:
    """Name the reason that a text is not worth remembering, if there is one."""
    shortest = _MIN_HAN_CHARS if re.search(f"[{HAN}]", text) else _MIN_CHARS
    return empty_talk(text) or ("too_short" if len(text.strip()) < shortest else None)


@dataclass(frozen=True)
class Statement:
    """A field left as None was not given."""

    text: str
    priority: Priority | None = None
    category: Category | None = None
    topic: str | None = None
    key: str | None = None  # a newer statement with the same key replaces this one
    title: str | None = None  # written as a section under this title, not as a line
    agent: str | None = None
    circle: str | None = None  # a project's id, or a group of the adapter's
    scope: Sharing | None = None
    source: str | None = None  # the ref it was drawn from, such as m12
    importance: float | None = None
    confidence: float | None = None

    @property
    def readers(self) -> tuple[str, str]:
        return fact_readers(self.agent, self.circle, self.scope)

    @property
    def project(self) -> str | None:
        return self.circle if self.scope == "shared" and PROJECT_ID.fullmatch(self.circle or "") else None

    def for_project(self, project: str | None) -> "Statement":
        return replace(self, agent=None, circle=project, scope="shared") if project else self

    def resolved_category(self) -> Category:
        return self.category or classify(self.text)

    def fingerprint(self) -> str:
        """Equal for the same words meant for the same readers, wherever they are filed."""
        readers = [self.circle, self.scope, self.agent if self.scope == "private" else None]
        parts = [canonical(self.text), canonical(self.title or ""), *(part or "" for part in readers)]
        return exact_fingerprint(*parts)


def normal_key(key: str) -> str:
    """A `category:` prefix is dropped, since a correction may be classified differently."""
    prefix, _, rest = key.partition(":")
    return slug(rest if rest and prefix.lower() in CATEGORIES else key)


def as_line(statement: Statement, day: date) -> list[str]:
    priority = statement.priority or "P0"
    marks = {"on": day if priority == "P0" else None}
    marks |= {mark: getattr(statement, _FIELD_OF_MARK.get(mark, mark)) for mark in _MARKS}
    first, *rest = as_item(f"{as_tag(priority, day)} {statement.text}")
    return [f"{first} {write_marks(marks)}".rstrip(), *rest]


def as_tag(priority: Priority, day: date) -> str:
    return "[P0]" if priority == "P0" else f"[{priority}][{day}]"


def as_item(text: str) -> list[str]:
    """Any text as one list item, whatever Markdown it holds."""
    first, *rest = split_lines(escape_comments(text.strip()))
    return [f"- {first}", *(f"  {line}".rstrip() for line in rest)]


def as_section(statement: Statement, day: date) -> list[str]:
    category = statement.resolved_category()
    seed = f"{statement.title}|{statement.text[:80]}".encode()
    confidence = DEFAULT_CONFIDENCE if statement.confidence is None else statement.confidence
    importance = DEFAULT_IMPORTANCE if statement.importance is None else statement.importance
    fields = {
        "category": category,
        "topic": statement.topic or GENERAL_TOPIC,
        "confidence": f"{confidence:.2f}",
        "importance": f"{importance:.2f}",
        "agent_id": statement.agent,
        f"{CIRCLE_MARK}_id": statement.circle,
        "scope": statement.scope,
        "block_id": hashlib.md5(seed, usedforsecurity=False).hexdigest()[:12],
        "stable_fact_key": statement.key and f"{category}:{statement.key}",
    }
    return [
        f"## {escape_comments(statement.title or '')}",
        "",
        *(f"*{name}: {value}*" for name, value in fields.items() if value),
        "",
        *as_body(statement.text),
        write_marks({"on": str(day), "from": statement.source}),
    ]


def as_body(text: str) -> list[str]:
    """Any text as the body of a section: it cannot open another section or pose as an entry."""
    lines = split_lines(escape_comments(text.strip()))
    for block in read_blocks(lines):
        if block.kind is not BlockKind.FENCE:
            end = block.start + 1 if block.kind is BlockKind.ITEM else block.end
            lines[block.start : end] = [_STRUCTURE.sub(r"\1\\", line) for line in lines[block.start : end]]
    return lines + missing_fence(lines)


def escape_comments(text: str) -> str:
    return text.replace("<!--", "<\\!--")


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPED_LINE.sub(r"\1", text).replace("<\\!--", "<!--")


def write_marks(marks: Mapping[str, object]) -> str:
    """What a line cannot say rides in a comment: `<!-- moon key=editor -->`."""
    pairs = [
        f"{name}={_UNSAFE_IN_MARK.sub(lambda unsafe: quote(unsafe[0]), str(value))}"
        for name, value in marks.items()
        if value is not None
    ]
    return f"<!-- moon {' '.join(pairs)} -->" if pairs else ""


def read_marks(text: str) -> dict[str, str]:
    comments = [comment[:-3] for comment in COMMENT.findall(text) if comment.startswith("<!-- moon ")]
    return {name: unquote(value) for comment in comments for name, value in _MARK.findall(comment)}


def read_statement(text: str, marks: Mapping[str, str], project: str | None, **more: Any) -> Statement:
    """Reads what `as_line` or `as_section` wrote. A mark with no valid value counts as not given."""
    category, scope = marks.get("category", "").lower(), marks.get("scope", "").lower()
    is_private = marks.get(CIRCLE_MARK) == _DIRECT_MESSAGE or scope not in ("", "shared", "everywhere")
    statement = Statement(
        text=unescape(text),
        category=category if category in CATEGORIES else None,
        topic=marks.get("topic") or None,
        key=normal_key(marks["key"]) if marks.get("key") else None,
        agent=marks.get("agent") or None,
        circle=marks.get(CIRCLE_MARK) or None,
        scope="private" if is_private else cast(Sharing, scope) or None,
        source=marks.get("from"),
        importance=_share_of_one(marks.get("importance", "")),
        confidence=_share_of_one(marks.get("confidence", "")),
        **more,
    )
    return statement.for_project(project or statement.project)


def _share_of_one(text: str) -> float | None:
    with suppress(ValueError):
        return number if 0 <= (number := float(text)) <= 1 else None
    return None


def given_text(text: str, what: str) -> str:
    """What a caller asks to have written, without its credentials and its private parts."""
    require_within(len(text), MAX_TEXT_CHARS, what)
    if not text.strip():
        raise InputError(f"{what} is empty")
    public = without_private(storable(text))
    if not public.replace(PLACEHOLDER, "").strip():
        raise InputError(f"{what} is all marked private, so nothing was saved")
    return redact("\n".join(line.rstrip() for line in split_lines(public))).strip()


def given_name(name: str, what: str) -> str:
    """A title, key or other label, on one line."""
    require_within(len(name), MAX_NAME_CHARS, what)
    if "<!--" in name:
        raise InputError(f"{what} must not contain <!--")
    return on_one_line(given_text(name, what))


def checked(statement: Statement) -> Statement:
    for name, share in (("importance", statement.importance), ("confidence", statement.confidence)):
        if share is not None and not 0 <= share <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {share}")
    if statement.title and statement.priority not in (None, "P0"):
        raise InputError("a section with a title cannot expire; leave out the title or the priority")
    if statement.circle == _DIRECT_MESSAGE or (statement.circle and not statement.scope):
        statement = replace(statement, scope="private")
    given = {name: getattr(statement, name) for name in ("key", "title", "topic", "agent", "circle")}
    names: dict[str, Any] = {name: given_name(each, name) if each else None for name, each in given.items()}
    names["key"] = names["key"] and normal_key(names["key"])
    return replace(statement, text=given_text(statement.text, "the fact"), **names)
