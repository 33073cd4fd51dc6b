"""Turns messages into candidate lines, each quoted word for word."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.chats.summary import cues
from engine.chats.summary.cues import RemarkKind
from engine.chats.summary.identifiers import identifiers
from engine.chats.summary.outline import OutlineLine, Source, without_bullet
from engine.text.languages import Cue
from engine.text.split import sentences, split_spans

LINE_CHARS = 400
OUTPUT_CHARS = 2_000  # what matters in a log is at its ends
OUTPUT_LINES = 3
LEAD_IN_CHARS = 30
# Other fences hold programs, which no single line can stand for.
OUTPUT_FENCES = ("", "text", "log", "console", "sh", "shell", "bash", "json")
LIST_KINDS = (RemarkKind.TASK, RemarkKind.DECISION, RemarkKind.INSTRUCTION)


@dataclass(frozen=True)
class Remark:
    """A message, as a summary needs it."""

    source: Source
    text: str
    calls: str = ""  # the tools it called, one to a line, with their arguments
    is_error: bool = False
    reply_mark: str = ""  # quotes the message that it replies to


def extract(utterance: Remark) -> list[OutlineLine]:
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
        text = without_bullet(row)
        is_item = text != row
        if is_item and list_kind:
            yield from (OutlineLine(list_kind, piece, source) for piece in _pieces(text))
        elif row.startswith("#") or row.rstrip("*").endswith((":", "：")):
            kind = cues.classify(text.strip("#* "), source.voice)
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
            yield OutlineLine(cues.classify(piece, source.voice), piece, source)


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
