"""Finds the exact copies of what is being forgotten."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.forget.find.corpus import Corpus
from engine.forget.find.erasure import Erasure
from engine.forget.find.items import Author, Item, MessageItem, NoteItem
from engine.forget.find.provenance import may_follow
from engine.forget.find.wording import Quotations, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.text.noise import strip_noise
from engine.text.split import Span
from engine.text.words import words

_TERMS_LOOKED_FOR = 5
_FEWEST_TERMS_OF_A_PART = 4  # for one sentence of a longer statement to be known in a program's output


def copies_of(corpus: Corpus, wordings: Sequence[Wording]) -> Iterator[Erasure]:
    """Erase each statement where it stands whole, and any telling sentence of it in a program's output."""
    wholes = [wording for wording in wordings if wording.has_copies]
    parts = [
        sentence
        for wording in wholes
        for sentence in wording.sentences
        if sentence.unique_codes or (wording.is_named and len(sentence.terms) >= _FEWEST_TERMS_OF_A_PART)
    ]
    in_prose = Quotations(wording.whole for wording in wholes if wording.whole.unique_codes)
    in_output = Quotations([*(wording.whole for wording in wholes), *parts])
    openings = [next(each for each in wording.sentences if each.terms) for wording in wholes]
    candidates = _likely_to_hold(corpus, openings)
    outputs = [item for item in _likely_to_hold(corpus, parts) if item.author is Author.PROGRAM]

    by_first_sentence = defaultdict(list)
    for wording in wholes:
        by_first_sentence[wording.sentences[0].words].append(wording)
    paths = dict.fromkeys(item.path for item in candidates if isinstance(item, NoteItem))
    for path in paths:
        yield from _as_sentences(corpus.files[path].items, by_first_sentence)
    for message in (item for item in candidates if isinstance(item, MessageItem)):
        yield from _as_sentences([message], by_first_sentence)

    for item in dict.fromkeys([*candidates, *outputs]):
        is_output = item.author is Author.PROGRAM and not (isinstance(item, NoteItem) and item.citation)
        found = (in_output if is_output else in_prose).find(item.prose)
        if quoted := [(sentence, span) for sentence, span in found if _may_select(sentence, item)]:
            reason = f"a copy of {quoted[0][0].source.ref}"
            yield Erasure.of_sentences(item, reason, [span for _, span in quoted])


def _likely_to_hold(corpus: Corpus, sought: Sequence[Sentence]) -> list[Item]:
    """List the items that have the longest few terms of any of these sentences."""
    by_longest = defaultdict(set)
    for sentence in sought:
        plain = [term for term in sorted(sentence.terms) if term.isalnum()] or sorted(sentence.terms)
        longest = sorted(plain, key=len)[-_TERMS_LOOKED_FOR:]
        by_longest[longest[-1]].add(frozenset(longest))
    terms = {term for groups in by_longest.values() for group in groups for term in group}
    return [
        item
        for item, found in corpus.holding(terms)
        if any(group <= found for term in found for group in by_longest.get(term, ()))
    ]


def _as_sentences(items: Sequence[Item], wordings: dict[tuple[str, ...], list[Wording]]) -> Iterator[Erasure]:
    """Find each statement as a run of whole sentences, which in a file may span several items."""
    stream = [
        (item, span, said)
        for item in items
        for span in item.sentences
        if (said := words(strip_noise(item.quote(span))))
    ]
    for position, (_, _, said) in enumerate(stream):
        for wording in wordings.get(said, ()):
            run = stream[position : position + len(wording.sentences)]
            if [said for _, _, said in run] != [sentence.words for sentence in wording.sentences]:
                continue
            spans: dict[Item, list[Span]] = defaultdict(list)
            for item, span, _ in run:
                spans[item].append(span)
            copy = [
                Erasure.of_sentences(item, f"a copy of {wording.source.ref}", spans[item]) for item in spans
            ]
            if all(_may_select(wording.whole, each.item) and not _is_one_cell(each) for each in copy):
                yield from copy


def _is_one_cell(copy: Erasure) -> bool:
    """A table's cell is about whatever its row names."""
    return isinstance(copy.item, NoteItem) and copy.item.kind is BlockKind.TABLE and copy.spans is not None


def _may_select(sentence: Sentence, item: Item) -> bool:
    """Tell whether finding these words in an item is reason enough to erase them there."""
    source = sentence.source
    if not may_follow(sentence, item) or (item.is_foreign and item.author.is_person):
        return False
    if source.author is Author.GUEST:
        return item.audience == source.audience and item.author is not Author.OWNER
    if source.author is not Author.OWNER:  # it may have been reading the owner's memory aloud
        return not item.author.is_person
    if isinstance(source, NoteItem) and isinstance(item, NoteItem) and source.path == item.path:
        # "Allergic to peanuts" under two people's names is two facts.
        return (
            item.headings == source.headings or bool(sentence.unique_codes) or item.author is Author.PROGRAM
        )
    return True
