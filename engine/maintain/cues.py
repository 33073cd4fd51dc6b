"""The wording that marks a sentence as lasting, in English and Chinese.

A wrong fact is repeated to the model every day, while a missed one can still be recalled from the
conversation. So a cue must say outright that the speaker means it to last, and any doubt vetoes it.
"""

import re
from enum import StrEnum


class Kind(StrEnum):
    LESSON = "lesson"
    PREFERENCE = "preference"
    DECISION = "decision"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


OPENING_FILLER = re.compile(
    r"^(?:(?:ok(?:ay)?|so|and|but|also|oh|well|actually|anyway|btw|by the way|fyi|please|honestly|right"
    r"|alright|yes|yeah|no(?=,))\b[,:]? |(?:好的?|对了|另外|还有|其实|嗯)[，,]|请){1,3}",
    re.IGNORECASE,
)

_CLAUSE = r"(?:^|[,;:] (?:so |and |but )?)"
_ZH_CLAUSE = r"(?:^|[，,；：])"
_WE = r"\b(?:i|we|the team|our team)(?:'ve| have| has)?(?: finally| all| both| just)?"
_WE_WILL = r"\b(?:i|we)(?:'m|'re|'ll| am| are| will)"
# "I like that" answers the last reply; "I like jazz" says something about the speaker.
_A_THING = (
    r"(?!(?:it(?! when)|that|this|these|those|the|them|you|your|how|what|where|which|to ask|to say|both"
    r"|him|her|option|all|such|not|being|having|seeing|hearing)\b)\w"
)
_ORDER = (
    r"(?:add|answer|ask|attach|avoid|book|call|check|cite|commit|confirm|convert|copy|create|delete|deploy"
    r"|double-check|email|explain|format|give|include|keep|leave|let|list|make|mention|merge|message|name"
    r"|open|post|prefer|push|put|quote|remind|remove|reply|respond|round|run|save|schedule|send|share|show"
    r"|sign|skip|speak|start|store|suggest|summari[sz]e|tell|test|touch|translate|use|warn|write)\b"
)

_LESSON = _any_of(
    r"^(?:lessons? learn(?:ed|t)|note to self) ?[:,-]|^(?:lesson|takeaway|gotcha|post-?mortem|pitfall) ?:",
    r"\b(?:the|my|our) (?:main |key |big )?(?:lesson|takeaway|moral)(?: here| learned)? (?:is|was)\b",
    r"\b(?:the )?root cause (?:was|is|turned out)\b",
    r"\blearn(?:ed|t) the hard way\b",
    r"\b(?:the (?:fix|workaround|trick)|(?:our|my|the) mistake) (?:was|is) (?:to |that |not |\w+ing\b)",
    r"\b(?:outage|incident|failure|bug|crash) (?:happened because|was caused by)\b",
    r"^we should(?:'ve| have| never have) \w.{0,80} (?:before|first)\b",
    r"^(?:it )?turns out .{0,120}\b(?:has to|have to|must|needs? to|whenever|only works)\b",
    r"(?:^|的)(?:教训|经验|心得)(?:是|就是|[：:])",
    r"(?:根本原因|根因)(?:是|在于|[：:])",
    r"踩了?个?坑了?[，,：:]|吃一堑",
    r"^原来是.{2,40}导致",
)

_PREFERENCE = _any_of(
    rf"\bi (?:much |really |strongly |generally |usually |always |do |still )?prefer {_A_THING}",
    rf"^i (?:really )?(?:hate|dislike|can't stand|don't like) {_A_THING}",
    r"^i like (?:my \w+ (?!and\b)\w|it when you\b)",
    r"^i'd rather (?:get|have|you|see|use|read)\b.{1,80} than\b",
    r"\bmy (?:favou?rite|preferred|go-to) [\w -]{2,40} (?:is|are) \w",
    r"\bi(?:'m| am) (?:severely |very |an? )?(?:allergic to|vegan|vegetarian|pescatarian|\w+ intolerant)",
    rf"^i (?:don't|do not|can't|no longer) (?:eat|drink) (?!enough|much){_A_THING}",
    rf"^i no longer (?:use|want|like) {_A_THING}",
    r"^i (?:always|never|usually) (?:take|use|drink|eat|work|fly|book|buy|order|pay|wake|write|drive|wear)\b",
    r"\bworks? (?:better|best) for me than\b",
    r"\bfrom (?:now|here) on\b",
    rf"^(?:going forward|in (?:the )?future|next time|by default),? (?:please )?(?:{_ORDER}|don't)",
    rf"^{_ORDER}.{{1,120}} (?:going forward|by default|in everything you)\b",
    rf"{_CLAUSE}(?:please |you (?:should|must) |make sure (?:you|to) )?(?:always|never|don't ever) {_ORDER}",
    rf"^(?:whenever|every time) (?:you|i ask)\b[^,]{{3,80}}, (?:please )?{_ORDER}",
    r"^stop (?:using|adding|saying|sending|asking|putting|calling me|apologi[sz]ing)\b",
    r"^(?:you can |just )?call me (?-i:[A-Z])\w+(?:[,.!]|$)",
    r"^(?:remember|keep in mind)(?: that|:) (?:i|my|we|our)\b",
    rf"{_ZH_CLAUSE}(?:以后|今后|往后|从现在(?:开始|起)|从今以后)(?!再说|再聊|的|会|有|可能|就知道)",
    rf"{_ZH_CLAUSE}我(?:个人|一直|还是)?(?:更|比较|最|很|特别|不太?)?(?:喜欢|偏好|讨厌|倾向于|习惯)(?![这那你它他她了上])",
    r"我对.{1,12}过敏|^我是素食|^我(?:从来?不|不)(?:吃|喝)(?!了)",
    r"^(?:就|请)?叫我.{1,6}(?:就行|就好|即可|吧)",
    r"^(?:永远|千万|绝对)(?:不要|别|不能)|^每次.{2,30}(?:都要|都得|必须|记得)|一律(?:用|不|要)",
    r"^记住[，,：:]|^默认(?:用|使用)|^下次.{2,20}(?:先|记得|别|不要)|^(?:别|不要)再(?:用|给我|加|发)",
)

_DECISION = _any_of(
    r"^(?:final )?decision ?:|^it's (?:settled|decided)[,:] ",
    rf"{_WE} (?:decided (?:to|on|against|that)|settled on|opted (?:for|to)|agreed (?:that|on))\b",
    rf"{_WE} (?:chose|chosen|picked) {_A_THING}.{{0,60}} (?:over|for|as|instead of)\b",
    rf"{_WE} (?:switched|migrated) from\b.{{1,60}} to\b",
    rf"^let's (?:go|stick) with {_A_THING}.{{0,60}} for\b",
    r"\bwe(?:'re|'ll| are| will) (?:going|go|sticking|stick) with (?!(?:it|that|this|them|him|her|you)\b)",
    rf"{_WE_WILL} (?:standardi[sz]ing on|dropping support for|switching from)\b",
    r"(?:我们?|团队|咱们)(?:已经?|最终|最后)?(?:决定|商量好|确定(?:采用|使用|用))",
    r"^(?:最终|最后)(?:选了|选择|决定|采用)|敲定|就定.{1,20}了|^(?:结论|决定)[：:]|改用.{1,30}不再",
)

CUES = {Kind.LESSON: _LESSON, Kind.PREFERENCE: _PREFERENCE, Kind.DECISION: _DECISION}

_QUESTION = (
    r"[?？]|^(?:what|which|why|how|who|where|do you|did|does|can you|could you|is it|should)\b",
    r", (?:can|could) you\b|\bwhat are the\b",
    r"[吗呢][。！!]?$|什么|多少|会不会|是不是|要不要|哪",
)
_DOUBT = (
    r"\b(?:maybe|might|perhaps|probably|not sure|unsure|i guess|wonder(?:ing)?)\b",
    r"\b(?:suppose|imagine|used to|yet)\b",
    r"\b(?:if|once|until|whether|unless|when) (?:i|we)(?:'ve| have| had)? (?:decided|agreed|chose|prefer)",
    r"\b(?:i'm|we're) (?:\w+ )?(?:considering|thinking (?:of|about)|trying to decide|worried|concerned)",
    r"也许|可能|或许|如果|假如|要是|还没|不确定|以前",
)
_PASSING = (
    r"\b(?:today|tonight|for now|right now|this time|this once|at the moment|this (?:morning|afternoon))\b",
    r"\bdecided to (?:take a|have a|go (?:to|for|out)|try|give it|grab|stay (?:in|home)\b[.!]|call it|check)",
    r"今天|今晚|暂时|这次先|决定先|一会儿",
)
_SOMEONE_ELSES = (
    r"\b(?:he|she|they|it|docs?|\w+) (?:said|says|wrote|writes|told me)\b",
    r"^(?:translate|proofread|rewrite|pretend|role-?play|write an? )",
    r"[他她]们?说|翻译|写一[首篇段个]|假装|扮演",
)
VETO = _any_of(*_QUESTION, *_DOUBT, *_PASSING, *_SOMEONE_ELSES)

# A message that opens so is about a text, and what follows is that text, not its sender's view.
HANDS_OVER_TEXT = _any_of(
    r"^(?:please |can you |could you )?(?:translate|proofread|rewrite|summari[sz]e|pretend|role-?play)\b",
    r"^(?:fwd?:|forwarded\b|-+ ?forwarded)",
    r"^(?:here(?:'s| is)|look at|read|check|i got|got) .{0,60}\b(?:e-?mail|message|article|letter|post)\b",
    r"^(?:请|帮我)?(?:翻译|润色|总结|校对|转发|扮演)",
)
