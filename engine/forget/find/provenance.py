"""What certainly goes with a target: its exact copies, and what a recorded link shows was made from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from engine.access import OWNER, PROJECT
from engine.common.refs import mentioned_in, quoted_by
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Author, Erasure, Item, MessageItem, NoteItem, StoredTurn
from engine.forget.find.target import Target, entry_erasures
from engine.forget.find.wording import Likeness, Quotations, Sentence, Wording
from engine.notes.format.blocks import BlockKind
from engine.store.models import ServedPacket
from engine.text.noise import strip_noise
from engine.text.split import Span, sentences
from engine.text.terms import terms
from engine.text.words import words

Erased = Mapping[Item, Erasure]

MOST_USES_OF_A_RARE_TERM = 10
_TERMS_LOOKED_FOR = 5
_FEWEST_TERMS_OF_A_PART = 4  # for one sentence of a longer statement to be known in a program's output


@dataclass(frozen=True)
class FactLink:
    """A fact, and the owner's message that it was drawn from: by its citation, or by a call that saved it."""

    message: MessageItem
    text: str
    note: NoteItem | None  # None where only the call is known, such as for a lesson


def common_terms(corpus: Corpus, sought: Sequence[Sentence]) -> set[str]:
    """Find the terms too widely used to show where they came from."""
    holders = corpus.holding({term for sentence in sought for term in sentence.terms})
    uses = Counter(term for item, found in holders if not corpus.is_preview(item) for term in found)
    return {term for term, count in uses.items() if count > MOST_USES_OF_A_RARE_TERM}


def links_of(corpus: Corpus) -> list[FactLink]:
    facts = [note for note in corpus.facts.values() if note.entry and not note.is_foreign]
    texts = {note: note.entry.statement.text for note in facts if note.entry}
    links = [FactLink(message, texts[note], note) for note in facts if (message := corpus.cited_by(note))]
    by_words = {words(text): note for note, text in texts.items()}
    for turn in corpus.turns:
        if turn.prompt and turn.prompt.audience.startswith((OWNER, PROJECT)):
            links += [FactLink(turn.prompt, text, by_words.get(words(text))) for text in _saved_in(turn)]
    return [link for link in links if link.message.author is Author.OWNER and not link.message.is_foreign]


def _saved_in(turn: StoredTurn) -> Iterator[str]:
    failed = {message.tool_call_id for message in turn.messages if message.is_error}
    calls = (call for message in turn.messages for call in message.calls if call.id not in failed)
    return (call.saved_text for call in calls if call.saved_text)


def sources_of_facts(links: Iterable[FactLink], erased: Erased) -> Iterator[Erasure]:
    """Erase the sentences that an erased fact was drawn from, and no others of their message."""
    for link in links:
        if link.note and link.note in erased and erased[link.note].spans is None:
            fact = Likeness(Wording.of(link.text, link.note).sentences, common=set())
            if spans := [
                span for span in link.message.sentences if fact.repeated_by(link.message.quote(span))
            ]:
                yield Erasure.of_sentences(link.message, f"{link.note.ref} was drawn from it", spans)


def drawn_from(links: Iterable[FactLink], erased: Erased) -> Iterator[FactLink]:
    """Choose the facts that were drawn from erased words."""
    for link in links:
        if (erasure := erased.get(link.message)) is None:
            continue
        if erasure.spans is None:
            is_drawn = bool(
                (link.note and link.note.citation) or set(terms(link.text)) & set(terms(erasure.erased_text))
            )
        else:
            cut = Likeness(Wording.of(erasure.erased_text, link.message).sentences, common=set())
            kept = frozenset(terms(erasure.kept_text))
            is_drawn = any(cut.repeated_by(sentence, known=kept) for sentence in sentences(link.text))
        if is_drawn:
            yield link


def erase_drawn(corpus: Corpus, links: Iterable[FactLink]) -> Iterator[Erasure]:
    for link in links:
        yield from entry_erasures(corpus, link.note, f"drawn from {link.message.ref}") if link.note else ()


def replies_to(corpus: Corpus, target: Target) -> Iterator[Erasure]:
    """Erase the rest of each named prompt's turn, and that same turn wherever it was stored twice."""
    named = {(prompt.at, prompt.audience, prompt.text): prompt for prompt in target.prompts}
    for turn in corpus.turns:
        prompt = turn.prompt
        if (
            prompt
            and not prompt.is_foreign
            and (same := named.get((prompt.at, prompt.audience, prompt.text)))
        ):
            yield Erasure(prompt, f"a copy of {same.ref}")
            yield from (Erasure(reply, f"replies to {prompt.ref}") for reply in turn.after(prompt))


def repeats_in_turns(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Erasure]:
    """Erase what the assistant and its tools repeated, later in a turn that held the words."""
    firsts: dict[StoredTurn, MessageItem] = {}
    for message in corpus.turn_of:
        if message in erased:
            firsts.setdefault(corpus.turn_of[message], message)
    for turn, first in firsts.items():
        sources = [erased[message] for message in turn.messages if message in erased]
        if all(reply in erased and erased[reply].spans is None for reply in turn.after(first)):
            continue
        held = _repeated_in("\n".join(source.erased_text for source in sources), likeness)
        yield from _repeats(turn, turn.after(first), held, erased, f"repeats {first.ref}", frozenset())


def repeats_of_packets(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Erasure]:
    """Erase what later replies repeated of a packet that carried the words. It stayed in their window."""
    refs = cited_refs(corpus, erased)
    for packet in (
        ServedPacket.select().where(ServedPacket.agent.in_(corpus.agents)).order_by(ServedPacket.id)
    ):
        if not refs.intersection(mentioned_in(packet.refs)):
            continue
        lines = packet.text.split("\n")
        others = [line for line in lines if (ref := quoted_by(line)) and ref not in refs]
        known = frozenset(terms("\n".join(others)))
        # Another forget may have taken the packet's text, and then the link is all there is.
        carried = (
            _repeated_in("\n".join(line for line in lines if line not in others), likeness)
            if packet.text
            else likeness
        )
        for turn in _turns_shown(corpus, packet):
            reason = f"repeats packet {packet.ref}, which carried it"
            for erasure in _repeats(turn, turn.messages, carried, erased, reason, known):
                refs.add(erasure.item.ref)
                yield erasure


def cited_refs(corpus: Corpus, items: Iterable[Item]) -> set[str]:
    """Give the refs by which a packet would cite these items. A note's is its document's."""
    return {
        (item.fact.ref if item.fact else f"d{corpus.files[item.path].document_id}")
        if isinstance(item, NoteItem)
        else item.ref
        for item in items
    }


def _turns_shown(corpus: Corpus, packet: ServedPacket) -> list[StoredTurn]:
    """List the turn that a packet was made for, and the later ones of its session and audience."""
    turns = corpus.chats.get((packet.agent, packet.session or ""), [])
    served = (n for n, turn in enumerate(turns) if turn.messages[-1].at >= packet.at or _asked(turn, packet))
    first = next(served, len(turns))
    return [turn for turn in turns[first:] if turn.messages[0].audience == packet.audience]


def _asked(turn: StoredTurn, packet: ServedPacket) -> bool:
    return bool(turn.prompt and turn.prompt.text.strip() == packet.query)


def _repeated_in(text: str, likeness: Likeness) -> Likeness:
    """Narrow `likeness` to the sentences that a text holds."""
    held = (sentence for part in sentences(text) for sentence in likeness.repeated_by(part))
    return Likeness(held, likeness.common)


def _repeats(
    turn: StoredTurn,
    replies: Sequence[MessageItem],
    held: Likeness,
    erased: Erased,
    reason: str,
    known: Set[str],
) -> Iterator[Erasure]:
    replies = [
        reply
        for reply in replies
        if held.sentences and reply.role != "user" and not (reply in erased and erased[reply].spans is None)
    ]
    if not replies:
        return
    prompt = turn.prompt
    asked = frozenset(terms(erased[prompt].kept_text if prompt in erased else prompt.text) if prompt else ())
    for reply in (reply for reply in replies if not reply.terms.isdisjoint(held.terms)):
        spans = [
            span
            for span in reply.sentences
            if any(may_follow(each, reply) for each in held.repeated_by(reply.quote(span), asked, known))
        ]
        if spans:
            yield Erasure.of_sentences(reply, reason, spans)


def may_follow(sentence: Sentence, item: Item) -> bool:
    """An echo never precedes its source."""
    source = sentence.source
    return not (isinstance(source, MessageItem) and isinstance(item, MessageItem) and item.at < source.at)


def in_previews(corpus: Corpus, erased: Erased, likeness: Likeness) -> Iterator[Erasure]:
    """Erase what an earlier preview showed, and what was said around it that repeats the words."""
    refs = {item.ref for item in erased}
    for turn in (turn for turn in corpus.turns if any(map(corpus.is_preview, turn.messages))):
        calls = {call.id: call for message in turn.messages for call in message.calls if call.forget_mode}
        results = [message for message in turn.messages if message.tool_call_id in calls]
        repeats = {
            message: spans
            for message in turn.messages
            if (spans := [span for span in message.sentences if likeness.repeated_by(message.quote(span))])
        }
        named = {str(call.arguments.get("ref")) for call in calls.values()}
        shown = {ref for result in results for ref in mentioned_in(result.text)}
        is_of_this = not refs.isdisjoint({*named, *shown, *(message.ref for message in turn.messages)})
        if is_of_this or any(corpus.previewed_to and each.id > corpus.previewed_to for each in repeats):
            yield from (Erasure(result, "an earlier preview") for result in results)
            for message, spans in repeats.items():
                yield Erasure.of_sentences(message, "said around an earlier preview", spans)


def quoting_lines(corpus: Corpus, erased: Erased) -> Iterator[Erasure]:
    """Erase the lines of daily files that cite erased messages, and their words in the host's snapshots."""
    gone: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for message, erasure in erased.items():
        if isinstance(message, MessageItem):
            gone[message.session.name].update(map(words, sentences(strip_noise(erasure.erased_text))))
    for file in corpus.files.values() if gone else ():
        said = gone.get(file.session_name or "", set()) - {()}
        for note in file.items:
            if note.author is Author.PROGRAM and (cited := corpus.cited_by(note)) and cited in erased:
                yield Erasure(note, f"quotes {cited.ref}")
            elif said and (spans := [span for span in note.sentences if words(note.quote(span)) in said]):
                yield Erasure.of_sentences(note, "in the host's snapshot of the session", spans)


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
