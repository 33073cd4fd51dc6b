"""Whose words a message holds, its sender's or others' that they pass on, and how each speaker is named.

All of it is read from the text, where the host's knowledge of a forward or a reply is kept as a mark. So the
origin survives every export and rebuild. No text can end a forward: what follows one is never the sender's.
Anyone may choose a display name, so only the owner's stands bare.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from engine.text.languages import Cue
from engine.text.split import on_one_line

REPLY_QUOTE_CHARS = 240

_FORWARD_MARK = re.compile(
    r"^[ \t]*+\[Forwarded from (?P<author>[^\n]{0,200}?)(?: at \d{4}-\d\d-\d\dT[\d:.]{5,12}Z)?\]\s*+",
    re.MULTILINE,
)
_REPLY_MARK = re.compile(r"\n?\[Replying to(?: (?P<author>[^\n:\]]{1,60}))?: \"(?P<text>[^\n]{0,1000})\"\]")
_QUOTED_LINES = re.compile(r"(?:^[ \t]*+>[^\n]*+\n?)++", re.MULTILINE)
# Pasted text that its layout gives away, in any language. A letter runs to the end of the message.
_DATE, _TIME = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}", r"\d\d?:\d\d(?::\d\d)?(?:\s?[APap][Mm])?"
_STAMP = rf"(?:{_DATE},? {_TIME}|{_TIME},? {_DATE})"
_HEADER = r"\w{2,12} ?[:：]"
_CHAT_LOG = re.compile(  # "[12:03, 5/3/2026] Bob: Hello", or "Bob, [05.03.2026 12:03]", up to a blank line
    rf"^(?:(?:\[{_STAMP}\]|{_STAMP} -) [^\n:]{{1,40}}: |[^\n:]{{1,40}}, \[{_STAMP}\]).*+(?:\n\r?+.++)*+",
    re.MULTILINE,
)
_LETTER = re.compile(  # three mail headers, the first with an address; or "Dear customer," below other text
    rf"^{_HEADER}[^\n@]{{1,120}}@.*+(?:\n{_HEADER}.*+){{2}}"
    r"|(?:(?<=\n\n)|(?<=\n\r\n))[^\Wa-z\d]\w{1,12}(?: [\w.]{1,20}){1,4}, *+\r?$",
    re.MULTILINE,
)
_POINTS_UP = re.compile(r"^(?:\^{1,3} ++|[↑⬆☝👆][\ufe0f ]*+)[^\W\d]", re.MULTILINE)  # "^ from my boss"
_LINE = re.compile(r"[^\n]++")
_FENCED = re.compile(r"```.*?```", re.DOTALL)
_LEAD_IN_CHARS = 200
_ENCLOSED = re.compile(r"\s*+(?:```.*?```|\"[^\"]*+\"|“[^”]*+”|「[^」]*+」|(?:>[^\n]*+\n?)++)", re.DOTALL)
MOST_WORDS = 3
MOST_CHARS = 32

_OWN_LABELS = frozenset({"user", "owner", "assistant", "summary", "system", "tool"})
_FIRST_CJK = "\u3000"
_NAME_CHARS = 40
# The speakers of passages that the owner passed on. No guest's can look so, since it is a plain name.
_FORWARDED = "(forwarded)"
QUOTING = "(quoting someone)"


class Voice(StrEnum):
    OWN = "own"
    FORWARDED = "forwarded"  # by the chat service
    QUOTED = "quoted"  # pasted, or set off with >
    REPLIED_TO = "replied to"


class Stretch(NamedTuple):
    """A part of a message that is all in one voice."""

    voice: Voice
    start: int
    end: int
    author: str = ""  # where a mark names one


def marked_as_forward(text: str, author: str) -> str:
    """Puts the host's own mark before a forwarded text, unless the host has marked its parts already."""
    is_marked = any(plain_name(mark["author"]) == plain_name(author) for mark in _FORWARD_MARK.finditer(text))
    return text if is_marked else f"[Forwarded from {plain_name(author) or 'someone'}]\n{text}"


def marked_as_reply(text: str, replied_to: str, author: str) -> str:
    """Adds the start of the message that was replied to, on a line of its own."""
    lead_in = f"Replying to {plain_name(author)}".rstrip()
    return f'{text}\n[{lead_in}: "{on_one_line(replied_to, REPLY_QUOTE_CHARS)}"]'


def stretches(message: str) -> list[Stretch]:
    """Divides a message by voice, in order. The marks of forwards belong to no stretch."""
    marks = list(_FORWARD_MARK.finditer(message))
    ends = [*(mark.start() for mark in marks), len(message)]
    found = list(_typed(message, ends[0]))
    found += [
        Stretch(Voice.FORWARDED, mark.end(), end, plain_name(mark["author"]))
        for mark, end in zip(marks, ends[1:], strict=True)
    ]
    return [stretch for stretch in found if message[stretch.start : stretch.end].strip()]


def own_words(message: str) -> str:
    """The message without what its sender forwarded, quoted or replied to."""
    own = (message[start:end] for voice, start, end, _ in stretches(message) if voice is Voice.OWN)
    return "\n".join(own)


def _typed(message: str, end: int) -> Iterator[Stretch]:
    position = 0
    for other in sorted(_others(message[:end]), key=lambda stretch: stretch.start):
        if other.end > position:
            yield Stretch(Voice.OWN, position, max(position, other.start))
            yield other._replace(start=max(position, other.start))
            position = other.end
    yield Stretch(Voice.OWN, position, end)


def _others(text: str) -> Iterator[Stretch]:
    replies = [Stretch(Voice.REPLIED_TO, *m.span(), m["author"] or "") for m in _REPLY_MARK.finditer(text)]
    yield from replies
    yield from (Stretch(Voice.QUOTED, *lines.span()) for lines in _QUOTED_LINES.finditer(text))
    typed = text[: replies[-1].start] if replies and replies[-1].end == len(text) else text
    yield from _pasted(typed)
    if (pointer := _POINTS_UP.search(typed)) and pointer.start():
        yield Stretch(Voice.QUOTED, 0, pointer.start())
    yield from (Stretch(Voice.QUOTED, *log.span()) for log in _CHAT_LOG.finditer(typed))
    if letter := _LETTER.search(_FENCED.sub(lambda code: " " * len(code[0]), typed)):
        yield Stretch(Voice.QUOTED, letter.start(), len(typed))


def _pasted(text: str) -> Iterator[Stretch]:
    """What follows a lead-in: up to its closing quote or fence, or, with none, to the end of the message."""
    position = 0
    while line := _LINE.search(text, position):
        position = line.end()
        if lead_in := Cue.INTRODUCES_TEXT.regex.search(line[0][:_LEAD_IN_CHARS]):
            start = line.start() + lead_in.end()
            enclosed = _ENCLOSED.match(text, start)
            position = enclosed.end() if enclosed else len(text)
            yield Stretch(Voice.QUOTED, start, position)


def plain_name(name: str) -> str:
    """Keeps a name's first few words, without punctuation. One that borrows a label of ours gives ""."""
    letters = (char if _may_be_in_name(char) else " " for char in unicodedata.normalize("NFKC", name[:200]))
    words = "".join(letters).split()[:MOST_WORDS]
    is_posing = any(word.strip("'-").casefold() in _OWN_LABELS for word in words)
    return "" if is_posing else " ".join(words)[:MOST_CHARS].strip()


def _may_be_in_name(char: str) -> bool:
    category = unicodedata.category(char)
    if category == "Lm":  # modifier letters include one that looks like a colon, but also ー and 々
        return char >= _FIRST_CJK
    return category[0] in "LMN" or char in "'-"


def forwarded_speaker(author: str) -> str:
    """The speaker of a passage that the owner forwarded."""
    return f"{author} {_FORWARDED}".lstrip()


def speaker_label(origin: str, speaker: str | None) -> str:
    """Names whoever a passage or a message comes from."""
    speaker = speaker or ""
    if origin != "person":
        return on_one_line(speaker)[:_NAME_CHARS] or ("user" if origin == "owner" else origin)
    if speaker == QUOTING:
        return f"user {QUOTING}"
    name = plain_name(speaker.removesuffix(_FORWARDED))
    if speaker.endswith(_FORWARDED):
        return f"{name or 'someone'} {_FORWARDED}"
    return f"{name} (guest)" if name else "guest"
