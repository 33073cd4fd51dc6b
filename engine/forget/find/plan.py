"""The plan of a forget: plain data, which making changes nothing."""

from dataclasses import dataclass
from hashlib import blake2b

from engine.forget.erase.traces import Holds, Traces, traces_of
from engine.forget.find import provenance
from engine.forget.find.copies import copies_of
from engine.forget.find.corpus import Corpus
from engine.forget.find.erasure import Erasure, Related, merged
from engine.forget.find.items import Author, Item, MessageItem, NoteItem
from engine.forget.find.related import NearInMeaning, related_to
from engine.forget.find.scaffolding import scaffolding_of
from engine.forget.find.target import ForgetRequest, Target, find_target
from engine.forget.find.wording import Likeness, Wording


@dataclass(frozen=True)
class ForgetPlan:
    target: Target
    erasures: list[Erasure]
    related: list[Related]
    token: str  # the same for as long as the erasures are
    holds: Holds  # tells whether some other text has the words
    likeness: Likeness

    def traces(self, corpus: Corpus) -> Traces:
        """Find the engine's own records of it as they are now: every turn may add one."""
        return traces_of(corpus, self.target, merged(self.erasures), self.holds)

    def is_outdated(self, corpus: Corpus) -> bool:
        """Tell whether anything stored since the corpus was read could belong in the plan."""
        touched = {each.item.session.name for each in self.erasures if isinstance(each.item, MessageItem)}
        return corpus.has_been_edited() or any(
            message.session.name in (self.target.session, *touched)
            or self.holds(message.text)
            or any(self.likeness.repeated_by(message.quote(span)) for span in message.sentences)
            for message in corpus.later_messages()
        )


def make_plan(corpus: Corpus, request: ForgetRequest, near: NearInMeaning) -> ForgetPlan:
    target = find_target(corpus, request)
    links = provenance.links_of(corpus)
    erased = merged([*target.erasures, *provenance.replies_to(corpus, target)])

    # The words being forgotten: the target's, and those at the other end of a fact's link.
    sources = list(provenance.sources_of_facts(links, erased))
    erased = merged([*erased.values(), *sources])
    drawn = list(provenance.drawn_from(links, erased))
    wordings = [
        *target.wordings,
        *(Wording.of(source.erased_text, source.item) for source in sources),
        *(Wording.of(link.text, link.message) for link in drawn),
    ]
    sentences = [sentence for wording in wordings for sentence in wording.sentences]
    likeness = Likeness(sentences, provenance.common_terms(corpus, sentences))

    # Where they went from there. Each step starts from all that the steps before it found.
    erased = merged([*erased.values(), *provenance.erase_drawn(corpus, drawn), *copies_of(corpus, wordings)])
    erased = merged([*erased.values(), *provenance.repeats_in_turns(corpus, erased, likeness)])
    erased = merged([*erased.values(), *provenance.repeats_of_packets(corpus, erased, likeness)])
    erased = merged([*erased.values(), *provenance.in_previews(corpus, erased, likeness)])
    erased = merged([*erased.values(), *provenance.quoting_lines(corpus, erased)])
    token = _token(corpus, target, erased)
    erased = merged([*erased.values(), *scaffolding_of(corpus, erased)])

    related = related_to(corpus, target, erased, links, likeness, near)
    return ForgetPlan(target, list(erased.values()), related, token, Holds(target, wordings), likeness)


def _may_appear_meanwhile(corpus: Corpus, item: Item) -> bool:
    """Between a preview and its answer, the preview's own turn is recorded and daily files are written."""
    is_quotation = isinstance(item, NoteItem) and item.author is Author.PROGRAM and item.citation
    return bool(is_quotation) or corpus.is_preview(item)


def _token(corpus: Corpus, target: Target, erased: provenance.Erased) -> str:
    """Digest what would go. Line numbers are left out, so that edits elsewhere in a file do not count."""
    parts = sorted(
        repr(
            (each.item.path if isinstance(each.item, NoteItem) else each.item.ref, each.item.text, each.spans)
        )
        for each in erased.values()
        if not _may_appear_meanwhile(corpus, each.item)
    )
    named = [sorted(group) for group in (target.files, target.facts, target.summaries, target.trimmed)]
    return blake2b(repr([corpus.agent, parts, named]).encode(), digest_size=6).hexdigest()
