"""What the owner named: a ref, a statement, a session, a project, or words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from unicodedata import normalize

from engine.access import PROJECT
from engine.chats.message import held_by
from engine.chats.record import find_session
from engine.common.refs import Ref, RefKind
from engine.errors import InputError, NotFound
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erasure, Item, MessageItem, NoteFile, NoteItem, words_in_markup
from engine.forget.find.wording import Wording
from engine.notes.claims import claim_of
from engine.notes.format.blocks import BlockKind
from engine.notes.format.layout import project_of
from engine.notes.statements import clauses_in, statements_in, wording
from engine.store.models import Fact, Forget, Import, ImportedRun, Message, Session, Summary, TrimmedResult
from engine.text.redact import redact
from engine.text.split import Span, on_one_line
from engine.text.terms import LETTER, terms

NAMED, MATCHED = "named", "holds the words"  # reasons

# A number this long is written in groups, and by no fixed rule. With dots, the grouping may be the meaning.
_GROUPED_NUMBER = re.compile(r"\+?(?:[ ()-]*\d){7,}")
_GAP = r"[\s*_`-]+"  # a line break, emphasis, or the hyphen of a key or a file name
_FOREIGN = "is private to another agent (pass --agent), or is not this project's"


class QueryPhrase:
    def __init__(self, query: str) -> None:
        self.text = text = on_one_line(query)
        if not any(map(str.isalnum, text)):
            raise InputError("the query has no word to go by; give a name, a number or a phrase")
        forms = {normalize(form, each) for form in ("NFC", "NFD") for each in (text, text.casefold())}
        spellings = (_GAP.join(map(re.escape, each.split())) for each in sorted(forms))
        body = re.sub("['’]", "['’]", "|".join(spellings))
        if _GROUPED_NUMBER.fullmatch(text):
            body = r"[\s()-]{0,2}".join(re.findall(r"\d", text))
        before = f"(?<!{LETTER})" if re.match(LETTER, text[0]) else ""
        after = f"(?!{LETTER})" if re.match(LETTER, text[-1]) else ""
        self._pattern = re.compile(f"{before}(?:{body}){after}", re.IGNORECASE)

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def matches_in(self, item: Item) -> Iterator[Erasure]:
        """Erase the sentences that hold the words. A heading loses only the words, and a key only itself."""
        spans = [match.span() for match in self._pattern.finditer(item.prose)]
        if spans and isinstance(item, NoteItem) and item.kind is BlockKind.HEADING:
            yield Erasure(item, MATCHED, tuple(spans), item.quote(spans[0]))
        elif spans:
            yield Erasure.of_sentences(item, MATCHED, spans)
        for (start, end), label in words_in_markup(item) if isinstance(item, NoteItem) else ():
            if self.is_in(label):
                yield Erasure(item, f"its label {MATCHED}", ((start, end),), item.text[start:end].strip())


@dataclass(frozen=True)
class ForgetRequest:
    ref: str | None = None
    session: str | None = None  # by the host's id
    query: str | None = None
    also: tuple[str, ...] = ()  # refs that the owner added from a preview's list
    statement: str | None = None  # words that pick out a sentence of `ref`
    projects: tuple[str, ...] = ()  # every id of one project
    previewed_to: int | None = None  # the last message's id when it was previewed


@dataclass
class Target:
    corpus: Corpus
    session: str | None = None
    phrase: QueryPhrase | None = None
    audiences: set[str] = field(default_factory=set)  # a project's
    is_wholesale: bool = False  # a session, a project or an import, whose messages were not named one by one
    erasures: list[Erasure] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)
    prompts: list[MessageItem] = field(default_factory=list)  # those whose replies go with them
    files: set[str] = field(default_factory=set)  # to be deleted
    facts: set[int] = field(default_factory=set)  # whose lines a person has already deleted
    summaries: set[int] = field(default_factory=set)
    trimmed: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, corpus: Corpus, request: ForgetRequest) -> "Target":
        target = cls(corpus, request.session, QueryPhrase(request.query) if request.query else None)
        if request.ref and request.statement:
            target._add_words_of(request.ref, QueryPhrase(request.statement))
        elif request.ref:
            target._add_ref(request.ref, with_replies=True)
        elif request.session:
            target._add_session(request.session)
        elif request.projects:
            target._add_project(request.projects)
        elif phrase := target.phrase:
            own = (item for item in corpus.items if not item.is_foreign)
            target.erasures = [match for item in own for match in phrase.matches_in(item)]
            said = (each for each in target.erasures if each.item not in corpus.around_previews)
            target.wordings = [Wording(each.erased_text, each.item, is_named=False) for each in said]
        for ref in request.also:
            target._add_ref(ref)
        return target

    def _add_ref(self, given: str, *, with_replies: bool = False) -> None:
        corpus, agent = self.corpus, self.corpus.agent
        own = Session.select(Session.id).filter(agent=agent)
        match ref := Ref.parse(given):
            case Ref(RefKind.MESSAGE, int(id), number) if (m := corpus.messages.get(id)) and not m.is_foreign:
                if number is None:
                    self._add([m], NAMED, m.text)
                    self.prompts += [m] if with_replies and m.role == "user" else []
                elif spans := statements_in(m.text[: m.spoken_chars])[number - 1 :]:
                    self._add_statement(m, spans[0])
                else:
                    raise NotFound(f"agent {agent} has no statement {ref}")
            case Ref(RefKind.MESSAGE, id):
                blank = Message.get_or_none(Message.session_id.in_(own), id=id, forgotten=1)
                if not (blank and corpus.reaches(blank.audience)):
                    raise NotFound(f"agent {agent} has no message m{id}")
            case Ref(RefKind.FACT, int(id)):
                self._add_fact(id)
            case Ref(RefKind.DOCUMENT, id, line):
                self._add_note(self._document(id), line or 0)
            case Ref(RefKind.IMPORT, id) if Import.get_or_none(id=id, agent=agent):
                runs = ImportedRun.select().filter(import_id=id)
                ids = (id for run in runs for id in range(run.first_id, run.last_id + 1))
                self._add_all(ids, f"in import {ref}")
            case Ref(RefKind.SUMMARY, int(id)) if Summary.get_or_none(Summary.session_id.in_(own), id=id):
                self.summaries.add(id)
            case Ref(RefKind.TRIMMED) if result := TrimmedResult.get_or_none(ref=str(ref), agent=agent):
                self.trimmed.add(result.ref)
                if result.message_id:
                    self._add_ref(f"m{result.message_id}")
            case Ref(RefKind.IMPORT | RefKind.SUMMARY | RefKind.TRIMMED as kind):
                what = "tool result" if kind is RefKind.TRIMMED else kind.name.lower()
                raise NotFound(f"agent {agent} has no {what} {ref}")
            case _:
                self._add_place(given)

    def _add(self, items: Sequence[Item], reason: str, text: str = "") -> None:
        """`text` is sought elsewhere too, also as it is stored: a file may hold a credential in clear."""
        self.erasures += [Erasure(item, reason) for item in items]
        self.wordings += [Wording(each, items[0]) for each in dict.fromkeys([text, redact(text)]) if each]

    def _add_all(self, message_ids: Iterable[int], reason: str) -> None:
        self.is_wholesale = True
        self._add(messages := list(filter(None, map(self.corpus.messages.get, message_ids))), reason)
        said = (it for it in messages if it.author.is_person and it not in self.corpus.around_previews)
        self.wordings += [Wording(each.text, each, is_named=False) for each in said]

    def _add_session(self, name: str) -> None:
        session = find_session(self.corpus.agent, name)
        if not session or not self.corpus.reaches(session.audience):
            raise NotFound(f"no session {name} is recorded for agent {self.corpus.agent}")
        held = Message.select(Message.id).where(held_by(session)).order_by(Message.id)
        self._add_all(held.scalars(), "in the session")
        for file in self.corpus.files.values():
            if file.session_name == name and not file.items[0].is_foreign:
                self._add_file(file, "the host's snapshot of the session")

    def _add_project(self, ids: Sequence[str]) -> None:
        self.audiences = {PROJECT + id for id in ids}
        held = [item for item in self.corpus.items if item.audience in self.audiences and not item.is_foreign]
        self._add_all((item.id for item in held if isinstance(item, MessageItem)), "in the project")
        self._add(notes := [item for item in held if isinstance(item, NoteItem)], "in the project")
        self.files |= {note.path for note in notes if project_of(note.path) in ids}

    def _add_words_of(self, given: str, phrase: QueryPhrase) -> None:
        """Add the statement of a message, a fact or a passage that holds some words."""
        if (ref := Ref.parse(given)) and ref.kind is RefKind.DOCUMENT:  # a passage goes by its first line
            items: list[Item] = [it for it in self._document(ref.key).items if it.end >= (ref.line or 1)]
        else:
            whole = Target.of(self.corpus, ForgetRequest(given.partition(":")[0] if ref else given))
            items = [each.item for each in whole.erasures if each.reason == NAMED]
        for item in items:
            if not item.is_foreign and (spans := item.sentences_that(phrase.is_in)):
                return self._add_statement(item, spans[0])
        raise NotFound(f"{given:.40} does not hold those words")

    def _add_statement(self, item: Item, span: Span) -> None:
        text = item.quote(span)
        self.erasures.append(Erasure.of_sentences(item, NAMED, [span]))
        self.wordings += [Wording(each, item) for each in dict.fromkeys([text, redact(text)])]
        self._add_same_statements(item, text)

    def _add_same_statements(self, source: Item, text: str) -> None:
        """Add a statement of the owner's wherever else they made it, earlier or later."""
        sought, keywords = wording(text), set(terms(claim_of(text).sentence))
        for item, found in self.corpus.holding(keywords) if source.author is Author.OWNER else ():
            is_own = item.author is Author.OWNER and not item.is_foreign
            if found != keywords or not is_own or _is_apart(item, source):
                continue
            if spans := [whole for said, whole in _statements(item) if wording(item.quote(said)) == sought]:
                self.erasures.append(Erasure.of_spans(item, f"says the same as {source.ref}", spans))
                self.wordings.append(Wording(item.quote(spans[0]), item))

    def _add_fact(self, id: int) -> None:
        if not (note := self.corpus.facts.get(id)):
            was_deleted = Fact.get_or_none(id=id, workspace=self.corpus.workspace.name, document_id=None)
            if not was_deleted and not Forget.get_or_none(ref=f"f{id}"):
                raise NotFound(f"there is no fact f{id}; `engine facts` lists them")
            self.facts.add(id)
            return
        if note.is_foreign:
            raise NotFound(f"f{id} {_FOREIGN}")
        for value in (note, *earlier_values(self.corpus, note)):
            text, reason = value.entry.statement.text if value.entry else "", f"an earlier value of f{id}"
            lines = self.corpus.files[value.path].whole_fact(value)
            self._add(lines, NAMED if value is note else reason, text)
            self._add_same_statements(value, text)

    def _document(self, id: int | str) -> NoteFile:
        if file := next((file for file in self.corpus.files.values() if file.document_id == id), None):
            return file
        raise NotFound(f"there is no document d{id} in this workspace; an attached folder's is out of reach")

    def _add_place(self, given: str) -> None:
        """Add a whole file, or a line of one as in TOOLS.md:12."""
        files, (path, _, line) = self.corpus.files, given.rpartition(":")
        if given in files and any(item.is_foreign for item in files[given].items):
            raise NotFound(f"{given} holds what {_FOREIGN}")
        if given in files:
            self._add_file(files[given], NAMED)
        elif path in files and line.isdecimal() and len(line) < 10:
            self._add_note(files[path], int(line))
        else:
            raise InputError(f"{given!r:.40} is not a ref such as m12, f3 or d5:12; for words, use --query")

    def _add_file(self, file: NoteFile, reason: str) -> None:
        self.files.add(file.path)
        self._add(file.items, reason)
        self.wordings += [Wording(item.prose, item, is_named=False) for item in file.items]

    def _add_note(self, file: NoteFile, line: int) -> None:
        """Add the paragraph, item, row or code block at a line. A heading goes without its section."""
        if not (note := next((item for item in file.items if item.start < line <= item.end), None)):
            example = f"d{file.document_id or 5}:12"
            raise InputError(f"name a line of {file.path} that has text, as recall does: {example}")
        if note.is_foreign:
            raise NotFound(f"{note.place} {_FOREIGN}")
        if note.fact and note.ref == note.fact.ref:
            self._add_fact(note.fact.id)
        elif note.kind is BlockKind.HEADING:
            self._add([note], NAMED)
        else:
            self._add(items := [note, *file.under(note)], NAMED, "\n".join(item.prose for item in items))


def earlier_values(corpus: Corpus, note: NoteItem) -> Iterator[NoteItem]:
    id = note.fact and note.fact.id
    for row in Fact.select(Fact.id).where(Fact.superseded_by == id, Fact.id != id) if id else ():
        if (earlier := corpus.facts.get(row.id)) and not earlier.is_foreign:
            yield from (earlier, *earlier_values(corpus, earlier))


def _statements(item: Item) -> Iterator[tuple[Span, Span]]:
    """Yield each sentence and each clause, and what goes with it: a clause takes the words that join it."""
    for start, end in statements_in(item.prose):
        yield (start, end), (start, end)
        clauses = [(start + first, start + last) for first, last in clauses_in(item.prose[start:end])]
        yield from ((clause, (clause[0], following[0])) for clause, following in pairwise(clauses))
        yield from ((last, (before[1], end)) for before, last in pairwise(clauses[-2:]))


def _is_apart(item: Item, source: Item) -> bool:
    """The same words are about something else in another project, under another heading, or in a table."""
    if isinstance(item, NoteItem) and item.kind is BlockKind.TABLE:
        return True
    if isinstance(item, NoteItem) and isinstance(source, NoteItem) and item.path == source.path:
        return item.headings != source.headings
    audiences = {item.audience, source.audience}
    return len(audiences) > 1 and all(each.startswith(PROJECT) for each in audiences)
