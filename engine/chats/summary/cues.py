"""What a sentence does in a conversation, told from its wording."""

from enum import Enum

from engine.chats.summary.identifiers import identifiers
from engine.text.languages import Cue

GOAL = "Current Goal"
CONTEXT = "Active Context"
DECISIONS = "Decisions"
TASKS = "Open Tasks"
RISKS = "Risks / Blockers"
EVIDENCE = "Relevant Evidence"
SECTIONS = (GOAL, CONTEXT, DECISIONS, TASKS, RISKS, EVIDENCE)


class RemarkKind(Enum):
    """The section a line goes in, and how much it would hurt to lose it."""

    REQUEST = (GOAL, 12)  # what the user opened with, or asked last
    AIM = (GOAL, 6)
    INSTRUCTION = (CONTEXT, 10)
    PROGRESS = (CONTEXT, 9)  # what the assistant said last
    REMARK = (CONTEXT, 2)
    DECISION = (DECISIONS, 8)
    TASK = (TASKS, 14)
    INTENTION = (TASKS, 3)
    PROBLEM = (RISKS, 5)
    REFERENCE = (EVIDENCE, 5)

    def __init__(self, section: str, weight: int) -> None:
        self.section = section
        self.weight = weight


_USER_CUES = (
    (RemarkKind.TASK, Cue.TASK),
    (RemarkKind.INSTRUCTION, Cue.INSTRUCTION),
    (RemarkKind.DECISION, Cue.CHOICE),
    (RemarkKind.AIM, Cue.AIM),
    (RemarkKind.PROBLEM, Cue.PROBLEM),
    (RemarkKind.INTENTION, Cue.INTENTION),
)
_CUES = {
    "user": _USER_CUES,
    # Only the user sets goals and rules, and a tool's output is never more than evidence.
    "assistant": tuple(
        pair for pair in _USER_CUES if pair[0] not in (RemarkKind.INSTRUCTION, RemarkKind.AIM)
    ),
    "tool": ((RemarkKind.PROBLEM, Cue.PROBLEM),),
    "relayed": ((RemarkKind.PROBLEM, Cue.PROBLEM),),  # and neither is what the user forwards or quotes
}


def classify(sentence: str, voice: str) -> RemarkKind:
    plain = sentence.replace("’", "'")
    for kind, cue in _CUES[voice]:
        if cue.found_in(plain):
            return kind
    return RemarkKind.REFERENCE if identifiers(sentence) else RemarkKind.REMARK


def reports_finished(sentence: str) -> bool:
    plain = sentence.replace("’", "'")
    return Cue.FINISHED.found_in(plain) and not Cue.NOT_YET.found_in(plain)
