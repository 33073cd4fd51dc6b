"""The plan of a forget. Making it changes nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import groupby

from engine.forget.find import provenance
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erased, Erasure, NoteItem
from engine.forget.find.notes import NoteFile
from engine.forget.find.related import MOST_USES_OF_A_RARE_TERM, NearInMeaning, Related, related_to
from engine.forget.find.target import ForgetRequest, Target
from engine.forget.find.wording import Likeness, Quotations, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.notes.format.generated import ANCHOR, is_sealed, session_blocks

_LEFT_EMPTY = "left with nothing under it"

_CREDIT = re.compile(r"\*(?:Promoted from|source): .*\*")


@dataclass(frozen=True)
class ForgetPlan:
    corpus: Corpus
    target: Target
    erased: Erased
    related: list[Related]
    token: str  # the same for as long as the erasures are
    likeness: Likeness

    def holds(self, text: str) -> bool:
        """Tell whether some other text has the query, a quotation or a unique code."""
        return bool(self.target.phrase and self.target.phrase.is_in(text)) or any(self._quotations.find(text))

    @cached_property
    def _quotations(self) -> Quotations:
        """A guest's words select nothing."""
        own = [each for each in self.likeness.sentences if each.source.author is not Author.GUEST]
        codes = (Sentence(code, each.source) for each in own for code in each.unique_codes)
        return Quotations([*(each for each in own if len(each.terms) > 1), *codes])

    def is_outdated(self) -> bool:
        """Tell whether anything stored since the corpus was read could belong in the plan."""
        touched = {self.target.session, *(message.session.name for message in self.erased.messages)}
        was_edited, recorded = self.corpus.changes_since()
        return was_edited or any(
            each.session.name in touched
            or self.holds(each.text)
            or self.likeness.held_in(each.text).sentences
            for each in recorded
        )


def make_plan(corpus: Corpus, request: ForgetRequest, near: NearInMeaning) -> ForgetPlan:
    target, links, erased = Target.of(corpus, request), provenance.links_of(corpus), Erased()
    erased.add([*target.erasures, *provenance.replies_to(corpus, target.prompts)])

    # The words being forgotten: the target's, and those at the other end of a fact's link.
    erased.add(sources := list(provenance.sources_of_facts(links, erased)))
    wordings = [*target.wordings, *(Wording(source.erased_text, source.item) for source in sources)]
    for link in links:
        if link.message in erased and provenance.is_drawn_from(link, erased[link.message]):
            wordings.append(Wording(link.text, link.message))
            lines = corpus.files[link.note.path].whole_fact(link.note) if link.note else []
            erased.add(Erasure(line, f"drawn from {link.message.ref}") for line in lines)
    sentences = [sentence for wording in wordings for sentence in wording.sentences]
    terms = {term for sentence in sentences for term in sentence.terms}
    likeness = Likeness(sentences, {term for term in terms if corpus.uses(term) > MOST_USES_OF_A_RARE_TERM})

    # Where they went from there. Each step starts from all that the steps before it found.
    erased.add(provenance.copies_of(corpus, wordings))
    erased.add(provenance.repeats_in_turns(corpus, erased, likeness))
    erased.add(provenance.repeats_of_packets(corpus, erased, likeness))
    erased.add(provenance.quoting_lines(corpus, erased))
    token = _token(corpus, target, erased)
    erased.add(provenance.in_previews(corpus, erased, likeness))
    erased.add(provenance.quoting_lines(corpus, erased))
    erased.add(scaffolding_of(corpus, erased))
    for message in erased.messages:  # thinking and tool arguments go whole or not at all
        if (spans := erased[message].spans) and spans[-1][1] > message.spoken_chars:
            erased.add([Erasure(message, "", ((message.spoken_chars + 1, len(message.text)),))])
    related = related_to(corpus, target, erased, links, likeness, near)
    return ForgetPlan(corpus, target, erased, related, token, likeness)


def _token(corpus: Corpus, target: Target, erased: Erased) -> str:
    """Digest what would go. Line numbers are left out, so that edits elsewhere in a file do not count."""
    parts = sorted(
        repr((item.path if isinstance(item, NoteItem) else item.ref, item.text, erasure.spans))
        for item, erasure in erased.items()
        if not (item.is_quotation or item in corpus.around_previews)  # these may appear before the answer
    )
    named = [sorted(group) for group in (target.files, target.facts, target.summaries, target.trimmed)]
    return blake2b(repr([corpus.agent, parts, named]).encode(), digest_size=6).hexdigest()


def scaffolding_of(corpus: Corpus, erased: Erased) -> Iterator[Erasure]:
    gone = set(filter(erased.is_gone, erased.notes))
    for path in dict.fromkeys(note.path for note in erased.notes):
        file = corpus.files[path]
        for item in (*_of_facts(file, gone), *_of_credited_copies(file, gone)):
            yield Erasure(item, _LEFT_EMPTY)
        yield from _of_session_blocks(file, gone)


def _of_facts(file: NoteFile, gone: set[NoteItem]) -> Iterator[NoteItem]:
    """A fact without its text is only a title and metadata."""
    for _, group in groupby(file.items, lambda item: id(item.entry)):
        items = list(group)
        if items[0].entry and _is_emptied(items[1:] if items[0].entry.is_section else items, gone):
            yield from items


def _of_credited_copies(file: NoteFile, gone: set[NoteItem]) -> Iterator[NoteItem]:
    """So is a promotion, or a copy that review filed."""
    for position, credit in enumerate(file.items):
        if _CREDIT.fullmatch(credit.text.strip()):
            above = (n for n in range(position, -1, -1) if file.items[n].kind is BlockKind.HEADING)
            heading = next(above, position)
            if _is_emptied(file.items[heading + 1 : position], gone):
                yield from file.items[heading : position + 1]


def _of_session_blocks(file: NoteFile, gone: set[NoteItem]) -> Iterator[Erasure]:
    for label, lines in session_blocks(file.lines):
        items = [item for item in file.items if lines.start - 1 <= item.start <= lines.stop]
        if gone.intersection(items):
            tags = (item for item in file.items if item.text.startswith(f"{ANCHOR}{label} "))
            yield from (Erasure(item, "topics drawn from the session") for item in tags)
        quotes = [item for item in items if item.citation]
        if _is_emptied(quotes, gone) and is_sealed(file.lines[lines.start : lines.stop]):
            yield from (Erasure(item, _LEFT_EMPTY) for item in items)


def _is_emptied(items: Sequence[NoteItem], gone: set[NoteItem]) -> bool:
    texts = [item for item in items if item.prose.strip()]
    return bool(texts) and gone.issuperset(texts)
