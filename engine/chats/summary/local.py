"""The summary that needs no model: the sentences that matter most, word for word, as many as fit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.chats.antecedents import asks_to_resume
from engine.chats.summary import outline
from engine.chats.summary.outline import OutlineLine, RemarkKind, Source, identifiers, kind_of
from engine.text.languages import Cue
from engine.text.prompts import is_small_talk
from engine.text.split import sentences, split_spans
from engine.text.terms import terms
from engine.text.tokens import estimate_tokens

LINE_CHARS = 400
OUTPUT_CHARS = 2_000  # what matters in a log is at its ends
OUTPUT_LINES = 3
LEAD_IN_CHARS = 30
SHARED_WORDS = 0.7
# Other fences hold programs, which no single line can stand for.
OUTPUT_FENCES = ("", "text", "log", "console", "sh", "shell", "bash", "json")
LIST_KINDS = (RemarkKind.TASK, RemarkKind.DECISION, RemarkKind.INSTRUCTION)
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


@dataclass(frozen=True)
class Speech:
    """A message, as a summary needs it."""

    source: Source
    text: str
    calls: str = ""  # the tools it called, one to a line, with their arguments
    is_error: bool = False
    reply_mark: str = ""  # quotes the message that it replies to


def _extract(utterance: Speech) -> list[OutlineLine]:
    source = utterance.source
    if source.voice == "tool":
        return _from_output(source, utterance.text, utterance.is_error)
    parts = utterance.text.split("```")
    pasted = [block for block in parts[1::2] if block.partition("\n")[0].strip() in OUTPUT_FENCES]
    output = "\n".join([*pasted, utterance.calls])
    prose = list(_from_prose(source, "\n".join(parts[::2])))
    if prose and utterance.reply_mark:
        prose[0] = replace(prose[0], text=f"{prose[0].text} {utterance.reply_mark}")
    return [*prose, *_from_output(source, output, is_error=False)]


def both_ends(output: str) -> str:
    if len(output) <= OUTPUT_CHARS:
        return output
    head, tail = output[: OUTPUT_CHARS // 2], output[-OUTPUT_CHARS // 2 :]
    # Half an identifier is worse than none.
    return "\n".join([*head.rsplit(maxsplit=1)[:1], "…", *tail.split(maxsplit=1)[-1:]])


def _from_prose(source: Source, prose: str) -> Iterator[OutlineLine]:
    list_kind = None  # the items under "Still to do:" are tasks, though none of them says so
    for row in filter(None, map(str.strip, prose.splitlines())):
        text = outline.without_bullet(row)
        is_item = text != row
        if is_item and list_kind:
            yield from (OutlineLine(list_kind, piece, source) for piece in _pieces(text))
        elif row.startswith("#") or row.rstrip("*").endswith((":", "：")):
            kind = kind_of(text.strip("#* "), source.voice)
            list_kind = kind if kind in LIST_KINDS else None
            yield from (line for line in _classified(source, text) if not _only_introduces(line))
        else:
            list_kind = None
            yield from _classified(source, text)


def _only_introduces(line: OutlineLine) -> bool:
    if identifiers(line.text):
        return False
    is_lead_in = line.text.rstrip("*").endswith((":", "："))
    return len(line.text) <= LEAD_IN_CHARS or (is_lead_in and line.voice == "assistant")


def _classified(source: Source, row: str) -> Iterator[OutlineLine]:
    for sentence in sentences(row):
        for piece in _pieces(sentence):
            yield OutlineLine(kind_of(piece, source.voice), piece, source)


def _from_output(source: Source, output: str, is_error: bool) -> list[OutlineLine]:
    """From what a machine wrote: its errors, and the few lines that name something."""
    rows = [piece for row in both_ends(output).splitlines() for piece in _pieces(row)]
    problems = [row for row in rows if Cue.PROBLEM.found_in(row)]
    if is_error:
        return [OutlineLine(RemarkKind.PROBLEM, row, source) for row in (problems or rows)[-OUTPUT_LINES:]]
    naming = [row for row in rows if identifiers(row) and row not in problems]
    naming.sort(key=lambda row: not Cue.HANDLE.found_in(row))
    return [
        *(OutlineLine(RemarkKind.PROBLEM, row, source) for row in problems[-1:]),
        *(OutlineLine(RemarkKind.REFERENCE, row, source) for row in naming[:OUTPUT_LINES]),
    ]


def _pieces(text: str) -> list[str]:
    return [text[start:end] for start, end in split_spans(text, LINE_CHARS)]


def _close_finished(lines: list[OutlineLine]) -> list[OutlineLine]:
    """The lines, oldest first, with each finished task giving way to the report of it."""
    result: list[OutlineLine] = []
    tasks: list[OutlineLine] = []
    for line in lines:
        if tasks and _is_report(line) and (ended := [task for task in tasks if _settles(line, task)]):
            result, tasks = ([each for each in held if each not in ended] for held in (result, tasks))
            line = replace(line, kind=RemarkKind.PROGRESS)
        result.append(line)
        tasks += [line] if line.kind.section == outline.TASKS else []
    return result


def _is_report(line: OutlineLine) -> bool:
    text = line.text.replace("’", "'")
    is_said = line.source is not None and line.voice in ("user", "assistant")
    return is_said and Cue.FINISHED.found_in(text) and not Cue.NOT_YET.found_in(text)


def _settles(report: OutlineLine, task: OutlineLine) -> bool:
    """Dropping a task that is still open costs more than keeping one that is done, so the match is strict."""
    (words, names), (its_words, its_names) = _subject(report.text), _subject(task.text)
    if names and its_names and not names & its_names:
        return False
    shared, fewest = len(words & its_words), min(len(words), len(its_words))
    return (shared >= 2 or bool(names & its_names)) and shared >= SHARED_WORDS * fewest


def _subject(text: str) -> tuple[set[str], set[str]]:
    """Its keywords, and its identifiers or numbers."""
    text = Cue.FINISHED.removed_from(Cue.TASK.removed_from(text))
    return set(terms(text)), set(identifiers(text) or re.findall(r"\d+", text))


def summarise_locally(previous: list[OutlineLine], new: Sequence[Speech], tokens: int) -> list[OutlineLine]:
    lines = candidates(previous, new)
    page = SummaryDraft(tokens)
    ranked = rank(lines)
    for line in ranked:
        page.add(line, SENTENCE_SHARE)
    page.add_identifiers(ranked)
    position = {line.text: index for index, line in enumerate(lines)}
    return sorted(page.lines, key=lambda line: position.get(line.text, len(lines)))


def candidates(previous: Sequence[OutlineLine], new: Sequence[Speech]) -> list[OutlineLine]:
    """All that might be kept, oldest first."""
    lines = sorted(map(_demoted, previous), key=lambda line: line.message_id)
    lines += [line for utterance in new for line in _extract(utterance)]
    lines = _promote(_without_repeats(_close_finished(lines)))
    return [line for line in lines if line.kind is not RemarkKind.REMARK or _is_worth_noting(line)]


def _demoted(line: OutlineLine) -> OutlineLine:
    """What was the latest request may no longer be."""
    if line.kind is RemarkKind.REQUEST and line.source:
        return replace(line, kind=kind_of(line.text, line.voice))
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
