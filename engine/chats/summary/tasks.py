"""Notices when a later sentence reports an open task as finished."""

import re
from dataclasses import dataclass, replace

from engine.chats.summary import cues
from engine.chats.summary.cues import RemarkKind
from engine.chats.summary.identifiers import identifiers
from engine.chats.summary.outline import OutlineLine
from engine.text.languages import Cue
from engine.text.terms import terms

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
        if line.kind.section == cues.TASKS:
            open_tasks[index] = _Subject.of(line)
        result[index] = line
    return list(result.values())


def _is_report(line: OutlineLine) -> bool:
    if line.source is None or line.voice in ("tool", "relayed") or not cues.reports_finished(line.text):
        return False
    # "TODO: get the review completed" sets a task; "The open task OPS-4 is done" ends one.
    return line.kind.section != cues.TASKS or Cue.ENDS_FINISHED.found_in(line.text)
