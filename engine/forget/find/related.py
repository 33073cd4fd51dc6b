"""What may belong with a target, and is listed for the owner to add. Nothing here is erased."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from engine.context import Context
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erasure, Item, MessageItem, NoteItem, Related
from engine.forget.find.provenance import MOST_USES_OF_A_RARE_TERM, Erased, FactLink
from engine.forget.find.target import NAMED, Target, earlier_values
from engine.forget.find.wording import Likeness, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranker
from engine.text.split import sentences
from engine.text.terms import terms
from engine.text.words import words

NearInMeaning = Callable[[str], Iterable[str]]  # from a text to the refs that say much the same

_MOST_SEARCHES_BY_MEANING = 5
_MOST_CODES_RESPELT = 5
_VALUE_CHARS = 300  # how much of what stands beside a label is taken for its value
_VALUE_TERMS = 4
_MOST_TERMS_FOLLOWED = 40  # a longer text shares some rare word with everything
_MARKS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200b-\u200f\u2060\ufeff]")
_TELLING_CHARS = 6  # so many in a row are seldom there by chance
_LOCAL_DIGITS = 9  # the end of a phone number, which is the same with and without its country code
_CANDIDATES = 30
_MOST_LISTED = 10
_LEAST_SIMILARITY = 0.3  # half way from unrelated texts to related ones


def related_to(
    corpus: Corpus,
    target: Target,
    erased: Erased,
    links: Sequence[FactLink],
    likeness: Likeness,
    near: NearInMeaning,
) -> list[Related]:
    beside = [each for match in target.matches for each in _beside(corpus, match, erased)]
    values = [
        sentence
        for each in beside
        for sentence in Wording.of(_kept(each.item, erased)[:_VALUE_CHARS], each.item).sentences
    ]
    found = [
        *beside,
        *_in_passages(corpus, target),
        *_linked(corpus, erased, links),
        *_like_the_query(corpus, target, erased),
        *_spelt_otherwise(corpus, target, erased),
        *_alike(corpus, erased, Likeness(_telling(target, likeness), likeness.common)),
        *_sharing_rare_terms(corpus, erased, _telling(target, likeness)),
        *_sharing_rare_terms(
            corpus, erased, [each for each in values if each.codes or len(each.terms) <= _VALUE_TERMS]
        ),
        *_near_in_meaning(corpus, target, erased, near),
    ]
    listed: dict[Item, Related] = {}
    for each in found:
        if each.item not in listed and _is_worth_listing(corpus, each.item, erased):
            listed[each.item] = each
    return list(listed.values())


def _is_worth_listing(corpus: Corpus, item: Item, erased: Erased) -> bool:
    """A quotation in a daily file goes or stays with its message, and so is not listed beside it."""
    is_quotation = isinstance(item, NoteItem) and item.author is Author.PROGRAM and corpus.cited_by(item)
    return not (item.is_foreign or is_quotation or corpus.is_preview(item)) and bool(
        words(_kept(item, erased))
    )


def _kept(item: Item, erased: Erased) -> str:
    return erased[item].kept_text if item in erased else item.prose


def _beside(corpus: Corpus, match: Erasure, erased: Erased) -> Iterator[Related]:
    """A query may have matched only a label or a question, whose value or answer stands next to it."""
    item = match.item
    if corpus.is_preview(item):
        return
    if not (isinstance(item, NoteItem) and item.reach > item.end and item.kind is BlockKind.TABLE):
        rest = item.prose[match.spans[0][1] :].strip() if match.spans else ""
        yield Related(item, "the rest of it", rest if words(rest) else _kept(item, erased))
    neighbours = _in_chat(corpus, item) if isinstance(item, MessageItem) else _in_file(corpus, item)
    yield from (Related(each, f"beside {item.place}", _kept(each, erased)) for each in neighbours)


def _in_chat(corpus: Corpus, message: MessageItem) -> list[MessageItem]:
    """List the rest of its turn, and the prompts before and after."""
    turns, turn = corpus.turns_beside(message), corpus.turn_of[message]
    position = turns.index(turn)
    prompts = [each.prompt for each in turns[max(0, position - 1) : position + 2] if each.prompt]
    return [each for each in (*turn.after(message), *prompts) if each.audience == message.audience]


def _in_file(corpus: Corpus, item: Item) -> list[NoteItem]:
    """List what stands under it, or else its neighbours under the same heading."""
    if not isinstance(item, NoteItem) or item.author is Author.PROGRAM:
        return []
    file = corpus.files[item.path]
    if under := file.under(item):
        return under
    position = file.items.index(item)
    near = file.items[max(0, position - 1) : position + 2]
    own = file.of_entry(item.entry) if item.entry else []
    return [
        *own,
        *(each for each in near if each.headings == item.headings and each.kind is not BlockKind.HEADING),
    ]


def _in_passages(corpus: Corpus, target: Target) -> Iterator[Related]:
    """Recall shows several paragraphs under the ref of the first."""
    for erasure in target.erasures:
        note = erasure.item
        if (
            erasure.reason != NAMED
            or not isinstance(note, NoteItem)
            or note.entry
            or note.path in target.files
        ):
            continue
        file = corpus.files[note.path]
        [(next_line,)] = corpus.store.query(
            "forget/next_passage_line", document_id=file.document_id, line=note.end
        )
        end = note.reach if note.kind is BlockKind.HEADING else (next_line or len(file.lines) + 1) - 1
        for item in file.items:
            if note.start < item.start < end and item.headings[: len(note.headings)] == note.headings:
                yield Related(item, f"in the same passage as {note.ref}", item.prose)


def _linked(corpus: Corpus, erased: Erased, links: Iterable[FactLink]) -> Iterator[Related]:
    for link in links:
        if link.note and link.message in erased:
            yield Related(link.note, f"saved in the turn of {link.message.ref}", link.text)
        if link.note and link.note in erased and link.message not in erased:
            yield Related(link.message, f"{link.note.ref} was drawn from it", link.message.prose)
    for note in corpus.facts.values():
        if note.fact and note in erased:
            for earlier in earlier_values(corpus, note.fact):
                yield Related(earlier, f"an earlier value of {note.ref}", earlier.prose)


def _like_the_query(corpus: Corpus, target: Target, erased: Erased) -> Iterator[Related]:
    if not target.phrase:
        return
    sought = set(terms(target.phrase.text))
    for item, found in corpus.holding(sought):
        texts = sentences(_kept(item, erased)) if found == sought else []
        if text := next((text for text in texts if sought.issubset(terms(text))), None):
            yield Related(item, "has the words in another form or order", text)
    for message in corpus.turn_of:
        if message.author.is_person and target.phrase.is_in(message.speaker or ""):
            yield Related(message, "its sender has that name", message.prose)


def _spelt_otherwise(corpus: Corpus, target: Target, erased: Erased) -> Iterator[Related]:
    named = (wording for wording in target.wordings if wording.is_named)
    codes = sorted({code for wording in named for code in wording.whole.unique_codes})
    sought = [*([target.phrase.text] if target.phrase else []), *codes[:_MOST_CODES_RESPELT]]
    spellings = Spellings(sought)
    for item in corpus.items if sought else ():
        if spellings.are_in(kept := _kept(item, erased)):
            text = next(filter(spellings.are_in, sentences(kept)), kept)
            yield Related(item, "may hold it, written another way", text)


def _telling(target: Target, likeness: Likeness) -> list[Sentence]:
    """Whole sessions resemble too much, so of them only the unique codes are followed."""
    return [each for each in likeness.sentences if not target.is_wholesale or each.unique_codes]


def _alike(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Related]:
    holders = dict(corpus.holding(likeness.terms))
    for item, found in holders.items():
        prompt = corpus.turn_of[item].prompt if isinstance(item, MessageItem) else None
        if not likeness.may_be_resembled(found, holders.get(prompt, set()) if prompt else set()):
            continue
        is_short_answer = (
            prompt and prompt is not item and len(prompt.text) + len(item.text) < 2 * _VALUE_CHARS
        )
        asked = frozenset(terms(prompt.text) if prompt and is_short_answer else ())
        for text in sentences(_kept(item, erased)):
            if alike := likeness.resembled_by(text, asked):
                yield Related(item, f"resembles {alike[0].source.ref}", text)
                break


def _sharing_rare_terms(corpus: Corpus, erased: Erased, sought: Sequence[Sentence]) -> Iterator[Related]:
    """A secret may be written elsewhere without its label, and need not look like a code or a name."""
    is_brief = sum(len(sentence.terms) for sentence in sought) <= _MOST_TERMS_FOLLOWED
    sources = {
        term: sentence.source
        for sentence in sought
        for term in (sentence.terms if is_brief else sentence.codes | sentence.names)
    }
    uses = Counter(term for _, found in corpus.holding(sources.keys()) for term in found)
    rare = {term for term, count in uses.items() if count <= MOST_USES_OF_A_RARE_TERM}
    for item, found in corpus.holding(rare.union(*(sentence.unique_codes for sentence in sought))):
        for text in sentences(_kept(item, erased)):
            if shared := found.intersection(terms(text)):
                yield Related(item, f"shares a rare word with {sources[min(shared)].ref}", text)
                break


def _near_in_meaning(
    corpus: Corpus, target: Target, erased: Erased, near: NearInMeaning
) -> Iterator[Related]:
    named = [wording.whole.text for wording in target.wordings if wording.is_named]
    texts = [target.phrase.text, *named] if target.phrase else named
    by_ref = {item.ref: item for item in corpus.items}
    for text in texts[:_MOST_SEARCHES_BY_MEANING]:
        for item in filter(None, map(by_ref.get, near(text))):
            yield Related(item, "close in meaning", _kept(item, erased))


class Spellings:
    """Finds the same letters and digits, whatever accents, punctuation or markup come with them."""

    def __init__(self, sought: Iterable[str]) -> None:
        self._pattern = re.compile("|".join(map(_pattern, sought)))

    def are_in(self, text: str) -> bool:
        return bool(self._pattern.pattern and self._pattern.search(_bare(text)))


def _pattern(text: str) -> str:
    letters = "".join(filter(str.isalnum, _bare(text)))
    if letters.isdecimal():
        letters = letters[-_LOCAL_DIGITS:]
    run = r"[\W_]{0,3}".join(letters)
    # Hebrew and Arabic join particles to a name, but "Ada" is no part of "Canada".
    return rf"\b{run}\b" if len(letters) < _TELLING_CHARS and letters.isascii() else run


def _bare(text: str) -> str:
    return text.lower() if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())


def near_in_meaning(context: Context, text: str) -> list[str]:
    """List the refs of the passages that say most nearly the same as a text, in any of the agent's chats."""
    store, viewer = context.store, context.viewer.widened()
    ranker = Ranker(store, context.embedder)
    ranking = ranker.rank(viewer, Query.parse(text, store), Filter(include_history=True), _CANDIDATES)
    if ranking.method != HYBRID:
        return []
    nearest = sorted(ranking.candidates, key=lambda found: -found.similarity)[:_MOST_LISTED]
    return [found.ref for found in nearest if found.similarity >= _LEAST_SIMILARITY]
