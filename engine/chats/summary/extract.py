"""Turns messages into candidate lines, each quoted word for word, and closes the tasks that were finished."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.chats.summary.identifiers import identifiers
from engine.chats.summary.outline import TASKS, OutlineLine, RemarkKind, Source, classify, without_bullet
from engine.text.languages import Cue
from engine.text.split import sentences, split_spans
from engine.text.terms import terms

LINE_CHARS = 400
OUTPUT_CHARS = 2_000  # what matters in a log is at its ends
OUTPUT_LINES = 3
LEAD_IN_CHARS = 30
SHARED_WORDS = 0.7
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


def close_finished(lines: list[OutlineLine]) -> list[OutlineLine]:
    """The lines, oldest first, with each finished task giving way to the report of it."""
    result: list[OutlineLine] = []
    tasks: list[OutlineLine] = []
    for line in lines:
        if tasks and _is_report(line) and (ended := [task for task in tasks if _settles(line, task)]):
            result, tasks = ([each for each in held if each not in ended] for held in (result, tasks))
            line = replace(line, kind=RemarkKind.PROGRESS)
        result.append(line)
        tasks += [line] if line.kind.section == TASKS else []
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
    shared = len(words & its_words)
    return (shared >= 2 or bool(names & its_names)) and shared >= SHARED_WORDS * min(
        len(words), len(its_words)
    )


def _subject(text: str) -> tuple[set[str], set[str]]:
    """Its keywords, and its identifiers or numbers."""
    text = Cue.FINISHED.removed_from(Cue.TASK.removed_from(text))
    return set(terms(text)), set(identifiers(text) or re.findall(r"\d+", text))
