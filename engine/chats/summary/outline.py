"""A summary as lines under six headings, to and from Markdown. A line's wording says where it goes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from engine.text.languages import Cue

TITLE = "# Cleanse Summary"  # as stored summaries have it, by which one that the host replays is known
MAX_LINES = 120

GOAL = "Current Goal"
CONTEXT = "Active Context"
DECISIONS = "Decisions"
TASKS = "Open Tasks"
RISKS = "Risks / Blockers"
EVIDENCE = "Relevant Evidence"
SECTIONS = (GOAL, CONTEXT, DECISIONS, TASKS, RISKS, EVIDENCE)
LENGTHS = range(3, 201)

# ASCII only, so that an id ends where the Chinese around it begins.
_TOKEN = re.compile(r"[\w~./\\:@#%?=&+-]+", re.ASCII)
_ENDINGS = (
    "c|cfg|conf|cpp|css|csv|db|docx?|env|go|gz|h|html|ini|ipynb|java|jpe?g|jsx?|jsonl?|lock|log|md|mjs|mp[34]"
    "|pdf|pem|php|png|pptx|py|rb|rs|sh|sql|sqlite|svg|swift|tar|tf|toml|tsv|tsx?|txt|xlsx?|xml|ya?ml|zip"
    "|ai|cn|com|dev|edu|gov|internal|io|lan|local|net|org"
)
_IDENTIFIER = re.compile(
    r"""
      [a-z]+://.+ | [\w.+-]++@\w.+               # URL, e-mail
    | (?:[~.]{0,2}/|[a-z]:\\)[\w.].+             # path from a root
    | [^/]++/.*\w\.[a-z]{1,5}(?::\d+)?           # relative path
    | .*\w\.(?:ENDINGS)(?::\d+)?                 # file or host name, but not user.id
    | \#\d+ | \d+\.\d+\.[\d.:]+                  # ticket, version, IP address
    | (?!(?:19|20)\d\d$)\d{4,}                   # a long number that is not a year
    | [a-z]+_\w+                                 # a name in code
    | (?=.{4})\d*+[^a-z]*+[a-z]\D*+\d.*          # a digit after a letter: not 150ms or 3-day
    """.replace("ENDINGS", _ENDINGS),
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


class RemarkKind(Enum):
    """The section a line goes in, and how much it would hurt to lose it. Its usual kind comes first."""

    REQUEST = (GOAL, 12)  # what the user opened with, or asked last
    AIM = (GOAL, 6)
    REMARK = (CONTEXT, 2)
    INSTRUCTION = (CONTEXT, 10)
    PROGRESS = (CONTEXT, 9)  # what the assistant said last
    DECISION = (DECISIONS, 8)
    TASK = (TASKS, 14)
    INTENTION = (TASKS, 3)
    PROBLEM = (RISKS, 5)
    REFERENCE = (EVIDENCE, 5)

    def __init__(self, section: str, weight: int) -> None:
        self.section = section
        self.weight = weight


# Only the user sets goals and rules. What a tool returns, or the user passes on, is never more than evidence.
_CUES = (
    (RemarkKind.TASK, Cue.TASK, ("user", "assistant")),
    (RemarkKind.INSTRUCTION, Cue.INSTRUCTION, ("user",)),
    (RemarkKind.DECISION, Cue.CHOICE, ("user", "assistant")),
    (RemarkKind.AIM, Cue.AIM, ("user",)),
    (RemarkKind.PROBLEM, Cue.PROBLEM, ("user", "assistant", "tool", "relayed")),
    (RemarkKind.INTENTION, Cue.INTENTION, ("user", "assistant")),
)


def kind_of(sentence: str, voice: str) -> RemarkKind:
    plain = sentence.replace("’", "'")
    cued = (kind for kind, cue, voices in _CUES if voice in voices and cue.found_in(plain))
    return next(cued, None) or (RemarkKind.REFERENCE if identifiers(sentence) else RemarkKind.REMARK)


_HEADING = re.compile(r"#{1,6} (.+)|\*\*([^*]+)\*\*:?")
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])\s+")
_LABEL = re.compile(r"\[m(\d{1,18}) (user|guest|forwarded|quoted|assistant|tool) ?([^\]]*)\] ")
_JSON_LINE = re.compile(r'[{}]|\[\s*[{"]|\],?$|"[^"]*":')
# A guest's lines are weighed as the owner's are, or a group's summary would be empty.
_VOICE_OF_LABEL = {"guest": "user", "forwarded": "relayed", "quoted": "relayed"}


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
    for section in SECTIONS:
        bullets = [str(line) for line in in_order if line.kind.section == section]
        parts.append("\n".join([f"## {section}", *(bullets or ["- None"])]))
    return "\n\n".join(parts)


def parse(markdown: str) -> list[OutlineLine]:
    """The lines under the headings, leaving out a preamble, fence markers and JSON."""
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
    return next((each for each in SECTIONS if each.split()[-1].lower() in heading.lower()), None)


def _line(section: str, text: str) -> OutlineLine:
    source = None
    if label := _LABEL.match(text):
        source, text = Source(int(label[1]), label[2], label[3]), text[label.end() :]
    kind = kind_of(text, source.voice if source else "user")
    return OutlineLine(next(each for each in (kind, *RemarkKind) if each.section == section), text, source)


def identifiers(text: str) -> list[str]:
    """List the identifiers in a text, each once, in order of appearance."""
    tokens = (token.rstrip(".:?=-").lstrip(":-") for token in _TOKEN.findall(text))
    found = (token for token in tokens if len(token) in LENGTHS and _IDENTIFIER.fullmatch(token))
    return list(dict.fromkeys(found))
