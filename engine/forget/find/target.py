"""What the owner named: a ref, a statement, a session, a project, or words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from engine.access import PROJECT
from engine.chats.copies import held_by
from engine.chats.record import find_session
from engine.common.refs import Ref, RefKind
from engine.errors import InputError, NotFound
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erasure, Item, MessageItem, NoteItem, sentences_touched
from engine.forget.find.notes import NoteFile, labels_in
from engine.forget.find.wording import Wording
from engine.notes.format.blocks import BlockKind
from engine.notes.format.layout import project_of
from engine.notes.statements import claim_of, statement_at, statements_in, wording
from engine.store.models import Fact, Forget, Import, ImportedRun, Message, Session, Summary, TrimmedResult
from engine.text.redact import redact
from engine.text.split import Span
from engine.text.terms import terms
from engine.text.words import LETTER

_FEWEST_GROUPED_DIGITS = 7  # a number this long is written in groups, and by no fixed rule
_GAP = r"[\s*_`-]+"  # a line break, emphasis, or the hyphen of a key or a file name
_GROUPED_NUMBER = re.compile(r"\+?[\d ().-]+")
_APOSTROPHE = re.compile("['’]")
NAMED = "named"
_FOREIGN = "is private to another agent (pass --agent), or is not this project's"


@dataclass(frozen=True)
class QueryPhrase:
    text: str
    pattern: re.Pattern[str]

    @classmethod
    def parse(cls, query: str) -> "QueryPhrase":
        text = " ".join(query.split())
        if not any(map(str.isalnum, text)):
            raise InputError("the query has no word to go by; give a name, a number or a phrase")
        spellings = {
            unicodedata.normalize(form, each) for form in ("NFC", "NFD") for each in (text, text.casefold())
        }
        body = _number(text) or "|".join(sorted(map(_words, spellings)))
        before = f"(?<!{LETTER})" if re.match(LETTER, text[0]) else ""
        after = f"(?!{LETTER})" if re.match(LETTER, text[-1]) else ""
        return cls(text, re.compile(f"{before}(?:{body}){after}", re.IGNORECASE))

    def spans_in(self, text: str) -> list[Span]:
        return [match.span() for match in self.pattern.finditer(text)]

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))


def _words(text: str) -> str:
    return _GAP.join(_APOSTROPHE.sub("['’]", re.escape(word)) for word in text.split())


def _number(text: str) -> str | None:
    digits = re.findall(r"\d", text)
    is_grouped = _GROUPED_NUMBER.fullmatch(text) and len(digits) >= _FEWEST_GROUPED_DIGITS
    # With dots it may be an address or a version, in which the grouping is the meaning.
    return r"[\s()-]{0,2}".join(digits) if is_grouped and "." not in text else None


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
    erasures: list[Erasure] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)
    prompts: list[MessageItem] = field(default_factory=list)  # those whose replies go with them
    matches: list[Erasure] = field(default_factory=list)  # of the query
    phrase: QueryPhrase | None = None
    session: str | None = None
    audiences: set[str] = field(default_factory=set)  # a project's
    is_wholesale: bool = False  # a session, a project or an import, whose messages were not named one by one
    files: set[str] = field(default_factory=set)  # to be deleted
    facts: set[int] = field(default_factory=set)  # whose lines a person has already deleted
    summaries: set[int] = field(default_factory=set)
    trimmed: set[str] = field(default_factory=set)


def find_target(corpus: Corpus, request: ForgetRequest) -> Target:
    target = Target()
    if request.ref and request.statement:
        _add_words_of(corpus, target, request.ref, QueryPhrase.parse(request.statement))
    elif request.ref:
        _add_ref(corpus, target, request.ref)
        if (ref := Ref.parse(request.ref)) and not (ref.line or target.is_wholesale):
            named = (each.item for each in target.erasures if each.reason == NAMED)
            target.prompts = [item for item in named if isinstance(item, MessageItem) and item.role == "user"]
    if request.session:
        _add_session(corpus, target, request.session)
    if request.projects:
        _add_project(corpus, target, request.projects)
    if request.query:
        _add_query(corpus, target, QueryPhrase.parse(request.query))
    for ref in request.also:
        _add_ref(corpus, target, ref)
    return target


def entry_erasures(corpus: Corpus, note: NoteItem, reason: str) -> list[Erasure]:
    """Erase a fact with all its lines."""
    items = corpus.files[note.path].of_entry(note.entry) if note.entry else [note]
    return [Erasure(item, reason) for item in items]


def earlier_values(corpus: Corpus, fact: Fact) -> Iterator[NoteItem]:
    for earlier in Fact.select().where(Fact.superseded_by == fact.id, Fact.id != fact.id):
        if (note := corpus.facts.get(earlier.id)) and not note.is_foreign:
            yield note
            yield from earlier_values(corpus, earlier)


def wordings_of(text: str, source: Item) -> list[Wording]:
    """A file may hold a credential that its copies have redacted."""
    return [Wording.of(each, source) for each in dict.fromkeys([text, redact(text)])]


def _add_query(corpus: Corpus, target: Target, phrase: QueryPhrase) -> None:
    target.phrase = phrase
    target.matches = [
        match for item in corpus.items if not item.is_foreign for match in matches_in(item, phrase)
    ]
    target.erasures += target.matches
    target.wordings += [
        Wording.of(match.erased_text, match.item, is_named=False)
        for match in target.matches
        if not corpus.is_preview(match.item)
    ]


def matches_in(item: Item, phrase: QueryPhrase) -> Iterator[Erasure]:
    """Erase the sentences that hold the words. A heading loses only the words, and a key only itself."""
    if spans := phrase.spans_in(item.prose):
        if isinstance(item, NoteItem) and item.kind is BlockKind.HEADING:
            yield Erasure(item, "holds the words", tuple(spans), item.quote(spans[0]))
        else:
            yield Erasure.of_sentences(item, "holds the words", spans)
    for (start, end), label in labels_in(item) if isinstance(item, NoteItem) else ():
        if phrase.is_in(label):
            yield Erasure(item, "its label holds the words", ((start, end),), item.text[start:end].strip())


def _add_session(corpus: Corpus, target: Target, name: str) -> None:
    session = find_session(corpus.agent, name)
    if not session or not corpus.reaches(session.audience):
        raise NotFound(f"no session {name} is recorded for agent {corpus.agent}")
    target.session = name
    held = Message.select(Message.id).where(held_by(session)).order_by(Message.id).scalars()
    _add_messages(corpus, target, held, "in the session")
    for file in corpus.files.values():
        if file.session_name == name and not file.items[0].is_foreign:
            _add_file(target, file, "the host's snapshot of the session")


def _add_project(corpus: Corpus, target: Target, ids: Sequence[str]) -> None:
    target.audiences = {PROJECT + id for id in ids}
    held = [item for item in corpus.items if item.audience in target.audiences and not item.is_foreign]
    _add_messages(
        corpus, target, [item.id for item in held if isinstance(item, MessageItem)], "in the project"
    )
    target.erasures += [Erasure(item, "in the project") for item in held if isinstance(item, NoteItem)]
    target.files |= {
        item.path for item in held if isinstance(item, NoteItem) and project_of(item.path) in ids
    }


def _add_import(corpus: Corpus, target: Target, id: int) -> None:
    if not Import.get_or_none(id=id, agent=corpus.agent):
        raise NotFound(f"agent {corpus.agent} has no import i{id}")
    runs = ImportedRun.select().filter(import_id=id)
    ids = [id for run in runs for id in range(run.first_id, run.last_id + 1)]
    _add_messages(corpus, target, ids, f"in import i{id}")


def _add_messages(corpus: Corpus, target: Target, ids: Iterable[int], reason: str) -> None:
    target.is_wholesale = True
    for message in filter(None, map(corpus.messages.get, ids)):
        target.erasures.append(Erasure(message, reason))
        if message.author.is_person and not corpus.is_preview(message):
            target.wordings.append(Wording.of(message.text, message, is_named=False))


def _add_ref(corpus: Corpus, target: Target, given: str) -> None:
    match ref := Ref.parse(given):
        case Ref(RefKind.MESSAGE, int(id), None):
            _add_message(corpus, target, id)
        case Ref(RefKind.MESSAGE, int(id), int(number)):
            message = corpus.messages.get(id)
            span = message and statement_at(message.text[: message.spoken_chars], number)
            if not (message and span) or message.is_foreign:
                raise NotFound(f"agent {corpus.agent} has no statement {ref}")
            _add_statement(corpus, target, message, span)
        case Ref(RefKind.FACT, int(id)):
            _add_fact(corpus, target, id)
        case Ref(RefKind.DOCUMENT, id, line):
            file = next((file for file in corpus.files.values() if file.document_id == id), None)
            if not file:
                raise NotFound(
                    f"there is no document d{id} in this workspace; an attached folder's is out of reach"
                )
            _add_note(corpus, target, file, line or 0)
        case Ref(RefKind.IMPORT, int(id)):
            _add_import(corpus, target, id)
        case Ref(RefKind.SUMMARY, int(id)):
            summary = Summary.get_or_none(id=id)
            if not summary or not Session.get_or_none(id=summary.session_id, agent=corpus.agent):
                raise NotFound(f"agent {corpus.agent} has no summary {ref}")
            target.summaries.add(id)
        case Ref(RefKind.TRIMMED):
            result = TrimmedResult.get_or_none(ref=str(ref), agent=corpus.agent)
            if not result:
                raise NotFound(f"agent {corpus.agent} has no tool result {ref}")
            target.trimmed.add(result.ref)
            if result.message_id:
                _add_message(corpus, target, result.message_id)
        case _:
            _add_place(corpus, target, given)


def _add_words_of(corpus: Corpus, target: Target, given: str, phrase: QueryPhrase) -> None:
    """Add the statement of a message or a passage that holds some words."""
    ref, within = Ref.parse(given), Target()
    if ref and ref.kind is RefKind.DOCUMENT:  # a passage goes by its first line
        files = (file for file in corpus.files.values() if file.document_id == ref.key)
        items: list[Item] = [item for file in files for item in file.items if item.end >= (ref.line or 1)]
    else:
        _add_ref(corpus, within, given.partition(":")[0] if ref else given)
        items = [each.item for each in within.erasures if each.reason == NAMED]
    for item in items:
        if not item.is_foreign and (spans := phrase.spans_in(item.prose)):
            for span in sentences_touched(item, spans[:1]):
                _add_statement(corpus, target, item, span)
            return
    raise NotFound(f"{given:.40} does not hold those words")


def _add_statement(corpus: Corpus, target: Target, item: Item, span: Span) -> None:
    target.erasures.append(Erasure.of_sentences(item, NAMED, [span]))
    target.wordings += wordings_of(item.quote(span), item)
    _add_same_statements(corpus, target, item, item.quote(span))


def _add_same_statements(corpus: Corpus, target: Target, source: Item, text: str) -> None:
    """Add a statement of the owner's wherever else they made it, earlier or later."""
    sought, keywords = wording(text), set(terms(claim_of(text).sentence))
    for item, found in corpus.holding(keywords) if source.author is Author.OWNER else ():
        if found != keywords or item.author is not Author.OWNER or item.is_foreign or _is_apart(item, source):
            continue
        if spans := [span for span in statements_in(item.prose) if wording(item.quote(span)) == sought]:
            target.erasures.append(Erasure.of_sentences(item, f"says the same as {source.ref}", spans))
            target.wordings.append(Wording.of(item.quote(spans[0]), item))


def _is_apart(item: Item, source: Item) -> bool:
    """The same words are about something else in another project, under another heading, or in a table."""
    if isinstance(item, NoteItem) and item.kind is BlockKind.TABLE:
        return True
    if isinstance(item, NoteItem) and isinstance(source, NoteItem) and item.path == source.path:
        return item.headings != source.headings
    audiences = {item.audience, source.audience}
    return len(audiences) > 1 and all(each.startswith(PROJECT) for each in audiences)


def _add_place(corpus: Corpus, target: Target, given: str) -> None:
    """Add a whole file, or a line of one as in TOOLS.md:12."""
    path, _, line = given.rpartition(":")
    if given in corpus.files:
        file = corpus.files[given]
        if any(item.is_foreign for item in file.items):
            raise NotFound(f"{given} holds what {_FOREIGN}")
        _add_file(target, file, NAMED)
    elif path in corpus.files and line.isdecimal() and len(line) < 10:
        _add_note(corpus, target, corpus.files[path], int(line))
    else:
        raise InputError(f"{given!r:.40} is not a ref such as m12, f3 or d5:12; for words, use --query")


def _add_file(target: Target, file: NoteFile, reason: str) -> None:
    target.files.add(file.path)
    target.erasures += [Erasure(item, reason) for item in file.items]
    target.wordings += [Wording.of(item.prose, item, is_named=False) for item in file.items]


def _add_message(corpus: Corpus, target: Target, id: int) -> None:
    message = corpus.messages.get(id)
    if message and not message.is_foreign:
        target.erasures.append(Erasure(message, NAMED))
        target.wordings.append(Wording.of(message.text, message))
        return
    row = Message.get_or_none(id=id, forgotten=1)
    if not (
        row and corpus.reaches(row.audience) and Session.get_or_none(id=row.session_id, agent=corpus.agent)
    ):
        raise NotFound(f"agent {corpus.agent} has no message m{id}")


def _add_fact(corpus: Corpus, target: Target, id: int) -> None:
    note = corpus.facts.get(id)
    if not note or not note.fact:
        was_deleted = Fact.get_or_none(id=id, workspace=corpus.workspace.name, document_id=None)
        if not was_deleted and not Forget.get_or_none(ref=f"f{id}"):
            raise NotFound(f"there is no fact f{id}; `engine facts` lists them")
        target.facts.add(id)
        return
    if note.is_foreign:
        raise NotFound(f"f{id} {_FOREIGN}")
    for value in (note, *earlier_values(corpus, note.fact)):
        target.erasures += entry_erasures(
            corpus, value, NAMED if value is note else f"an earlier value of f{id}"
        )
        text = value.entry.statement.text if value.entry else ""
        target.wordings += wordings_of(text, value)
        _add_same_statements(corpus, target, value, text)


def _add_note(corpus: Corpus, target: Target, file: NoteFile, line: int) -> None:
    """Add the paragraph, item, row or code block at a line. A heading goes without its section."""
    note = next((item for item in file.items if item.start < line <= item.end), None)
    if not note:
        raise InputError(
            f"name a line of {file.path} that has text, as recall does: d{file.document_id or 5}:12"
        )
    if note.is_foreign:
        raise NotFound(f"{note.place} {_FOREIGN}")
    if note.fact and note.ref == note.fact.ref:
        _add_fact(corpus, target, note.fact.id)
        return
    items = [note] if note.kind is BlockKind.HEADING else [note, *file.under(note)]
    target.erasures += [Erasure(item, NAMED) for item in items]
    if note.kind is not BlockKind.HEADING:
        target.wordings += wordings_of("\n".join(item.prose for item in items), note)
