"""Ties an error to what solved it. The tie is made on reading, so it follows a forget or a rewind."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from engine.clients import work
from engine.clients.records import ASSISTANT, USER, Record, read
from engine.clients.work import Run, Work
from engine.context import Context
from engine.recall.offer import Asked, Offer

FIXED, SEEN = "Fixed Here Before", "Seen Here Before"
_SUMS_UP_FROM = 3  # a line that came in so many sessions, with other lines each time, names no cause
_MOST_WORDS, _MOST_FAILURES, _MOST_COMPARED = 100, 1_000, 200
_VARIES = re.compile(r"[^\s'\"`(]{0,200}/|\b(?:\d\w*|[a-f]+\d[0-9a-f]*)\b")  # folders, numbers and hashes


def earlier_fix(context: Context, session: str, errors: str) -> list[Offer]:
    """Finds the latest command that failed with these lines and then passed, and what was done in between."""
    text, lines = _words(errors), errors.splitlines()
    named = lines if len(lines) <= 3 else list(filter(work.mentions_error, lines))
    near = [it for it in _failures(context, session, named) if any(sign in text for sign in _signs(it.text))]
    if not (near := near[:_MOST_COMPARED]):
        return []
    their_lines = [line for each in near for line in Run.parse(each.text).errors]
    seen = {(each.session, _signs(each.text)) for each in _failures(context, session, their_lines)}
    in_sets = Counter(sign for signs in {signs for _, signs in seen} for sign in signs)
    in_sessions = Counter(sign for _, sign in {(name, sign) for name, signs in seen for sign in signs})
    alike = []
    for failure in near:
        causes = [it for it in _signs(failure.text) if min(in_sets[it], in_sessions[it]) < _SUMS_UP_FROM]
        alike += [failure] if causes and all(sign in text for sign in causes) else []
    fixes = (list(_fix_of(*read(context, "onwards", id=failure.id))) for failure in alike[:8])
    return next(filter(None, fixes), [])


def _failures(context: Context, session: str, lines: Iterable[str]) -> list[Record]:
    """Reads the failed commands that hold one of the longest words of one of these lines, newest first."""
    words = (re.findall(r"\w+", _VARIES.sub("", work.from_its_name(line))) for line in lines)
    longest = dict.fromkeys(word for each in words for word in sorted(each, key=len)[-3:])
    return read(context, "errors", session=session, words=list(longest)[:_MOST_WORDS], limit=_MOST_FAILURES)


def pasted_before(asked: Asked) -> list[Offer]:
    """A person pastes only part of an error, and it may have been pasted before, and answered in prose."""
    words = _words(asked.prompt).split()
    runs = {" ".join(["", *words[start : start + 4], ""]) for start in range(len(words) - 3)}
    told = {each.ref: _words(each.text) for each in asked.candidates[:12] if work.mentions_error(each.text)}
    shared = Counter(ref for ref, text in told.items() for run in runs if run in text and ref.startswith("m"))
    [(ref, count)] = shared.most_common(1) or [("", 0)]
    is_same = count >= (1 if work.mentions_error(asked.prompt) else 3)
    if not (records := read(asked.context, "onwards", id=int(ref[1:])) if is_same else []):
        return []
    turn = [records[0], *takewhile(lambda each: each.kind != USER, records[1:])]
    replies = [each for each in turn if each.kind == ASSISTANT]
    answers = dict.fromkeys([*[each for each in replies if len(each.text) > 100][:2], *replies[-1:]])
    fix = list(_fix_of(*records)) if turn[0].kind == Work.ERROR else []
    return fix or [each.offer(SEEN, ASSISTANT, work.opening_of(each.text, 400)) for each in answers]


def _fix_of(failure: Record, *after: Record) -> Iterator[Offer]:
    run = Run.parse(failure.text)
    if not (passed := first_pass(failure, after)):
        return
    end = after.index(passed)
    steps = [each for each in after[:end] if each.session in (failure.session, passed.session)]
    if Run.parse(passed.text).core == run.core and all(each.kind in (ASSISTANT, Work.READ) for each in steps):
        return  # it passed by luck
    yield failure.offer(FIXED, "error", run.shown)
    before, later = ([it for it in part if it.kind == ASSISTANT] for part in (steps, after[end : end + 2]))
    for said in before[:2] or later:
        yield said.offer(FIXED, ASSISTANT, work.opening_of(said.text, 300))
    commands = {each: Run.parse(each.text) for each in steps if each.kind == Work.COMMAND}
    for step in [each for each, its in commands.items() if not work.looks_only(its.command)][-3:]:
        yield step.offer(FIXED, "then", commands[step].shown)
    if edits := [each for each in steps if each.kind == Work.EDIT]:
        files = dict.fromkeys(each.text.removeprefix("Edited ") for each in edits)
        yield edits[0].offer(FIXED, "edited", work.clipped(", ".join(files), 240))
    yield passed.offer(FIXED, "passed", Run.parse(passed.text).shown)


def first_pass(failure: Record, after: Sequence[Record]) -> Record | None:
    """The first run that worked of the same command or a wider one, or of one reworded just afterwards."""
    failed = Run.parse(failure.text)
    for number, record in enumerate(each for each in after if each.kind in (Work.COMMAND, Work.READ)):
        run = Run.parse(record.text)
        is_retry = number < 4 and record.session == failure.session and run.rewords(failed)
        if run.outcome == work.WORKED and (is_retry or run.covers(failed)):
            return record
    return None


@lru_cache(maxsize=2_000)
def _signs(record: str) -> tuple[str, ...]:
    """The words by which each of a failure's lines is known again."""
    lines = (_words(work.from_its_name(error)) for error in Run.parse(record).errors)
    return tuple(dict.fromkeys(line for line in lines if len(line.split()) > 1))


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", _VARIES.sub("", text).lower()), ""])
