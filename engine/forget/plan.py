"""Everything that forgetting a target would remove. Making the plan changes nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from engine.errors import EngineError
from engine.forget.conversations import Conversations, words_of_people
from engine.forget.markdown import Sweep, swept_paths, words_of
from engine.forget.target import Target
from engine.forget.wording import Reading
from engine.store.models import Agent, ServedPacket, Session
from engine.store.summary_models import Summary, TrimmedResult
from engine.store.workspace_models import Audit, AuditHunk, Document, Fact
from engine.workspace.folder import Workspace
from engine.workspace.page import Page, split_lines

_REF = re.compile(r"\b[mfs]\d++\b")  # a packet's refs carry more, as in work:m12 and m12#3f


@dataclass(frozen=True)
class Files:
    pages: list[Page]
    unreadable: list[str]  # why, for each file that could not be looked at

    @classmethod
    def read(cls, workspace: Workspace) -> "Files":
        files = cls([], [])
        for path in swept_paths(workspace):
            try:
                files.pages.append(Page(path, workspace.read(path)))
            except EngineError as error:
                files.unreadable.append(str(error))
        return files

    def words(self) -> Iterator[str]:
        return (words_of(line) for page in self.pages for line in page.readable_lines())


class ForgetPlan:
    """Needs an open transaction."""

    def __init__(self, target: Target, files: Files) -> None:
        self.target = target
        self.matcher = target.matcher()
        self.unreadable = files.unreadable
        self.agents = _agents_sharing(target.workspace.name, target.agent)
        conversations = Conversations(target, self.matcher, self.agents)
        conversations.find_quotes()
        self.kept = [f"m{id}" for id in conversations.kept]
        for page in files.pages:
            self._keep_rest_of(page)
        conversations.find_echoes()
        self.messages = conversations.doomed
        self.sweeps = [sweep for sweep in map(self.sweep, files.pages) if sweep.cuts]
        self.facts = self._facts()
        self.summaries = self._summaries()
        self.trimmed = self._trimmed()
        self.packets = self._packets()
        self.changes = self._changes()

    def sweep(self, page: Page) -> Sweep:
        sweep = Sweep(page, self.target, self.matcher, self.messages)
        sweep.find()
        return sweep

    def _keep_rest_of(self, page: Page) -> None:
        sweep = Sweep(page, self.target, self.matcher)
        sweep.find()
        lines = dict(sweep.originals())
        whole = Reading("\n".join(lines.values()))
        self.matcher.keep(whole)
        if self.matcher.may_be_in(whole):
            alike = (line for line, text in lines.items() if self.matcher.resembles(Reading(text)))
            self.kept += [f"{page.path}:{line + 1}" for line in alike]

    def _facts(self) -> set[int]:
        """Those that lose any text, and the traces of those that a person deleted."""
        name = self.target.workspace.name
        found = set(self.target.facts)
        for sweep in self.sweeps:
            document = Document.select(Document.id).filter(workspace=name, path=sweep.page.path)
            held = Fact.select(Fact.id, Fact.line).where(Fact.document_id.in_(document))
            found.update(fact.id for fact in held if fact.line - 1 in sweep.cuts)
        deleted = Fact.select().filter(workspace=name).where(Fact.document_id.is_null())
        found.update(fact.id for fact in deleted if self.matcher.touches(f"{fact.key or ''} {fact.topic}"))
        return found

    def _summaries(self) -> set[int]:
        sessions = Session.select(Session.id).where(Session.agent.in_(self.agents))
        rows = Summary.select().where(Summary.session_id.in_(sessions))
        return self.target.summaries | {row.id for row in rows.iterator() if self.matcher.touches(row.text)}

    def _trimmed(self) -> set[str]:
        found = set(self.target.trimmed)
        for row in TrimmedResult.select().where(TrimmedResult.agent.in_(self.agents)).iterator():
            if row.message_id in self.messages or self.matcher.echoes(Reading(row.text or "")):
                found.add(row.ref)
        return found

    def _packets(self) -> set[int]:
        kinds = {"m": self.messages, "f": self.facts, "s": self.summaries}
        refs = {f"{letter}{id}" for letter, ids in kinds.items() for id in ids}
        session = self.target.session
        return {
            packet.id
            for packet in ServedPacket.select().where(ServedPacket.agent.in_(self.agents)).iterator()
            if (session and (packet.agent, packet.session) == (session.agent, session.name))
            or refs.intersection(_REF.findall(packet.refs))
            or self.matcher.touches(f"{packet.query}\n{packet.text}")
        }

    def _changes(self) -> set[int]:
        """The audit rows whose hunks or reason hold the target."""
        refs = {f"f{id}" for id in self.facts}
        rows = Audit.select().filter(workspace=self.target.workspace.name)
        found = {row.id for row in rows if refs & set(row.refs.split()) or self.matcher.touches(row.reason)}
        cut = {line.strip() for sweep in self.sweeps for line in sweep.cut_lines()} - {""}
        for hunk in AuditHunk.select().where(AuditHunk.audit_id.in_(rows.select(Audit.id))).iterator():
            lines = split_lines(b"\n".join([hunk.removed, hunk.added]).decode(errors="replace"))
            text = "\n".join(map(words_of, lines))
            if cut.intersection(map(str.strip, lines)) or self.matcher.touches(text):
                found.add(hunk.audit_id)
        return found


def plan_for(
    workspace: Workspace, agent: str, *, ref: str | None, session: Session | None, query: str | None
) -> ForgetPlan:
    target, files = Target(workspace, agent), Files.read(workspace)
    if ref:
        target.add_ref(ref)
    if session:
        target.add_session(session)
    if query:
        target.add_query(query, chain(files.words(), words_of_people(agent)))
    return ForgetPlan(target, files)


def _agents_sharing(workspace: str, agent: str) -> list[str]:
    """Another agent that reads these files may have repeated them."""
    return sorted({agent, *(row.name for row in Agent.select().filter(workspace=workspace))})
