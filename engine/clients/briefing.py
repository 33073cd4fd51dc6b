"""Where a project's work stands on one branch, and the rules that last. Each line quotes a record."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from engine.chats.antecedents import asks_to_resume
from engine.clients import work
from engine.clients.fixes import first_pass
from engine.clients.records import ASSISTANT, USER, Record, read
from engine.clients.transcript import plan_title
from engine.clients.work import Run, Work
from engine.context import Context
from engine.learn.profile.entries import ORDERS_CHARS, standing_orders
from engine.notes.listing import FactFilter, list_facts, readers_of
from engine.recall.offer import Asked, Offer
from engine.text.attribution import own_words
from engine.text.prompts import is_small_talk, non_topics
from engine.text.terms import terms

RULES = "Project Rules"
_Line = tuple[Record, str, str]  # with its label, and what is quoted of it


@dataclass(eq=False)
class _Turn:
    asked: Record
    branch: str | None  # the one that it ended on
    records: list[Record] = field(default_factory=list)

    @cached_property
    def request(self) -> str:
        """What was asked, if it can be understood alone. "Yes, do it" cannot."""
        text = plan_title(self.asked.text) or work.opening_of(own_words(self.asked.text), 240)
        is_thin = len(set(terms(text)) - non_topics()) < 3 or is_small_talk(text) or asks_to_resume(text)
        return "" if is_thin else text

    @property
    def is_work(self) -> bool:
        kinds = [record.kind for record in self.records]
        return Work.EDIT in kinds or Work.ERROR in kinds or kinds.count(Work.COMMAND) > 2

    @property
    def is_task(self) -> bool:
        """A short question that has had its answer, with no work, is only an aside."""
        is_question = len(self.request) < 100 and self.request.endswith(("?", "？"))
        return bool(self.request) and (self.is_work or not (is_question and self.records))


def rules(context: Context) -> Iterator[Offer]:
    """What the person has told the assistant to do here from now on, and the project's newest facts."""
    for order in standing_orders(context):
        yield Offer(RULES, order.ref, str(order.date), order.text, 1)
    room = ORDERS_CHARS
    for project in context.viewer.projects:
        for fact in reversed(list_facts(context.notes, FactFilter(circle=project))):
            text = work.clipped(fact.text, 300)
            if context.viewer.may_see(*readers_of(fact)) and (room := room - len(text)) >= 0:
                yield Offer(RULES, fact.ref, str(fact.stated or ""), text, 1)


def where_we_were(asked: Asked, branch: str) -> list[Offer]:
    """A branch with no work yet gets nothing, unless the person asks. Then it gets the latest of any."""
    turns = _turns(asked.context, branch) or (_turns(asked.context, "") if asked.prompt else [])
    if asked.prompt and any(turn.asked.session == asked.session and turn.is_task for turn in turns):
        return []  # "go on" then means the session's own task
    worked = [turn for turn in turns if turn.is_work] or [turn for turn in turns if turn.is_task]
    if not worked:
        return []
    section = f"Where We Were, on {worked[-1].branch}" if worked[-1].branch else "Where We Were"
    return [record.offer(section, label, text) for record, label, text in _lines(turns, worked[-1])]


def _turns(context: Context, branch: str) -> list[_Turn]:
    turns: list[_Turn] = []
    for record in read(context, "latest_sessions", branch=branch, limit=4):
        turn = turns[-1] if turns and turns[-1].asked.session == record.session else None
        if record.kind == USER:
            turns.append(_Turn(record, record.branch or (turn.branch if turn else None)))
        elif turn:
            turn.records.append(record)
            turn.branch = record.branch or turn.branch
    return [turn for turn in turns if turn.branch in (None, branch or turns[-1].branch)]


def _lines(turns: list[_Turn], last: _Turn) -> Iterator[_Line]:
    end = turns.index(last) + 1
    session = [turn for turn in turns[:end] if turn.asked.session == last.asked.session]
    tasks = [turn for turn in session if turn.is_task]
    for turn, label in zip(tasks[:1] + tasks[1:][-1:], ("goal", "latest task"), strict=False):
        yield turn.asked, label, turn.request
    steps = [each for each in last.records if each.kind not in (Work.FILES, Work.TODO)]
    for reply in [each for each in steps if each.kind == ASSISTANT][-1:]:
        yield reply, "last done" if reply is steps[-1] else "cut short after", _ends(reply.text)
    latest = {record.kind: record for turn in session for record in turn.records}
    for record in filter(None, map(latest.get, (Work.FILES, Work.COMMIT))):
        yield record, "", work.clipped(record.text.rpartition("\n")[2], 240)
    for failure in _still_failing(turns, last)[-2:]:
        yield failure, "failing when last run", Run.parse(failure.text).shown
    if (todo := latest.get(Work.TODO)) and (left := todo.text.splitlines()[1:]):
        yield todo, "open", work.clipped("; ".join(left), 400)
    for turn in [turn for turn in turns[end:] if turn.is_task][-1:]:
        yield turn.asked, "said since", turn.request


def _ends(reply: str) -> str:
    """A reply opens with what was done, and closes with what is left."""
    prose = work.report_record(reply)
    opening, _, closing = prose.rpartition("\n\n") if len(prose) > 500 else ("", "", prose)
    return f"{work.opening_of(opening, 300)} {work.opening_of(closing, 200 if opening else 500)}".strip()


def _still_failing(turns: list[_Turn], last: _Turn) -> list[Record]:
    """The latest failure of each kind of check, or one with which the work ended, unless it passed since."""
    records = sorted((each for turn in turns for each in turn.records), key=lambda each: each.at)[-500:]
    runs = [each for each in last.records if each.kind in (Work.COMMAND, Work.ERROR)]
    ending = [each for each in runs[-1:] if not work.looks_only(Run.parse(each.text).command)]
    failures = {}
    for place, record in enumerate(records):
        if record.kind == Work.ERROR and ((check := Run.parse(record.text).check) or record in ending):
            after = records[place + 1 :]
            is_mended = {Work.EDIT, Work.COMMIT} <= {each.kind for each in after}  # and checked another way
            if not (is_mended or first_pass(record, after)):
                failures[check] = record
    return list(failures.values())
