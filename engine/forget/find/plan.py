"""The plan of a forget, and the engine's own records that go with it. Making it changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from engine.access import fact_readers
from engine.common.refs import mentioned_in
from engine.forget.find import provenance
from engine.forget.find.corpus import Corpus, chats_holding
from engine.forget.find.items import Author, Erasure, Item, MessageItem, NoteItem, Related, merged
from engine.forget.find.provenance import Erased, cited_refs, copies_of
from engine.forget.find.related import NearInMeaning, related_to
from engine.forget.find.scaffolding import scaffolding_of
from engine.forget.find.target import ForgetRequest, Target, find_target
from engine.forget.find.wording import Likeness, Quotations, Wording
from engine.notes.format import layout
from engine.notes.format.page import split_lines
from engine.store.audit import digests_of
from engine.store.models import Audit, AuditHunk, Fact, ServedPacket, Session, Summary, TrimmedResult
from engine.text.split import sentences
from engine.text.words import words


@dataclass(frozen=True)
class Traces:
    facts: list[Fact]  # that lose any words, or whose lines were deleted before
    summaries: list[Summary]
    trimmed: list[str]
    packets: list[str]
    changes: list[Audit]


def traces_of(corpus: Corpus, target: Target, erased: Erased, holds: "Holds") -> Traces:
    facts = _facts(corpus, target, erased, holds)
    summaries = list(_summaries(corpus, target, erased, holds))
    refs = cited_refs(corpus, erased) | {f"s{row.id}" for row in summaries} | {fact.ref for fact in facts}
    return Traces(
        facts,
        summaries,
        list(_trimmed(corpus, target, erased, holds)),
        list(_packets(corpus, target, erased, refs, holds)),
        list(_changes(corpus, target, erased, facts, holds)),
    )


class Holds:
    """Tells whether a text has the query, a quotation or a unique code. A guest's words select nothing."""

    def __init__(self, target: Target, wordings: Sequence[Wording]) -> None:
        own = [wording for wording in wordings if wording.source.author is not Author.GUEST]
        codes = {code for wording in own for code in wording.whole.unique_codes}
        quoted = [each for wording in own for each in wording.sentences if len(each.terms) > 1]
        self._phrase = target.phrase
        self._quotations = Quotations([*quoted, *(Wording.of(code, own[0].source).whole for code in codes)])

    def __call__(self, text: str) -> bool:
        return bool(self._phrase and self._phrase.is_in(text)) or self._quotations.are_in(text)


def _facts(corpus: Corpus, target: Target, erased: Erased, holds: Holds) -> list[Fact]:
    cut = {item.fact.id: item.fact for item in erased if isinstance(item, NoteItem) and item.fact}
    rows = Fact.select().filter(workspace=corpus.workspace.name, document_id=None)
    deleted = [row for row in rows if corpus.reaches(fact_readers(row.agent, row.guild, row.scope)[1])]
    gone = {*_taken_out_with(corpus, erased), *(f"f{id}" for id in target.facts)}
    return [
        *cut.values(),
        *(row for row in deleted if row.ref in gone or holds(f"{row.key or ''}\n{row.topic}")),
    ]


def _taken_out_with(corpus: Corpus, erased: Erased) -> Iterator[str]:
    """Yield the facts that left when a prompt now being erased was rewound, and so could still come back."""
    whole = {item.ref for item, erasure in erased.items() if erasure.spans is None}
    for row in Audit.select().filter(workspace=corpus.workspace.name, action="rewind"):
        yield from row.refs.split() if whole.intersection(mentioned_in(row.reason)) else ()


def _summaries(corpus: Corpus, target: Target, erased: Erased, holds: Holds) -> Iterator[Summary]:
    chats = chats_holding(corpus.store, [item.id for item in erased if isinstance(item, MessageItem)])
    sessions = Session.select(Session.id).where(Session.agent.in_(corpus.agents))
    for row in Summary.select().where(Summary.session_id.in_(sessions)):
        is_named = row.id in target.summaries or holds(row.text)
        if (row.session_id, row.reset_at) in chats or (is_named and corpus.reaches(row.audience)):
            yield row


def _trimmed(corpus: Corpus, target: Target, erased: Erased, holds: Holds) -> Iterator[str]:
    for row in TrimmedResult.select().where(TrimmedResult.agent.in_(corpus.agents)).iterator():
        is_named = row.ref in target.trimmed or row.audience in target.audiences or holds(row.text or "")
        if corpus.messages.get(row.message_id) in erased or (is_named and corpus.reaches(row.audience)):
            yield row.ref


def _packets(corpus: Corpus, target: Target, erased: Erased, refs: set[str], holds: Holds) -> Iterator[str]:
    """A packet holds what it carried, and the prompt that it answered."""
    asked: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for item, erasure in erased.items():
        if isinstance(item, MessageItem) and item.role == "user":
            asked[item.session.name].update(filter(None, map(words, sentences(erasure.erased_text))))
    served = ServedPacket.select().where(ServedPacket.agent.in_(corpus.agents))
    for packet in served.where((ServedPacket.text != "") | (ServedPacket.query != "")).iterator():
        is_named = packet.audience in target.audiences or (
            target.session and packet.session == target.session
        )
        if (
            refs.intersection(mentioned_in(packet.refs))
            or asked[packet.session].intersection(map(words, sentences(packet.query)))
            or (corpus.reaches(packet.audience) and (is_named or holds(f"{packet.query}\n{packet.text}")))
        ):
            yield packet.ref


def _changes(
    corpus: Corpus, target: Target, erased: Erased, facts: list[Fact], holds: Holds
) -> Iterator[Audit]:
    """Choose the changes that `undo` could bring the words back from."""
    notes = [item for item in erased if isinstance(item, NoteItem) and item.prose.strip()]
    lines = {line.strip() for note in notes for line in note.text.split("\n")} - {""}
    rows = Audit.select().filter(workspace=corpus.workspace.name)
    holding = set()
    for hunk in AuditHunk.select().where(AuditHunk.audit_id.in_(rows.select(Audit.id))).iterator():
        text = b"\n".join([hunk.removed, hunk.added]).decode(errors="surrogateescape")
        is_in_reach = corpus.viewer.sees_personal or layout.project_of(hunk.path) in corpus.viewer.projects
        if is_in_reach and (lines.intersection(map(str.strip, split_lines(text))) or holds(text)):
            holding.add(hunk.audit_id)
    refs = {fact.ref for fact in facts}
    for row in rows:
        is_about_it = refs.intersection(row.refs.split()) or target.files.intersection(digests_of(row))
        if is_about_it or row.id in holding or (corpus.viewer.sees_personal and holds(row.reason)):
            yield row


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
    erased = merged([*erased.values(), *provenance.quoting_lines(corpus, erased)])
    token = _token(corpus, target, erased)
    erased = merged([*erased.values(), *provenance.in_previews(corpus, erased, likeness)])
    erased = merged([*erased.values(), *provenance.quoting_lines(corpus, erased)])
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
