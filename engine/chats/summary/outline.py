"""A summary as lines under Moon's six headings, to and from Markdown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from engine.chats.summary import cues
from engine.chats.summary.cues import RemarkKind

TITLE = "# Cleanse Summary"
MAX_LINES = 120
MAX_CHARS = 16_000

_HEADING = re.compile(r"#{1,6} (.+)|\*\*([^*]+)\*\*:?")
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])\s+")
_LABEL = re.compile(r"\[m(\d{1,18}) (user|guest|forwarded|quoted|assistant|tool) ?([^\]]*)\] ")
_JSON_LINE = re.compile(r'[{}]|\[\s*[{"]|\],?$|"[^"]*":')
# A guest's lines are weighed as the owner's are, or a group's summary would be empty.
_VOICE_OF_LABEL = {"guest": "user", "forwarded": "relayed", "quoted": "relayed"}
_USUAL_KIND = {
    cues.GOAL: RemarkKind.REQUEST,
    cues.CONTEXT: RemarkKind.REMARK,
    cues.DECISIONS: RemarkKind.DECISION,
    cues.TASKS: RemarkKind.TASK,
    cues.RISKS: RemarkKind.PROBLEM,
    cues.EVIDENCE: RemarkKind.REFERENCE,
}


@dataclass(frozen=True)
class Source:
    """The message that a line quotes."""

    message_id: int
    label: str  # user, guest, forwarded, quoted, assistant or tool
    name: str = ""  # of the sender, the author or the tool

    @property
    def voice(self) -> str:
        return _VOICE_OF_LABEL.get(self.label, self.label)

    @property
    def speaker(self) -> str:
        """Names the source as a packet does."""
        if self.label in _VOICE_OF_LABEL:
            return f"{self.name} ({self.label})" if self.name else self.label
        return self.name or self.label

    def __str__(self) -> str:
        name = re.sub(r"[^\w.-]+", " ", self.name)[:40].strip()
        return f"[m{self.message_id} {self.label} {name}".rstrip() + "]"


@dataclass(frozen=True)
class OutlineLine:
    kind: RemarkKind
    text: str
    source: Source | None = None  # None for a model's own words

    @property
    def voice(self) -> str:
        return self.source.voice if self.source else "user"

    @property
    def message_id(self) -> int:
        return self.source.message_id if self.source else 0

    def __str__(self) -> str:
        text = self.text.replace("</summary", r"<\/summary")  # it would close the host's wrapper
        return f"- {self.source} {text}" if self.source else f"- {text}"


def render(lines: Iterable[OutlineLine]) -> str:
    in_order = sorted(lines, key=lambda line: line.message_id)
    parts = [TITLE]
    for section in cues.SECTIONS:
        bullets = [str(line) for line in in_order if line.kind.section == section]
        parts.append("\n".join([f"## {section}", *(bullets or ["- None"])]))
    return "\n\n".join(parts)


def parse(markdown: str) -> list[OutlineLine]:
    """The lines under Moon's headings, leaving out a preamble, fence markers and JSON."""
    lines = []
    section = None
    for row in map(str.strip, markdown.splitlines()):
        if heading := _HEADING.fullmatch(row):
            section = _section_named(heading[1] or heading[2]) or section
        elif section and not row.startswith(("```", "~~~", "---")) and not _JSON_LINE.match(row):
            text = without_bullet(row)
            if text.lower().strip("._()") not in ("", "-", "none", "n/a"):
                lines.append(_line(section, text))
    return lines


def without_bullet(row: str) -> str:
    return _BULLET.sub("", row)


def _section_named(heading: str) -> str | None:
    """Models vary the wording: "Risks/Blockers:", "1. Current goal"."""
    for section in cues.SECTIONS:
        if section.split()[-1].lower() in heading.lower():
            return section
    return None


def _line(section: str, text: str) -> OutlineLine:
    source = None
    if label := _LABEL.match(text):
        source, text = Source(int(label[1]), label[2], label[3]), text[label.end() :]
    kind = cues.classify(text, source.voice if source else "user")
    return OutlineLine(kind if kind.section == section else _USUAL_KIND[section], text, source)
