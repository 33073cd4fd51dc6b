"""What certainly goes with a target: its exact copies, and what a recorded link shows was made from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import accumulate
from typing import NamedTuple

from engine.access import OWNER, PROJECT
from engine.common.refs import mentioned_in, quoted_by
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erased, Erasure, Item, MessageItem, NoteItem, StoredTurn
from engine.forget.find.wording import Likeness, Quotations, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.store.models import ServedPacket
from engine.text.noise import strip_noise
from engine.text.split import sentences
from engine.text.terms import terms, words

_FEWEST_TERMS_OF_A_PART = 4  # for one sentence of a longer statement to be known in a program's output


class FactLink(NamedTuple):
    """A fact, and the owner's message that it was drawn from: by its citation, or by a call that saved it."""

    message: MessageItem
    text: str
    note: NoteItem | None  # None where only the call is known, such as for a lesson


def links_of(corpus: Corpus) -> list[FactLink]:
    texts = {n: n.entry.statement.text for n in corpus.facts.values() if n.entry and not n.is_foreign}
    links = [FactLink(message, texts[note], note) for note in texts if (message := corpus.cited_by(note))]
    by_words = {words(text): note for note, text in texts.items()}
    for turn in corpus.turns:
        failed = {message.tool_call_id for message in turn.messages if message.is_error}
        saved = (call.saved_text for each in turn.messages for call in each.calls if call.id not in failed)
        if turn.prompt and turn.prompt.audience.startswith((OWNER, PROJECT)):
            links += [FactLink(turn.prompt, text, by_words.get(words(text))) for text in saved if text]
    return [link for link in links if link.message.author is Author.OWNER and not link.message.is_foreign]


def sources_of_facts(links: Iterable[FactLink], erased: Erased) -> Iterator[Erasure]:
    """Erase the sentences that an erased fact was drawn from, and no others of their message."""
    for message, text, note in links:
        if note and erased.is_gone(note):
            fact = Likeness(Wording(text, note).sentences)
            if spans := message.sentences_that(fact.repeated_by):
                yield Erasure.of_sentences(message, f"{note.ref} was drawn from it", spans)


def is_drawn_from(link: FactLink, erasure: Erasure) -> bool:
    """Tell whether a fact came from the words that its message loses."""
    if erasure.spans is None:
        shared = set(terms(link.text)) & set(terms(erasure.erased_text))
        return bool(shared or (link.note and link.note.citation))
    cut, kept = Likeness(Wording(erasure.erased_text, link.message).sentences), set(terms(erasure.kept_text))
    return any(cut.repeated_by(sentence, known=kept) for sentence in sentences(link.text))


def replies_to(corpus: Corpus, prompts: Sequence[MessageItem]) -> Iterator[Erasure]:
    """Erase the rest of each prompt's turn, and that same turn wherever it was stored twice."""
    named = {(prompt.at, prompt.audience, prompt.text): prompt for prompt in prompts}
    for prompt in (turn.prompt for turn in corpus.turns if turn.prompt and not turn.prompt.is_foreign):
        if same := named.get((prompt.at, prompt.audience, prompt.text)):
            yield Erasure(prompt, f"a copy of {same.ref}")
            replies = corpus.turn_of[prompt].after(prompt)
            yield from (Erasure(each, f"replies to {prompt.ref}") for each in replies)


def copies_of(corpus: Corpus, wordings: Sequence[Wording]) -> Iterator[Erasure]:
    """Erase each statement where it stands whole, and any telling sentence of it in a program's output."""
    wholes = {wording.whole for wording in wordings if wording.has_copies}
    parts = [
        sentence
        for wording in wordings
        for sentence in (wording.sentences if wording.whole in wholes else ())
        if sentence.unique_codes or (wording.is_named and len(sentence.terms) >= _FEWEST_TERMS_OF_A_PART)
    ]
    sought = [*(wording.whole for wording in wordings if wording.whole in wholes), *parts]
    rarest = {min(sorted(each.terms), key=lambda t: (not t.isalnum(), corpus.uses(t))) for each in sought}
    places = (corpus.files[i.path] if isinstance(i, NoteItem) else i for i, _ in corpus.holding(rarest))
    quotations = Quotations(sought)
    for place in dict.fromkeys(places):
        for sentence, copy in _quoted_in([place] if isinstance(place, Item) else place.items, quotations):
            is_output = all(it.item.author is Author.PROGRAM and not it.item.is_quotation for it in copy)
            is_whole = sentence in wholes and (sentence.unique_codes or _fills(sentence, copy))
            if (is_output or is_whole) and all(_may_select(sentence, each.item) for each in copy):
                yield from copy


def _quoted_in(items: Sequence[Item], quotations: Quotations) -> Iterator[tuple[Sentence, list[Erasure]]]:
    """In a file, a quotation may span several items."""
    offsets = [0, *accumulate(len(item.prose) + 1 for item in items)]
    for sentence, (start, end) in quotations.find("\n".join(item.prose for item in items)):
        touched = (
            Erasure.of_sentences(item, f"a copy of {sentence.source.ref}", [(max(0, start - at), end - at)])
            for item, at in zip(items, offsets, strict=False)
            if at < end and start < at + len(item.prose) and item.sentences
        )
        yield sentence, list(touched)


def _fills(sentence: Sentence, copy: list[Erasure]) -> bool:
    """Tell whether it is all of the sentences that it touches. A cell is about whatever its row names."""
    is_cell = any(e.spans and isinstance(e.item, NoteItem) and e.item.kind is BlockKind.TABLE for e in copy)
    return not is_cell and words(strip_noise("\n".join(each.erased_text for each in copy))) == sentence.words


def _may_select(sentence: Sentence, item: Item) -> bool:
    """Tell whether finding these words in an item is reason enough to erase them there."""
    source = sentence.source
    if not sentence.precedes(item) or (item.is_foreign and item.author.is_person):
        return False
    if source.author is Author.GUEST:
        return item.audience == source.audience and item.author is not Author.OWNER
    if source.author is not Author.OWNER:  # it may have been reading the owner's memory aloud
        return not item.author.is_person
    if isinstance(source, NoteItem) and isinstance(item, NoteItem) and source.path == item.path:
        # "Allergic to peanuts" under two people's names is two facts.
        return item.headings == source.headings or bool(sentence.unique_codes) or not item.author.is_person
    return True


def repeats_in_turns(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Erasure]:
    """Erase what the assistant and its tools repeated, later in a turn that held the words."""
    for turn in dict.fromkeys(map(corpus.turn_of.__getitem__, erased.messages)):
        sources = [message for message in turn.messages if message in erased]
        if not all(map(erased.is_gone, later := turn.after(sources[0]))):
            held = likeness.held_in("\n".join(erased[source].erased_text for source in sources))
            yield from _repeats(turn, later, held, erased, f"repeats {sources[0].ref}", frozenset())


def repeats_of_packets(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Erasure]:
    """Erase what later replies repeated of a packet that carried the words. It stayed in their window."""
    refs = {message.ref for message in erased.messages}
    refs |= {it.fact.ref if it.fact else f"d{corpus.files[it.path].document_id}" for it in erased.notes}
    served = ServedPacket.select().where(ServedPacket.agent.in_(corpus.agents)).order_by(ServedPacket.id)
    for packet in (packet for packet in served if refs.intersection(mentioned_in(packet.refs))):
        lines = packet.text.split("\n")
        others = [line for line in lines if (ref := quoted_by(line)) and ref not in refs]
        known, reason = frozenset(terms("\n".join(others))), f"repeats packet {packet.ref}, which carried it"
        # Another forget may have taken the packet's text, and then the link is all there is.
        carried = likeness.held_in("\n".join(set(lines) - set(others))) if packet.text else likeness
        for turn in _turns_shown(corpus, packet):
            for erasure in _repeats(turn, turn.messages, carried, erased, reason, known):
                refs.add(erasure.item.ref)
                yield erasure


def _turns_shown(corpus: Corpus, packet: ServedPacket) -> Iterator[StoredTurn]:
    """Yield the turn that a packet was made for, and the later ones of its session and audience."""
    has_begun = False
    for turn in corpus.chats.get((packet.agent, packet.session or ""), []):
        has_begun |= turn.messages[-1].at >= packet.at or turn.messages[0].text.strip() == packet.query
        if has_begun and turn.messages[0].audience == packet.audience:
            yield turn


def _repeats(
    turn: StoredTurn, replies: list[MessageItem], held: Likeness, erased: Erased, reason: str, known: Set[str]
) -> Iterator[Erasure]:
    asked = frozenset(terms(erased.kept_of(turn.prompt)) if turn.prompt and held.sentences else ())
    for reply in (each for each in replies if held.sentences and each.role != "user"):
        spans = [
            span
            for span in reply.sentences
            if any(each.precedes(reply) for each in held.repeated_by(reply.quote(span), asked, known))
        ]
        if spans:
            yield Erasure.of_sentences(reply, reason, spans)


def in_previews(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Erasure]:
    """Erase what an earlier preview showed, and what was said around it that repeats the words."""
    refs = {item.ref for item in erased}
    for turn in (turn for turn in corpus.turns if corpus.around_previews.intersection(turn.messages)):
        calls = {call.id: call for message in turn.messages for call in message.calls if call.forget_mode}
        results = [message for message in turn.messages if message.tool_call_id in calls]
        repeats = {m: spans for m in turn.messages if (spans := m.sentences_that(likeness.repeated_by))}
        named = {str(call.arguments.get("ref")) for call in calls.values()}
        shown = {ref for result in results for ref in mentioned_in(result.text)}
        is_of_this = not refs.isdisjoint({*named, *shown, *(message.ref for message in turn.messages)})
        if is_of_this or any(corpus.previewed_to and each.id > corpus.previewed_to for each in repeats):
            yield from (Erasure(result, "an earlier preview") for result in results)
            for message, spans in repeats.items():
                yield Erasure.of_sentences(message, "said around an earlier preview", spans)


def quoting_lines(corpus: Corpus, erased: Erased) -> Iterator[Erasure]:
    """Erase the lines of daily files that cite erased messages, and their words in the host's snapshots."""
    gone: dict[str | None, set[tuple[str, ...]]] = defaultdict(set)
    for message in erased.messages:
        said = map(words, sentences(strip_noise(erased[message].erased_text)))
        gone[message.session.name].update(filter(None, said))
    for file in corpus.files.values() if gone else ():
        lost = gone[file.session_name]
        for note in file.items:
            if note.author is Author.PROGRAM and (cited := corpus.cited_by(note)) and cited in erased:
                yield Erasure(note, f"quotes {cited.ref}")
            elif lost and (spans := [span for span in note.sentences if words(note.quote(span)) in lost]):
                yield Erasure.of_sentences(note, "in the host's snapshot of the session", spans)
