"""What a sentence does in a conversation, told from its wording in English or Chinese."""

import re
from enum import Enum

from engine.sessions.summary.identifiers import identifiers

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


def _cue(english: str, chinese: str) -> re.Pattern[str]:
    """English cues are whole words; Chinese has no spaces to say where a word ends."""
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z])|{chinese}", re.IGNORECASE)


TASK = _cue(
    r"todos?|to-dos?|(?:open|outstanding|remaining) (?:tasks?|items?)|action items?|next steps?|task(?=:)"
    r"|still (?:needs?|have to|has to|to do|to be|open|running|pending)|left to do|unfinished"
    r"|(?:is|are|remains?) (?:pending|open|outstanding)|(?:pending|next|remaining)(?=:)|not (?:done|finished)"
    r"|(?:don't|do not) forget to|remember to|remind me|follow[- ]up on|^\[ \]",
    r"待办|待处理|未完成|没完成|还没做|还需要|还要|仍需|下一步|别忘了|不要忘记|记得|提醒我|任务[:：]",
)
INSTRUCTION = _cue(
    r"(?:^|(?<=[,;:] )|please |you (?:must|should) )(?:always|never|do not|don't|avoid|only use)"
    r"|from now on|going forward|in future|at all times|(?:standing )?(?:instruction|rule|constraint)(?=:)"
    r"|i(?:'d| would)? prefer|my preference|call me|remember that|remember(?=:)|keep in mind|must not",
    r"以后|今后|从现在起|始终|永远|总是|务必|一律|不要|禁止|不许|请记住|我喜欢|我偏好|叫我",
)
DECISION = _cue(
    r"decided|^decision|decision(?= is| was)|agreed|chose|settled on|opted|approved|switch(?:ed|ing) to"
    r"|(?:let's|we'll|we will|i'll|i will) (?:go with|use|keep|stick)|going with",
    r"决定|确定用|选定|选择了|采用|改用|就用|商定|同意|结论",
)
AIM = _cue(
    r"(?:my|our|the) (?:goal|aim|objective)|(?:goal|objective)(?=:)"
    r"|(?:i'm|i am|we're|we are) (?:building|working on)",
    r"目标|目的是|我正在|我们正在",
)
PROBLEM = _cue(
    r"[a-z]{0,30}(?:error|exception)(?=:)|(?:an|this|the) error|errors? \d+|failed|fails|failing"
    r"|crash(?:ed|es)|blocked|blocker|timed out"
    r"|denied|broken|risk(?=:)|fatal|(?:doesn't|does not|isn't|not) work(?:ing)?",
    r"报错|错误|失败|异常|崩溃|超时|阻塞|卡住|风险",
)
INTENTION = _cue(
    r"(?:i|we) (?:need|have|plan) to|(?:i|we)(?:'ll| will| must)|deadline|due (?:on|by)",
    r"需要|打算|计划|接下来|我会|稍后|截止",
)
FINISHED = _cue(
    r"done|finished|completed?|fixed|resolved|closed|cancell?ed|merged|no longer needed|^\[x\]",
    r"完成|做完|搞定|修复了|已修复|解决了|已解决|取消",
)
ENDS_FINISHED = _cue(
    r"(?:is|are) (?:now )?(?:done|finished|completed?|closed)|^\[x\]", r"已完成|完成了|做完了"
)
UNCERTAIN = _cue(
    r"not|never|yet|when|once|until|before|after|if|will|should|must|almost|nearly|partly|half|be|to get",
    r"n't|'ll|[?？]|没|未|不|等|如果|之后|之前|将|要|快",
)
HANDLE = _cue(r"id|pid|job|run|session|ticket|commit|started|created|saved|wrote", r"编号|任务|已创建|已启动")

_USER_CUES = (
    (RemarkKind.TASK, TASK),
    (RemarkKind.INSTRUCTION, INSTRUCTION),
    (RemarkKind.DECISION, DECISION),
    (RemarkKind.AIM, AIM),
    (RemarkKind.PROBLEM, PROBLEM),
    (RemarkKind.INTENTION, INTENTION),
)
_CUES = {
    "user": _USER_CUES,
    # Only the user sets goals and rules, and a tool's output is never more than evidence.
    "assistant": tuple(
        pair for pair in _USER_CUES if pair[0] not in (RemarkKind.INSTRUCTION, RemarkKind.AIM)
    ),
    "tool": ((RemarkKind.PROBLEM, PROBLEM),),
}


def classify(sentence: str, voice: str) -> RemarkKind:
    plain = sentence.replace("’", "'")
    for kind, cue in _CUES[voice]:
        if cue.search(plain):
            return kind
    return RemarkKind.REFERENCE if identifiers(sentence) else RemarkKind.REMARK


def reports_finished(sentence: str) -> bool:
    plain = sentence.replace("’", "'")
    return bool(FINISHED.search(plain)) and not UNCERTAIN.search(plain)
