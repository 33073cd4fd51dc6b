"""Turns messages into candidate lines, each quoted word for word, and closes the tasks that were finished."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.chats.summary.identifiers import identifiers
from engine.chats.summary.outline import (
    TASKS,
    OutlineLine,
    RemarkKind,
    Source,
    classify,
    reports_finished,
    without_bullet,
)
from engine.text.languages import Cue
from engine.text.split import sentences, split_spans
from engine.text.terms import terms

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
            kind = classify(text.strip("#* "), source.voice)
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
            yield OutlineLine(classify(piece, source.voice), piece, source)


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


# Dropping a task that is still open costs more than keeping one that is done, so the match is strict.
SHARED_WORDS = 0.7


@dataclass(frozen=True)
class _Subject:
    words: frozenset[str]
    names: frozenset[str]  # identifiers and numbers

    @classmethod
    def of(cls, line: OutlineLine) -> "_Subject":
        text = Cue.FINISHED.removed_from(Cue.TASK.removed_from(line.text))
        names = identifiers(text) or re.findall(r"\d+", text)
        return cls(frozenset(terms(text)), frozenset(names))

    def settles(self, task: "_Subject") -> bool:
        if self.names and task.names and not self.names & task.names:
            return False
        shared = len(self.words & task.words)
        enough = shared >= 2 or bool(self.names & task.names)
        return enough and shared >= SHARED_WORDS * min(len(self.words), len(task.words))


def close_finished(lines: list[OutlineLine]) -> list[OutlineLine]:
    """The lines, oldest first, with each finished task giving way to the report of it."""
    result: dict[int, OutlineLine] = {}
    open_tasks: dict[int, _Subject] = {}
    for index, line in enumerate(lines):
        if open_tasks and _is_report(line):
            report = _Subject.of(line)
            for settled in [at for at, task in open_tasks.items() if report.settles(task)]:
                del open_tasks[settled], result[settled]
                line = replace(line, kind=RemarkKind.PROGRESS)
        if line.kind.section == TASKS:
            open_tasks[index] = _Subject.of(line)
        result[index] = line
    return list(result.values())


def _is_report(line: OutlineLine) -> bool:
    if line.source is None or line.voice in ("tool", "relayed") or not reports_finished(line.text):
        return False
    # "TODO: get the review completed" sets a task; "The open task OPS-4 is done" ends one.
    return line.kind.section != TASKS or Cue.ENDS_FINISHED.found_in(line.text)
