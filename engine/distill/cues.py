"""The wording that marks a sentence as lasting, in English and Chinese.

A wrong fact is repeated to the model every day, while a missed one can still be recalled from the
conversation. So a cue must say outright that the speaker means it to last, and any doubt vetoes it.
"""

import re
from enum import StrEnum


class FactKind(StrEnum):
    LESSON = "lesson"
    DECISION = "decision"
    PREFERENCE = "preference"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


OPENING_FILLER = re.compile(
    r"^(?:(?:ok(?:ay)?|so|and|but|also|oh|well|actually|anyway|btw|by the way|fyi|please|honestly|right"
    r"|alright|yes|yeah|no(?=,))\b[,:]? |(?:好的?|对了|另外|还有|其实|嗯)[，,]|请){1,3}",
    re.IGNORECASE,
)

_CLAUSE = r"(?:^|[,;:—-] (?:so |and |but )?)"
_ZH_CLAUSE = r"(?:^|[，,；：])"
_WE = r"\b(?:i|we|the team|our team)(?:'ve| have| has)?(?: finally| all| both| just)?"
_WE_WILL = r"\b(?:i|we)(?:'m|'re|'ll| am| are| will)"
# "I like that" answers the last reply; "I like jazz" says something about the speaker.
_A_THING = (
    r"(?!(?:it(?! when)|that|this|these|those|the|them|you|your|how|what|where|which|to ask|to say|both"
    r"|him|her|option|all|such|not|being|having|seeing|hearing|waiting|mondays|forever|enough|much)\b)\w"
)
_ORDER = (
    r"(?:add|answer|ask|attach|avoid|book|call|cc|check|cite|commit|confirm|convert|copy|create|delete"
    r"|deploy|double-check|email|explain|force-push|format|give|include|keep|leave|let|list|make|mention"
    r"|merge|message|name|open|post|prefer|push|put|quote|remind|remove|reply|respond|round|run|save"
    r"|schedule|send|share|show|sign|skip|speak|start|store|suggest|summari[sz]e|tell|test|touch"
    r"|translate|use|warn|write)\b"
)

_LESSON = _any_of(
    r"^(?:lessons? learn(?:ed|t)|note to self|moral of the story) ?[:,-]",
    r"^(?:lesson|takeaway|gotcha|post-?mortem|pitfall)[\w ]{0,30}:",
    r"\b(?:the|my|our) (?:main |key |big )?(?:lesson|takeaway|moral)(?: \w+){0,4} (?:is|was)\b",
    r"\b(?:root cause|culprit)(?: of(?: \w+){1,4})? (?:was|is|turned out)\b(?! still| un| not)",
    r"\blearn(?:ed|t)(?: \w+)? the hard way\b|\b(?:i|we)(?:'ve| have) learn(?:ed|t) (?:that|to|not|never)\b",
    r"^what (?:i|we) learn(?:ed|t)\b|\btaught (?:me|us) (?:to|that|not|never)\b",
    r"\b(?:the (?:fix|workaround|trick)|(?:our|my|the) mistake) (?:was|is) (?:to |that |not |\w+ing\b)",
    r"\b(?:outage|incident|failure|bug|crash) (?:happened because|was caused by)\b",
    r"\bwe should(?:'ve| have| never have) \w.{0,80} (?:before|first)\b|^in hindsight\b.{0,40} should",
    r"^(?:it )?turn(?:s|ed) out .{0,120}\b(?:has to|have to|must|needs? to|whenever|only works|because)\b",
    r"\bnever again\b.{12}|.{24}\bnever again\b|\bgot (?:burn(?:ed|t)|bitten) by\b",
    r"^next time,? (?:we|i) (?:need to|must|should|have to)\b.{0,80} (?:before|first)\b",
    r"(?:^|的|个)(?:教训|经验|心得)(?:是|就是|[：:，])",
    r"(?:根本原因|根因)(?:是|在于|[：:])|问题出在|^事实证明|^原来是.{2,40}导致",
    r"踩[了过]?个?坑了?[，,：:]|吃一堑|吃[过了]亏|长记性|^早知道.{0,6}该先",
    r"^(?:上次|上回|这次).{4,60}(?:结果|导致).{2,40}(?:以后|下次)",
)

_DECISION = _any_of(
    r"^(?:final )?(?:decision|decided|settled) ?:|^(?:it|that)'s (?:settled|decided)(?: then)?[,:] ",
    r", (?:that's final|end of discussion)\b|\bmade up my mind[,:] |^final (?:answer|call)[\w ]{0,30}:",
    rf"{_WE} (?:decided (?:to|on|against|that|not)|settled on|opted (?:for|to)|agreed (?:that|on))\b",
    r"\bwe(?:'ve| have)? (?:committed to an?|ruled out|locked in|voted to|ended up (?:choosing|going with))",
    rf"{_WE} (?:chose|chosen|picked|went with) {_A_THING}.{{0,60}} (?:over|for|as|instead of)\b",
    rf"{_WE} (?:switched|migrated) from\b.{{1,60}} to\b",
    rf"^let's (?:go|stick) with {_A_THING}.{{0,60}} for\b",
    r"\bwe(?:'re|'ll| are| will) (?:going|go|sticking|stick) with (?!(?:it|that|this|them|him|her|you)\b)",
    rf"{_WE_WILL} (?:standardi[sz]ing on|dropping support for|switching from)\b",
    rf"(?:我们?|团队|咱们|{_ZH_CLAUSE})(?:已经?|最终|最后)?(?:决定(?!不了|权)|商量好|确定(?:采用|使用|用))",
    r"(?:最终|最后)(?:选了|选的是|选择|决定|采用)|敲定|拍板了|就定.{1,20}了|改用.{1,30}不再",
    r"^(?:结论|决定)[：:]|^(?:就这么|那就)?定了[，,：:].{4}|^我想好了[，,：:]",
)

_PREFERENCE = _any_of(
    rf"\bi (?:much |really |strongly |generally |usually |always |do |still )?prefer {_A_THING}",
    rf"^i (?:really )?(?:hate|dislike|can't stand|don't like) {_A_THING}",
    r"^i like (?:my \w+ (?!and\b)\w|it when you\b)|^i'm not an? \w+ person\b",
    r"^i'd rather (?:get|have|see|use|read)\b.{1,80} than\b",
    r"\bmy (?:favou?rite|preferred|go-to) (?!part|bit|one|thing)[\w -]{2,40} (?:is|are) \w",
    r"\bi(?:'m| am) (?:severely |very |an? )?(?:allergic to|vegan|vegetarian|pescatarian|co?eliac)",
    r"\bi(?:'m| am) \w+[ -]intolerant",
    rf"^i (?:don't|do not|can't|no longer) (?:eat|drink) {_A_THING}",
    rf"^i no longer (?:use|want|like) {_A_THING}",
    rf"^i (?:always|never|usually|only ever) (?:take|use|drink|eat|work|fly|book|buy|order|pay) {_A_THING}",
    r"\bworks? (?:better|best) for me than\b",
    r"\bfrom (?:now|here) on\b|^henceforth\b|^(?:standing (?:instruction|rule|order)|house rule|rule):",
    r"^(?:as a (?:general )?rule|for future reference),|^my rule is\b|^in general,? i (?:want|like)\b",
    rf"^(?:going forward|in (?:the )?future|next time|by default),? (?:please )?(?:{_ORDER}|don't)",
    rf"^{_ORDER}.{{1,120}} (?:going forward|by default|in everything you)\b",
    rf"{_CLAUSE}(?:please |you (?:should|must) |make sure (?:you|to) |i want you to )?"
    rf"(?:always|never(?:,? ever)?|don't ever) {_ORDER}",
    rf"^(?:whenever|(?:every|any) ?time) (?:you|i ask)\b[^,]{{3,80}}, (?:please )?{_ORDER}",
    r"^stop (?:using|saying|calling me|apologi[sz]ing)\b",
    r"^(?:(?:you can |just )?call me|i go by) (?-i:[A-Z])\w+(?:[,.!]|$)",
    r"^(?:remember|keep in mind)(?: that|:) (?:i|my|we|our)\b",
    rf"{_ZH_CLAUSE}(?:以后|今后|往后)(?!会|有|可能|就知道|.{{0,6}}再[说聊]).{{0,24}}(?:都|请|别|不要|用|要|记得)",
    r"从现在(?:开始|起)|从今(?:以后|往后)|^(?:凡是|所有).{2,20}(?:都要|统一用)|永远(?:不要|别|不能|优先)",
    rf"{_ZH_CLAUSE}我(?:个人|一直|还是)?(?:更|比较|最|很|特别|不太?)?(?:喜欢|偏好|讨厌|倾向于|习惯|爱[吃喝看])"
    r"(?![这那你它他她了上第刚])",
    r"我对.{1,12}过敏|^我是素食|^我(?:(?:从来?|一向|向来)?不|(?:平时|一向)只)(?:吃|喝)(?!了)",
    r"^(?:就|请)?叫我.{1,6}(?:就行|就好|即可|吧)",
    r"^每次.{2,30}(?:都要|都得|必须|记得)|一律(?:用|不|要)",
    r"^记住[，,：:]|^默认(?:用|使用)|^下次.{2,20}(?:之前|以前|的时候).{0,4}(?:先|记得)|^(?:别|不要)再(?:用|给我)",
)

CUES = {FactKind.LESSON: _LESSON, FactKind.DECISION: _DECISION, FactKind.PREFERENCE: _PREFERENCE}

_QUESTION = (
    r"[?？]|^(?:what(?! (?:i|we) )|which|why|how|who|where|do you|did|does|(?:can|could) you|is it|should)\b",
    r", (?:can|could) you\b|\bwhat are the\b",
    r"[吗呢][。！!]?$|什么|多少|会不会|是不是|要不要|哪",
)
_DOUBT = (
    r"\b(?:maybe|might|perhaps|probably|not sure|unsure|i guess|wonder(?:ing)?)\b",
    r"\b(?:suppose|imagine|used to|yet)\b",
    r"\b(?:if|once|until|whether|unless|when) (?:i|we)(?:'ve| have| had)? (?:decided|agreed|chose|prefer)",
    r"\b(?:i'm|we're) (?:\w+ )?(?:considering|thinking (?:of|about)|trying to decide|worried|concerned)",
    r"也许|可能|或许|如果|假如|要是|还没|不确定|我以前",
)
_PASSING = (
    r"\b(?:today|tonight|for now|right now|this time|this once|at the moment|this (?:morning|afternoon))\b",
    r"\bdecided to (?:take a|have a|go (?:to|for|out)|try|give it|grab|stay (?:in|home)\b|call it|check)",
    r"\bdecided to (?:order|walk|watch|eat|cook|sleep)\b|\bagreed that it was\b|\b(?:lol|haha|ugh)\b",
    r"今天|今晚|暂时|这次先|决定先|一会儿|决定(?:中午|晚上|下午|明天)|哈哈|死了[。！]?$",
)
_SOMEONE_ELSES = (
    r"\b(?:said|says|wrote|writes|told me)\b",
    r"^(?:translate|proofread|rewrite|pretend|role-?play|write an? )",
    r"[他她]们?说|^(?:帮我)?(?:把.{1,20})?翻译|写一[首篇段个]|假装|扮演",
)
VETO = _any_of(*_QUESTION, *_DOUBT, *_PASSING, *_SOMEONE_ELSES)

# A message that opens so is about a text, and what follows is that text, not its sender's view.
HANDS_OVER_TEXT = _any_of(
    r"^(?:please |can you |could you )?(?:translate|proofread|rewrite|summari[sz]e|pretend|role-?play)\b",
    r"^(?:fwd?:|forwarded\b|-+ ?forwarded)",
    r"^(?:here(?:'s| is)|look at|read|check|i got|got) .{0,60}\b(?:e-?mail|message|article|letter|post)\b",
    r"^(?:请|帮我)?(?:翻译|润色|总结一下这|校对|转发|扮演)",
)
