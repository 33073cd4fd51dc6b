"""What a ref, a session or a query names, before its copies are looked for."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.errors import InputError, NotFound
from engine.forget.wording import Matcher, Reading, Wording, keywords, wordings_of
from engine.sessions.project import spoken_text, tool_calls
from engine.store.models import Message, Session
from engine.store.summary_models import Summary, TrimmedResult
from engine.store.workspace_models import Document, Fact
from engine.text.redact import redact
from engine.workspace.blocks import BlockKind, read_blocks, without_comments
from engine.workspace.changes import Pages
from engine.workspace.editing import find_entry
from engine.workspace.entries import item_text, read_entries
from engine.workspace.facts import get_fact
from engine.workspace.folder import Workspace
from engine.workspace.page import read_lines

PEOPLE = ("owner", "person")

_REF = re.compile(r"([mfsd])(\d{1,17})(?::(\d{1,9}))?|t[0-9a-f]{12}")
_SAVING_TOOLS = ("memory_remember", "memory_correct", "memory_lesson")


@dataclass
class Target:
    """Its methods need an open transaction, and a workspace that has just been imported."""

    workspace: Workspace
    agent: str
    query: str = ""
    session: Session | None = None
    messages: set[int] = field(default_factory=set)
    facts: dict[int, Fact] = field(default_factory=dict)
    summaries: set[int] = field(default_factory=set)
    trimmed: set[str] = field(default_factory=set)
    note: tuple[str, list[str]] | None = None  # a path, and a run of its lines
    said: set[Wording] = field(default_factory=set)
    overheard: set[Wording] = field(default_factory=set)

    def matcher(self) -> Matcher:
        return Matcher(self.said, self.overheard, self.query)

    def add_ref(self, given: str) -> None:
        ref = _REF.fullmatch(given.strip(" []").lower())
        if not ref:
            raise InputError(f"{given!r:.40} is not a ref such as m12, f3 or d5:12; for words, use --query")
        if ref[1] == "f":
            self._add_fact(get_fact(self.workspace, ref[0]))
        elif ref[1] == "m":
            self._add_message(int(ref[2]))
        elif ref[1] == "s":
            self._add_summary(int(ref[2]))
        elif ref[1] == "d":
            self._add_note(int(ref[2]), int(ref[3] or 0))
        else:
            self._add_trimmed(ref[0])

    def add_session(self, session: Session) -> None:
        self.session = session
        for message in Message.select().filter(session_id=session.id, forgotten=0).iterator():
            self.messages.add(message.id)
            if message.origin in PEOPLE:
                self.said.update(wordings_of(spoken_text(session, message), is_named=False))
            for text in _saved_by(message):
                self.said.update(wordings_of(text))
        self._add_facts_drawn_from({f"m{id}" for id in self.messages})

    def add_query(self, query: str, texts: Iterable[str]) -> None:
        """`texts` is what people wrote. Each sentence that the query finds there is then a statement."""
        if not keywords(query):
            raise InputError("the query has no word to go by; give a name, a number or a phrase")
        self.query = query
        self.said.update(wordings_of(query))
        matcher = Matcher((), query=query)
        for text in filter(matcher.answers_query, map(Reading, texts)):
            found = filter(matcher.answers_query, text.sentences)
            self.said.update(Wording.of(sentence.text) for sentence in found)
        for fact in self._facts():
            is_named = matcher.answers_query(Reading(fact.title or ""))
            if is_named or all(map(matcher.answers_query, Reading(fact.text).sentences)):
                self._add_fact(fact)

    def _facts(self) -> list[Fact]:
        held = Fact.select().filter(workspace=self.workspace.name).where(Fact.document_id.is_null(False))
        return [fact for fact in held if not is_anothers(fact.scope, fact.agent, self.agent)]

    def _add_fact(self, fact: Fact) -> None:
        """With its earlier values, and the message it was drawn from."""
        if is_anothers(fact.scope, fact.agent, self.agent):
            raise NotFound(f"{fact.ref} is private to another agent; pass --agent")
        waiting = [fact]
        while waiting:
            value = waiting.pop()
            self.facts[value.id] = value
            self._add_text(find_entry(Pages(self.workspace), value)[1].statement.text)
            waiting.extend(Fact.select().where(Fact.superseded_by == value.id))

    def _add_facts_drawn_from(self, refs: set[str]) -> None:
        for fact in self._facts():
            if fact.source in refs:
                self._add_fact(fact)

    def _add_message(self, id: int) -> None:
        message = Message.get_or_none(id=id)
        session = message and Session.get_or_none(id=message.session_id, agent=self.agent)
        if not message or not session:
            raise NotFound(f"agent {self.agent} has no message m{id}")
        if message.forgotten:
            return
        self.messages.add(id)
        if message.origin not in PEOPLE:
            self.overheard.update(wordings_of(all_text(message)))
            return
        self._add_text(spoken_text(session, message) or message.text)
        self._add_facts_drawn_from({f"m{id}"})
        turn = self.workspace.store.query("forget/turn_around", session_id=session.id, at=message.at, id=id)
        matcher = self.matcher()
        for text in (text for (reply,) in turn for text in _saved_by(Message.get_by_id(reply))):
            if matcher.touches(text):  # the agent saved it, in words of its own
                self._add_text(text)

    def _add_summary(self, id: int) -> None:
        summary = Summary.get_or_none(id=id)
        if not summary or not Session.get_or_none(id=summary.session_id, agent=self.agent):
            raise NotFound(f"agent {self.agent} has no summary s{id}")
        self.summaries.add(id)

    def _add_trimmed(self, ref: str) -> None:
        result = TrimmedResult.get_or_none(ref=ref, agent=self.agent)
        if not result:
            raise NotFound(f"agent {self.agent} has no tool result {ref}")
        if result.message_id:
            self._add_message(result.message_id)
        self.trimmed.add(ref)

    def _add_note(self, id: int, line: int) -> None:
        document = Document.get_or_none(id=id, workspace=self.workspace.name)
        if not document or document.agent not in ("*", self.agent):
            raise NotFound(f"there is no document d{id} in this workspace")
        lines = read_lines(bytes(document.content))
        if not 0 < line <= len(lines) or not lines[line - 1].strip():
            raise InputError(f"name a line of {document.path} that has text, as recall does: d{id}:12")
        [(next_line,)] = self.workspace.store.query("forget/next_passage_line", document_id=id, line=line)
        run = _passage_at(document.path, lines, line - 1, next_line - 1 if next_line else len(lines))
        self.note = document.path, run
        for block in read_blocks(run):
            self._add_text(item_text(run[block.start : block.end]))

    def _add_text(self, text: str) -> None:
        """A file may hold a credential that its copies have redacted."""
        self.said.update(wordings_of(text), wordings_of(redact(text)))


def is_anothers(scope: str | None, author: str | None, agent: str) -> bool:
    return scope == "private" and (author or agent).lower() != agent


def all_text(message: Message) -> str:
    """Its text, with its thinking and the arguments of its tool calls."""
    blocks = json.loads(message.blocks or "[]")
    return "\n".join([message.text, *strings_in([[b.get("thinking"), b.get("arguments")] for b in blocks])])


def strings_in(value: object) -> Iterable[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _saved_by(message: Message) -> Iterable[str]:
    for tool, arguments in tool_calls(message):
        match json.loads(arguments):
            case {"text": str(text)} if tool in _SAVING_TOOLS:
                yield text
            case {"id": str(wrapped), "args": {"text": str(text)}} if wrapped.endswith(_SAVING_TOOLS):
                yield text


def _passage_at(path: str, lines: list[str], start: int, next_passage: int) -> list[str]:
    """The lines that recall shows under one ref: up to the next passage, heading or marker."""
    if entry := next((entry for entry in read_entries(path, lines) if entry.line == start), None):
        return lines[entry.start : entry.end]
    stops = [
        block.start
        for block in read_blocks(lines)
        if block.start > start and block.kind in (BlockKind.HEADING, BlockKind.COMMENT, BlockKind.DIVIDER)
    ]
    run = lines[start : min([next_passage, *stops])]
    while len(run) > 1 and not without_comments(run[-1]).strip():
        run.pop()
    return run
