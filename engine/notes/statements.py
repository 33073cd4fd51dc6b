"""The statement as the unit: a sentence or a clause, wherever it was said.

`m12:3` is the third sentence of a message.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from engine.access import PROJECT, Viewer
from engine.common.refs import Ref, RefKind
from engine.errors import InputError, NotAllowed, NotFound
from engine.notes.claims import claim_of
from engine.notes.folder import Workspace, get_fact
from engine.notes.format.blocks import without_comments
from engine.notes.listing import lines_seen_by, readers_of
from engine.store.models import FOLDER_PREFIX, Document, Fact, Message, ProfileRow, Session
from engine.text.split import PASSAGE_CHARS, Span, sentence_spans
from engine.text.terms import terms

# What stands before a sentence's words: bullets, a checkbox, a priority.
_LEAD = re.compile(r"\s*+(?:(?:[-*+•]|\d{1,3}[.)]|\[[ xX]\]|\[P[012]\](?:\[[\d-]{10}\])?)\s++)*+")
_AND = r"(?:and|but|y|pero|und|aber|et|mais|e|ma|и|но) "
_CLAUSE_GAP = re.compile(rf"[,;] (?:{_AND})?|[，；]| {_AND}")
_WORD = re.compile(r"\w+")
_MOST_CHOICES = 8


@dataclass(frozen=True)
class Occurrence:
    """Somewhere that a statement stands."""

    ref: str
    text: str  # as it is worded there
    where: str  # a file and its line, or a chat's key
    audience: str
    message_id: int | None = None
    document_id: int | None = None
    fact_id: int | None = None  # set if the statement is all of that fact

    @property
    def is_in_fact(self) -> bool:
        return self.ref.startswith(RefKind.FACT)

    def __str__(self) -> str:
        return f"{self.ref} in {self.where}: {self.text}"


class Ambiguous(InputError):
    """The ref names several statements."""


def statements_in(text: str) -> list[Span]:
    """Finds the sentences that have words, without the space and the list markers around them."""
    spans = []
    for start, end in sentence_spans(text):
        lead = _LEAD.match(text, start, end)
        start = lead.end() if lead else start
        if _WORD.search(text, start, end):
            spans.append((start, start + len(text[start:end].rstrip())))
    return spans


def clauses_in(sentence: str) -> list[Span]:
    """Finds the parts that each say something. With an "if" or a "she said", a sentence is all one."""
    spans, start, gaps = [], 0, list(_CLAUSE_GAP.finditer(sentence))
    for gap, following in zip_longest(gaps, gaps[1:]):
        before, after = sentence[start : gap.start()], sentence[gap.end() : following and following.start()]
        if len(terms(before, keep_stop_words=True)) >= 2 and len(terms(after, keep_stop_words=True)) >= 3:
            spans.append((start, gap.start()))
            start = gap.end()
    return [*spans, (start, len(sentence))] if spans and not claim_of(sentence).is_qualified else []


def clauses_of(sentence: str) -> list[str]:
    return [sentence[start:end] for start, end in clauses_in(sentence)]


def statement_ref(message_id: int, text: str, sentence: str) -> str:
    """Names a sentence of a message whose text this is."""
    spans, position = statements_in(text), text.find(sentence)
    number = next((number for number, (_, end) in enumerate(spans, 1) if 0 <= position < end), None)
    return str(Ref(RefKind.MESSAGE, message_id, number))


def wording(text: str) -> str:
    """Equal for the same words in the same order, whatever their case, punctuation and opening filler."""
    return claim_of(text).wording


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in statements_in(text)]


def closest(sentences: Sequence[str], hint: str) -> int | None:
    """Finds the one sentence that has these words, or else shares the most keywords with them."""
    wanted = set(terms(hint))
    scores = [(hint.casefold() in it.casefold(), len(wanted & claim_of(it).keywords)) for it in sentences]
    best = max(scores, default=(False, 0))
    return scores.index(best) if any(best) and scores.count(best) == 1 else None


def places_of(workspace: Workspace, viewer: Viewer, ref: str, hint: str = "") -> list[Occurrence]:
    """Lists the statement that a ref names, and then wherever else it stands that the caller may change.

    Where the ref names several, `hint` chooses. What was said in one project says nothing of another.
    """
    with workspace.store.reading():
        named = _named(workspace, viewer, ref, hint)
        same = _same_wording(workspace, viewer, named.text)
    if named.audience.startswith(PROJECT):
        same = [it for it in same if it.audience == named.audience or not it.audience.startswith(PROJECT)]
    first = next((each for each in same if each.where == named.where and each.text == named.text), named)
    first = first if named.document_id and not named.fact_id else named  # a line may be a fact
    return [first, *(each for each in same if each.ref != first.ref)]


def _named(workspace: Workspace, viewer: Viewer, given: str, hint: str) -> Occurrence:
    ref = Ref.parse(given)
    if ref and ref.kind is RefKind.MESSAGE:
        agent, choices = _in_message(viewer, ref)
    elif ref and ref.kind is RefKind.DOCUMENT:
        agent, choices = _in_document(workspace, viewer, ref, hint)
    else:
        agent, choices = _as_fact(workspace, viewer, given)
    if not viewer.may_change(agent, choices[0].audience):
        raise NotAllowed(f"{ref} does not belong to this project, so only the owner can change it")
    chosen = 0 if len(choices) == 1 else closest([each.text for each in choices], hint) if hint else None
    if chosen is None:
        listed = "; ".join(f"{each.ref} {each.text!r:.80}" for each in choices[:_MOST_CHOICES])
        raise Ambiguous(f"{ref} says several things, so name one: {listed}")
    return _narrowed(choices[chosen], hint)


def _narrowed(place: Occurrence, hint: str) -> Occurrence:
    """Takes the one part that a hint speaks of, or that the profile has, and else the whole."""
    parts = clauses_of(place.text)
    if place.fact_id:  # what follows a bare comma, or is indented under a fact, seldom stands alone
        sentences = sentences_of(place.text)
        parts = sentences if len(sentences) > 1 else parts if re.search(f" {_AND}", place.text) else []
        fact = Fact.get_by_id(place.fact_id)
        parts = [] if "\n" in place.text or fact.key or fact.title else parts
    noted = [row.text or "" for row in ProfileRow.select().filter(message_id=place.message_id or 0)]
    for named in (hint, *(text for text in noted if text in place.text)):
        if touched := [each for each in parts if claim_of(each).keywords & claim_of(named).keywords]:
            return replace(place, text=touched[0], fact_id=None) if len(touched) == 1 else place
    return place


def _in_message(viewer: Viewer, ref: Ref) -> tuple[str, list[Occurrence]]:
    if message := Message.get_or_none(id=ref.key, forgotten=0, noise=0):
        session = Session.get_by_id(message.session_id)
        places = _message_places(message.id, message.text, session.key, message.audience)
        places = places[ref.line - 1 : ref.line] if ref.line else places
        if places and viewer.widened().may_see(session.agent, message.audience):
            return session.agent, places
    raise NotFound(f"there is no message {ref}")


def _in_document(workspace: Workspace, viewer: Viewer, ref: Ref, hint: str) -> tuple[str, list[Occurrence]]:
    """A packet cites the first line of a passage, so a hint may choose from the lines below it too."""
    is_ours = (Document.workspace == workspace.name) | Document.workspace.startswith(FOLDER_PREFIX)
    document = Document.get_or_none(is_ours, id=ref.key)
    if document and viewer.may_see(document.agent, document.audience):
        first, room, places = ref.line or 1, PASSAGE_CHARS * bool(hint), []
        for number, line in enumerate(lines_seen_by(viewer, document)[first - 1 :], first):
            places += _line_places(document, number, line)
            if (room := room - len(line)) <= 0:
                break
        if places:
            return document.agent, places
    raise NotFound(f"there is nothing at {ref}")


def _as_fact(workspace: Workspace, viewer: Viewer, ref: str) -> tuple[str, list[Occurrence]]:
    fact = get_fact(workspace, ref)
    agent, audience = readers_of(fact)
    if not viewer.may_see(agent, audience):
        raise NotFound(f"there is no fact {fact.ref}; `engine facts` lists them")
    if fact.archived:
        advice = f"correct f{fact.current_id} instead" if fact.current_id else "remember it afresh"
        raise InputError(f"{fact.ref} is already history; {advice}")
    where = f"{Document.select(Document.path).where(Document.id == fact.document_id).scalar()}:{fact.line}"
    return agent, [Occurrence(fact.ref, fact.text, where, audience, None, fact.document_id, fact.id)]


def _same_wording(workspace: Workspace, viewer: Viewer, statement: str) -> list[Occurrence]:
    """Reads every message and note that has its longest word, since the index leaves out repeats."""
    said = wording(statement)
    words = (word for word in _WORD.findall(statement) if word.casefold() in said)
    part = max(words, key=len, default="")[1:]  # SQLite folds only ASCII, and a first letter may be a capital
    messages = workspace.query("notes/messages_with", agent=viewer.agent, part=part)
    places = [
        place
        for message_id, text, key, audience in messages
        if viewer.may_change(viewer.agent, audience)
        for place in _message_places(message_id, text, key, audience)
    ]
    facts: set[str] = set()  # their lines
    for document_id, fact_id, agent, audience in workspace.query("notes/notes_with", part=part):
        if not viewer.may_change(agent, audience):
            continue
        if fact_id:
            [place] = _as_fact(workspace, viewer, f"f{fact_id}")[1]
            facts.add(place.where)
            sentences = [replace(place, text=each, fact_id=None) for each in sentences_of(place.text)]
            places += [place] if wording(place.text) == said else sentences
        else:
            document = Document.get_by_id(document_id)
            for number, line in enumerate(lines_seen_by(viewer, document), 1):
                if part.casefold() in line.casefold() and f"{document.path}:{number}" not in facts:
                    places += _line_places(document, number, line)
    parts = (replace(place, text=each, fact_id=None) for place in places for each in clauses_of(place.text))
    return [place for place in (*places, *parts) if wording(place.text) == said]


def _message_places(message_id: int, text: str, key: str, audience: str) -> list[Occurrence]:
    return [
        Occurrence(str(Ref(RefKind.MESSAGE, message_id, number)), sentence, key, audience, message_id)
        for number, sentence in enumerate(sentences_of(text), 1)
    ]


def _line_places(document: Document, number: int, line: str) -> list[Occurrence]:
    ref, where = str(Ref(RefKind.DOCUMENT, document.id, number)), f"{document.path}:{number}"
    sentences = sentences_of(without_comments(line))
    return [Occurrence(ref, sentence, where, document.audience, None, document.id) for sentence in sentences]
