"""The summary that needs no model: the sentences that matter most, as many as fit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.chats.summary import outline
from engine.chats.summary.extract import Remark, close_finished, extract
from engine.chats.summary.identifiers import identifiers
from engine.chats.summary.outline import OutlineLine, RemarkKind, classify
from engine.text.prompts import asks_to_resume, is_small_talk
from engine.text.terms import terms
from engine.text.tokens import estimate_tokens

VOICE_WEIGHTS = {"user": 1.0, "relayed": 0.7, "assistant": 0.4, "tool": 0.4}
EXACT_WEIGHT = 1.3  # an identifier, a date, a sum or a count cannot be guessed
# The assistant's lists of next steps are mostly suggestions, and lapse once the talk has moved on.
LAPSED_WEIGHT = 0.4
RECENT_REPLIES = 3
# A line is worth half as much once this many better ones of its kind, or of its very wording, are in.
KIND_HALVES_AT = 25
WORDING_HALVES_AT = 8
SENTENCES_PER_MESSAGE = 2
SENTENCE_SHARE = 0.88  # the rest is for the identifiers of sentences that did not fit


def summarise_locally(
    previous: Sequence[OutlineLine], new: Sequence[Remark], tokens: int
) -> list[OutlineLine]:
    lines = candidates(previous, new)
    page = SummaryDraft(tokens)
    ranked = rank(lines)
    for line in ranked:
        page.add(line, SENTENCE_SHARE)
    page.add_identifiers(ranked)
    position = {line.text: index for index, line in enumerate(lines)}
    return sorted(page.lines, key=lambda line: position.get(line.text, len(lines)))


def candidates(previous: Sequence[OutlineLine], new: Sequence[Remark]) -> list[OutlineLine]:
    """All that might be kept, oldest first."""
    lines = sorted(map(_demoted, previous), key=lambda line: line.message_id)
    lines += [line for utterance in new for line in extract(utterance)]
    lines = _promote(_without_repeats(close_finished(lines)))
    return [line for line in lines if line.kind is not RemarkKind.REMARK or _is_worth_noting(line)]


def _demoted(line: OutlineLine) -> OutlineLine:
    """What was the latest request may no longer be."""
    if line.kind is RemarkKind.REQUEST and line.source:
        return replace(line, kind=classify(line.text, line.voice))
    return line


def _without_repeats(lines: list[OutlineLine]) -> list[OutlineLine]:
    """The first to say a thing keeps it, unless the user says it later."""
    first: dict[str, OutlineLine] = {}
    for line in lines:
        earlier = first.setdefault(line.text, line)
        if line.voice == "user" and earlier.voice != "user":
            first[line.text] = line
    return sorted(first.values(), key=lambda line: line.message_id)


def _promote(lines: list[OutlineLine]) -> list[OutlineLine]:
    """Mark the opening request, the last two, and the last reply, whatever their wording."""
    requests = _speaking(lines, "user")
    promotions = dict.fromkeys([*requests[:1], *requests[-2:]], RemarkKind.REQUEST)
    promotions |= dict.fromkeys(_speaking(lines, "assistant")[-1:], RemarkKind.PROGRESS)
    taken: Counter[int] = Counter()
    promoted = []
    for line in lines:
        plain = line.kind in (RemarkKind.REMARK, RemarkKind.REFERENCE, RemarkKind.AIM, RemarkKind.INTENTION)
        wanted = line.message_id in promotions and taken[line.message_id] < SENTENCES_PER_MESSAGE
        if plain and wanted and _has_substance(line):
            taken[line.message_id] += 1
            line = replace(line, kind=promotions[line.message_id])
        promoted.append(line)
    return promoted


def _speaking(lines: list[OutlineLine], voice: str) -> list[int]:
    """The messages in which this voice says something of substance."""
    ids = (line.message_id for line in lines if line.source and line.voice == voice and _has_substance(line))
    return list(dict.fromkeys(ids))


def _has_substance(line: OutlineLine) -> bool:
    """Not "ok, thanks" or "carry on"."""
    if len(line.text) > 120 or line.kind is RemarkKind.REFERENCE:
        return True
    return len(terms(line.text)) >= 2 and not is_small_talk(line.text) and not asks_to_resume(line.text)


def _is_worth_noting(remark: OutlineLine) -> bool:
    """The assistant could say its part again; nobody else knows what the user said."""
    return remark.voice in ("user", "relayed") and _has_substance(remark)


def rank(lines: Sequence[OutlineLine]) -> list[OutlineLine]:
    """Best first. Returns diminish, so that no one kind of line, or one template, fills the page."""
    recent = sorted({line.message_id for line in lines if line.voice == "assistant"})[-RECENT_REPLIES:]
    worth = {line: _worth(line, line.message_id in recent) for line in lines}
    kinds: Counter[tuple[RemarkKind, str]] = Counter()
    wordings: Counter[str] = Counter()
    for line in _best_first(worth):
        wording = re.sub(r"\b[a-z]*+\d\w*", "", line.text, flags=re.ASCII | re.IGNORECASE)
        worth[line] /= 1 + wordings[wording] / WORDING_HALVES_AT
        wordings[wording] += 1
    for line in _best_first(worth):
        worth[line] /= 1 + kinds[line.kind, line.voice] / KIND_HALVES_AT
        kinds[line.kind, line.voice] += 1
    return _best_first(worth)


def _best_first(worth: dict[OutlineLine, float]) -> list[OutlineLine]:
    return sorted(worth, key=lambda line: (-worth[line], -line.message_id))


def _worth(line: OutlineLine, is_recent: bool) -> float:
    worth, names = line.kind.weight * VOICE_WEIGHTS[line.voice], identifiers(line.text)
    if line.voice == "assistant" and not (names or is_recent):
        return worth * LAPSED_WEIGHT
    return worth * EXACT_WEIGHT if names or any(map(str.isdigit, line.text)) else worth


class SummaryDraft:
    """A summary being filled, within its tokens and the limit on lines."""

    def __init__(self, tokens: int) -> None:
        frame = outline.render([])
        self.lines: list[OutlineLine] = []
        self.mentioned: set[str] = set()
        self._most_tokens, self._tokens = tokens, estimate_tokens(frame)
        self._frame_lines = len(frame.splitlines())

    def add(self, line: OutlineLine, share: float = 1.0) -> bool:
        """Add the line if that leaves the page no more than `share` full."""
        tokens, lines = self._tokens + estimate_tokens(f"{line}\n"), self._frame_lines + len(self.lines) + 1
        if tokens > self._most_tokens * share or lines > outline.MAX_LINES * share:
            return False
        self._tokens = tokens
        self.lines.append(line)
        self.mentioned.update(identifiers(line.text))
        return True

    def missing(self, line: OutlineLine) -> list[str]:
        return [name for name in identifiers(line.text) if name not in self.mentioned]

    def add_identifiers(self, lines: Iterable[OutlineLine]) -> None:
        for line in lines:
            if names := self.missing(line):
                self.add(OutlineLine(RemarkKind.REFERENCE, ", ".join(names), line.source))
