"""Whether a new statement corrects an older one.

Likeness is not enough: two allergies are two facts. The statements must fill the same slot, one that
can hold a single value, or the new one must say that something has changed and name the old subject.
"""

import re
from dataclasses import dataclass

from engine.distill.topics import stems_and_words, subject_words
from engine.text.terms import terms


def _each_of(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


_END = r"(?= now\b| instead\b| because\b| from now\b| any ?more\b|[,.;!，。；！]|$)"
_SLOTS = {
    "name": _each_of(rf"\bcall me ()(?-i:[A-Z])\w+{_END}", r"叫我()\w{1,6}(?:就行|就好|即可|吧)"),
    "language": _each_of(
        rf"\b(?:reply|answer|respond|speak)(?: to me)? in ()(?-i:[A-Z])\w+{_END}",
        r"(?:回复|回答)[^，。]{0,4}用()\w[文语]|用()\w[文语](?:回复|回答)",
    ),
    "favourite": _each_of(
        r"\bmy (?:favou?rite|preferred|go-to) ([\w -]{2,40}?) (?:is|are)\b", r"我最喜欢的(\w{1,10}?)是"
    ),
    "unit": _each_of(rf"\b(?:give me|show|show me|report) ([\w ]{{2,30}}?) in (?-i:[A-Z])\w+{_END}"),
    "choice": _each_of(
        r"\b(?:decided (?:to use|on)|settled on|go(?:ing)? with|stick(?:ing)? with|chosen?|picked) "
        rf"[\w .+#-]{{1,40}}? (?:for|as) ([\w -]{{2,40}}?){_END}",
        rf"决定(?:使?用|采用|改用)[\w .+#-]{{1,30}}?(?:做|作为)(\w{{2,12}}?)了?{_END}",
    ),
}
_GIVEN_UP = _each_of(
    rf"\b(?:instead of|rather than|no longer \w+) ([\w .+#-]{{2,40}}?)(?:(?= for\b)|{_END})",
    r"\b(?:switch(?:ed|ing)|migrated) from ([\w .+#-]{2,40}?) to\b",
    rf"\bprefer [\w .+#-]{{1,40}}? (?:over|to) ([\w .+#-]{{2,40}}?){_END}",
    rf"不再(?:使?用|喜欢|喝|吃)([\w .+#-]{{1,20}}?)了?{_END}",
    r"比起(\w{1,12})[，,]",
)
[_CHANGED] = _each_of(
    r"(?<!from )\bnow\b|\b(?:instead|any ?more|no longer|after all|changed my mind|scratch that)\b"
    r"|改成|改为|改用|换成|不再|改主意|现在(?!开始|起)"
)
[_ADDED] = _each_of(r"\b(?:also|too|as well)\b|也|还")
# How a preference or a decision is put, as against what it is about.
_FRAMING = subject_words(
    "prefer decided decision agreed settled chose picked switched allergic hate dislike usually instead "
    "longer anymore changed mind forward future default remember eat drink team "
    "喜欢 讨厌 过敏 决定 习惯 以后 今后 改成 改为 改用 换成"
)


@dataclass(frozen=True)
class Claim:
    """What a sentence settles, read once so that it can be compared with many."""

    slot: str | None  # a name for it, where it can be only one thing at a time
    subject: tuple[str, ...]
    purpose: set[str]  # what follows "for"
    given_up: set[str]
    tells_of_change: bool

    @classmethod
    def of(cls, text: str) -> "Claim":
        names = [name for pattern in _GIVEN_UP for name in pattern.findall(text)]
        return cls(
            slot=_slot_of(text),
            subject=tuple(stem for stem, _ in stems_and_words(text) if stem not in _FRAMING),
            purpose=subject_words(text.partition(" for ")[2]),
            given_up=subject_words(" ".join(names)),
            tells_of_change=bool(names or _CHANGED.search(text)) and not _ADDED.search(text),
        )

    def corrects(self, old: "Claim") -> bool:
        if self.slot and old.slot:
            return self.slot == old.slot
        if not self.tells_of_change or not self._shares_subject(old):
            return False
        if self.given_up:
            return self.given_up <= set(old.subject) - old.given_up
        # The last word is what the choice is among: window seats, where it was aisle seats.
        return self.subject[-1] == old.subject[-1]

    def _shares_subject(self, old: "Claim") -> bool:
        if self.purpose and old.purpose and self.purpose.isdisjoint(old.purpose):
            return False  # Postgres for billing outlives the end of Postgres for logs
        words = set(old.subject)
        return bool(words) and 2 * len(words.intersection(self.subject)) >= len(words)


def _slot_of(text: str) -> str | None:
    for name, patterns in _SLOTS.items():
        for pattern in patterns:
            if found := pattern.search(text):
                return "-".join([name, *terms(found[1] or "")])
    return None
