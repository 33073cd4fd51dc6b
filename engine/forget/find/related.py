"""What may belong with a target, and is listed for the owner to add. Nothing here is erased."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erased, Item, MessageItem, NoteItem
from engine.forget.find.provenance import FactLink
from engine.forget.find.target import MATCHED, NAMED, Target, earlier_values
from engine.forget.find.wording import Likeness, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.text.split import PASSAGE_CHARS, sentences
from engine.text.terms import terms, words

NearInMeaning = Callable[[str], Iterable[str]]  # from a text to the refs that say much the same

MOST_USES_OF_A_RARE_TERM = 10
_MOST_FOLLOWED = 5  # texts sought by their meaning, and codes by their letters
_VALUE_CHARS, _VALUE_TERMS = 300, 4  # how much of what stands beside a label is taken for its value
_MOST_TERMS_FOLLOWED = 40  # a longer text shares some rare word with everything
_MARKS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200b-\u200f\u2060\ufeff]")
_TELLING_CHARS = 6  # so many in a row are seldom there by chance
_LOCAL_DIGITS = 9  # the end of a phone number, which is the same with and without its country code


class Related(NamedTuple):
    item: Item
    reason: str
    text: str = ""  # the part to show, if not all that stays of it


def related_to(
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
    rare = {term for term in marked if corpus.uses(term) <= MOST_USES_OF_A_RARE_TERM}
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
