"""The plan of a forget: what goes, and what may belong with it and is listed. Making it changes nothing."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

from engine.forget.find import provenance
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erased, Erasure, Item, MessageItem, NoteFile, NoteItem
from engine.forget.find.provenance import FactLink
from engine.forget.find.target import MATCHED, NAMED, ForgetRequest, Target, earlier_values
from engine.forget.find.wording import Likeness, Quotations, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.notes.format.generated import ANCHOR, is_sealed, session_blocks
from engine.text.split import PASSAGE_CHARS, sentences
from engine.text.terms import terms, words

NearInMeaning = Callable[[str], Iterable[str]]  # from a text to the refs that say much the same

_MOST_USES_OF_A_RARE_TERM = 10
_MOST_FOLLOWED = 5  # texts sought by their meaning, and codes by their letters
_VALUE_CHARS, _VALUE_TERMS = 300, 4  # how much of what stands beside a label is taken for its value
_MOST_TERMS_FOLLOWED = 40  # a longer text shares some rare word with everything
_MARKS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200b-\u200f\u2060\ufeff]")
_TELLING_CHARS = 6  # so many in a row are seldom there by chance
_LOCAL_DIGITS = 9  # the end of a phone number, which is the same with and without its country code
_LEFT_EMPTY = "left with nothing under it"

_CREDIT = re.compile(r"\*(?:Promoted from|source): .*\*")


class Related(NamedTuple):
    item: Item
    reason: str
    text: str = ""  # the part to show, if not all that stays of it


def _related_to(
    corpus: Corpus, target: Target, erased: Erased, links: list[FactLink], like: Likeness, near: NearInMeaning
) -> list[Related]:
    beside = list(_beside(corpus, target))
    values = (Wording(erased.kept_of(it.item)[:_VALUE_CHARS], it.item) for it in beside if target.phrase)
    brief = [s for value in values for s in value.sentences if s.codes or len(s.terms) <= _VALUE_TERMS]
    # Whole sessions resemble too much, so of them only the unique codes are followed.
    telling = [each for each in like.sentences if not target.is_wholesale or each.unique_codes]
    named = [wording.whole for wording in target.wordings if wording.is_named][:_MOST_FOLLOWED]
    query = [target.phrase.text] if target.phrase else []
    by_ref = {item.ref: item for item in corpus.items}
    close = (by_ref.get(ref) for text in [*query, *(each.text for each in named)] for ref in near(text))
    found = [
        *beside,
        *_linked(corpus, erased, links),
        *_like_the_query(corpus, target, erased),
        *_spelt_otherwise(corpus, erased, [*query, *sorted(c for s in named for c in s.unique_codes)]),
        *_sharing_words(corpus, erased, Likeness(telling, like.common), rare_only=False),
        *_sharing_words(corpus, erased, Likeness(brief), rare_only=True),
        *(Related(item, "close in meaning") for item in close if item),
    ]
    listed: dict[Item, Related] = {}
    for item, reason, text in found:
        is_ours = isinstance(item, NoteItem) and item.is_quotation and corpus.cited_by(item)
        if not (item.is_foreign or is_ours or item in corpus.around_previews) and words(erased.kept_of(item)):
            listed.setdefault(item, Related(item, reason, text or erased.kept_of(item)))
    return list(listed.values())


def _beside(corpus: Corpus, target: Target) -> Iterator[Related]:
    """Words may have matched only a label or a question, and recall shows a passage under its first line."""
    for erasure in target.erasures:
        item = erasure.item
        if erasure.reason.endswith(MATCHED) and item not in corpus.around_previews:
            if not (isinstance(item, NoteItem) and item.kind is BlockKind.TABLE and item.reach > item.end):
                rest = item.prose[erasure.spans[0][1] :].strip() if erasure.spans else ""
                yield Related(item, "the rest of it", rest if words(rest) else "")
            yield from (Related(each, f"beside {item.place}") for each in _neighbours(corpus, item))
        elif erasure.reason == NAMED and isinstance(item, NoteItem) and not (item.entry or target.files):
            file, room = corpus.files[item.path], PASSAGE_CHARS - len(item.text)
            for each in file.items[file.items.index(item) + 1 :]:
                if room < 0 or each.headings[: len(item.headings)] != item.headings:
                    break
                room -= len(each.text) * (item.kind is not BlockKind.HEADING)
                yield Related(each, f"in the same passage as {item.ref}")


def _neighbours(corpus: Corpus, item: Item) -> Sequence[Item]:
    """List the rest of a turn and the prompts around it; or what stands under a note, or else next to it."""
    if isinstance(item, MessageItem):
        turns, turn = corpus.chats[item.session.agent, item.session.name], corpus.turn_of[item]
        prompts = [each.prompt for each in turns[max(0, turns.index(turn) - 1) : turns.index(turn) + 2]]
        return [each for each in (*turn.after(item), *prompts) if each and each.audience == item.audience]
    if not isinstance(item, NoteItem) or item.author is Author.PROGRAM:
        return []
    file = corpus.files[item.path]
    around = file.items[max(0, file.items.index(item) - 1) : file.items.index(item) + 2]
    beside = (it for it in around if it.headings == item.headings and it.kind is not BlockKind.HEADING)
    return file.under(item) or [*file.whole_fact(item), *beside]


def _linked(corpus: Corpus, erased: Erased, links: Iterable[FactLink]) -> Iterator[Related]:
    for message, _, note in links:
        if note and message in erased:
            yield Related(note, f"saved in the turn of {message.ref}")
        elif note and note in erased:
            yield Related(message, f"{note.ref} was drawn from it")
    for note in erased.notes:
        yield from (Related(each, f"an earlier value of {note.ref}") for each in earlier_values(corpus, note))


def _like_the_query(corpus: Corpus, target: Target, erased: Erased) -> Iterator[Related]:
    if not target.phrase:
        return
    sought = set(terms(target.phrase.text))
    for item in (item for item, found in corpus.holding(sought) if found == sought):
        texts = (text for text in sentences(erased.kept_of(item)) if sought.issubset(terms(text)))
        yield from (Related(item, "has the words in another form or order", text) for text in texts)
    for message in corpus.turn_of:
        if message.author.is_person and target.phrase.is_in(message.speaker or ""):
            yield Related(message, "its sender has that name")


def _sharing_words(corpus: Corpus, erased: Erased, sought: Likeness, *, rare_only: bool) -> Iterator[Related]:
    """Find a rare word of a sentence, as where a secret stands without its label; or most of its words."""
    is_brief = sum(len(each.terms) for each in sought.sentences) <= _MOST_TERMS_FOLLOWED
    marked = (term for it in sought.sentences for term in (it.terms if is_brief else it.codes | it.names))
    rare = {term for term in marked if corpus.uses(term) <= _MOST_USES_OF_A_RARE_TERM}
    rare.update(*(each.unique_codes for each in sought.sentences))

    def alike(said: Set[str], asked: Set[str]) -> Iterator[Sentence]:
        for each in sought.sharing(said):
            if said & each.terms & rare or (not rare_only and len(each.terms & {*said, *asked}) >= each.most):
                yield each

    holders = dict(corpus.holding({term for each in sought.sentences for term in each.terms}))
    for item, found in holders.items():
        prompt = corpus.turn_of[item].prompt if isinstance(item, MessageItem) else None
        is_short_answer = prompt and prompt is not item and len(prompt.text + item.text) < 2 * _VALUE_CHARS
        asked = holders.get(prompt, set()) if prompt and is_short_answer else set()
        for text in sentences(erased.kept_of(item)) if any(alike(found, asked)) else ():
            if sentence := next(alike(set(terms(text)), asked), None):
                yield Related(item, f"resembles {sentence.source.ref}", text)
                break


def _spelt_otherwise(corpus: Corpus, erased: Erased, sought: list[str]) -> Iterator[Related]:
    """Find the same letters and digits, whatever accents, punctuation or markup come with them."""
    pattern = re.compile("|".join(map(_any_spelling, sought[:_MOST_FOLLOWED])))
    for item in corpus.items if sought else ():
        if pattern.search(_bare(kept := erased.kept_of(item))):
            text = next((each for each in sentences(kept) if pattern.search(_bare(each))), "")
            yield Related(item, "may hold it, written another way", text)


def _any_spelling(text: str) -> str:
    letters = "".join(filter(str.isalnum, _bare(text)))
    run = r"[\W_]{0,3}".join(letters[-_LOCAL_DIGITS:] if letters.isdecimal() else letters)
    # Hebrew and Arabic join particles to a name, but "Ada" is no part of "Canada".
    return rf"\b{run}\b" if len(letters) < _TELLING_CHARS and letters.isascii() else run


def _bare(text: str) -> str:
    return text.lower() if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())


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
    likeness = Likeness(sentences, {term for term in terms if corpus.uses(term) > _MOST_USES_OF_A_RARE_TERM})

    # Where they went from there. Each step starts from all that the steps before it found.
    erased.add(provenance.copies_of(corpus, wordings))
    erased.add(provenance.repeats_in_turns(corpus, erased, likeness))
    erased.add(provenance.repeats_of_packets(corpus, erased, likeness))
    erased.add(provenance.quoting_lines(corpus, erased))
    token = _token(corpus, target, erased)
    erased.add(provenance.in_previews(corpus, erased, likeness))
    erased.add(provenance.quoting_lines(corpus, erased))
    erased.add(_scaffolding_of(corpus, erased))
    for message in erased.messages:  # thinking and tool arguments go whole or not at all
        if (spans := erased[message].spans) and spans[-1][1] > message.spoken_chars:
            erased.add([Erasure(message, "", ((message.spoken_chars + 1, len(message.text)),))])
    related = _related_to(corpus, target, erased, links, likeness, near)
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


def _scaffolding_of(corpus: Corpus, erased: Erased) -> Iterator[Erasure]:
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
