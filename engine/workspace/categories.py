"""Mars's six kinds of memory, told apart by cue words, and the texts not worth remembering."""

import re

from engine.workspace.vocabulary import Category

_MIN_CHARS = 5
_MIN_HAN_CHARS = 3
_MAX_DENIAL_CHARS = 120


def _cues(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{chinese}")


# The first that matches decides, so the more telling cues come first.
_CUES: dict[Category, re.Pattern[str]] = {
    "case": _cues(
        r"lessons?|post-?mortem|root cause|mistake|pitfall|learned that|caused by|fixed by",
        "教训|复盘|踩坑|根因|事故|故障原因",
    ),
    "profile": _cues(
        r"(?:my|user's|owner's) (?:name|birthday|job|role|time ?zone) is|call me|i am an?|i'm an?"
        r"|(?:i|user) (?:lives?|works?) (?:in|at|as|for)|years old|was born|allergic",
        "我叫|我是|我的名字|我住在|我的生日|我的职业|过敏",
    ),
    "preference": _cues(
        r"prefer(?:s|red|ences?)?|likes|dislikes?|(?:i|we|not|don't) like"
        r"|loves?|hates?|favou?rite|never|always",
        "喜欢|偏好|讨厌|习惯|不要|禁止|最爱",
    ),
    "event": _cues(
        r"yesterday|today|tonight|this morning|last (?:night|week|month)|happened|\d{4}-\d\d-\d\d",
        r"昨天|今天|前天|上周|上个月|刚才|\d月\d\d?日",
    ),
    "pattern": _cues(r"workflow|procedure|steps?|rule|checklist|how to", "流程|步骤|规则|规范"),
    "entity": _cues(
        r"ceo|cto|founder|company|colleague|headquarter(?:s|ed)|is an? (?:product|tool|service|startup)"
        r"|is (?:my|our|the user's) \w+",
        "是一家|是一款|是一个|创始人|公司|同事",
    ),
}

# Each must be the whole text: "shipping" is not a ping, nor is "hi-fi is in the attic" a greeting.
_EMPTY_TALK = {
    "greeting": re.compile(
        r"(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|bye|goodbye)(?: there| all| everyone)?"
        r"|你好|您好|早上好|晚上好|晚安|再见|嗨|在吗"
    ),
    "affirmation": re.compile(
        r"ok|okay|yes|no|yep|sure|got it|thanks|thank you|sounds good|continue"
        r"|好|好的|收到|明白|谢谢|嗯|是的|继续"
    ),
    "system_marker": re.compile(
        r"(?:openclaw )?heartbeat(?: ok| poll)?|no reply|ping|pong|session start(?:ed)?"
    ),
}
_DENIAL = re.compile(
    r"(?:sorry )?i (?:do not|don t|cannot|can t) (?:recall|remember|have any (?:memor|record|information))"
    r"|(?:sorry )?i have no (?:memor|record)|(?:抱歉 )?我?(?:没有(?:相关的?)?记忆|不记得)"
)
_HAN = re.compile(r"[\u3400-\u9fff]")


def classify(text: str) -> Category:
    lowered = text.lower()
    return next((category for category, cues in _CUES.items() if cues.search(lowered)), "pattern")


def refusal(text: str) -> str | None:
    """Mars's name for the reason that a text is no memory, or None if it is one."""
    words = " ".join(re.findall(r"[^\W_]+", text.lower()))
    if text.strip() and not words:
        return "emoji_only"
    for reason, pattern in _EMPTY_TALK.items():
        if pattern.fullmatch(words):
            return reason
    if len(words) <= _MAX_DENIAL_CHARS and _DENIAL.match(words):
        return "agent_denial"
    shortest = _MIN_HAN_CHARS if _HAN.search(text) else _MIN_CHARS
    return "too_short" if len(text.strip()) < shortest else None
