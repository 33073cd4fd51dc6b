"""Keeps what the owner has replaced or removed from being served as if it held.

The same sentence or clause is cut out of whatever said it before. One that is only like it is a guess,
so it stays, and points to the correction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.access import CIRCLE, OWNER, PROJECT, Viewer, fact_readers
from engine.notes.claims import claim_of, restates
from engine.notes.folder import workspace_id
from engine.notes.statements import clauses_in, clauses_of, closest, sentences_of, statements_in, wording
from engine.store.database import Store
from engine.text.terms import terms

_ECHO_WORDS = 2  # an assistant that says a thing back adds no more keywords than this
_QUOTED_CHARS = 200


class Standing(NamedTuple):
    text: str  # what still holds; empty if nothing does
    successors: list[int]  # the facts that replace what was cut


@dataclass(frozen=True)
class _Replacement:
    old: str
    audience: str
    at: int
    message_id: int | None  # where the owner pointed at it, whoever said it
    fact_id: int | None  # None if nothing replaced it, or the caller may not see what did
    new: str

    def reaches(self, at: int | None, audience: str) -> bool:
        """What was said again afterwards holds again, and a project's word holds only there."""
        is_confined = self.audience.startswith((PROJECT, CIRCLE))
        return (at is None or at <= self.at) and (not is_confined or audience == self.audience)

    @property
    def pointer(self) -> str:
        return f"f{self.fact_id}: {' '.join(self.new.split())[:_QUOTED_CHARS]}"


class Replacements:
    def __init__(self, store: Store, viewer: Viewer) -> None:
        rows = store.query("notes/replacements", workspace=workspace_id(store, viewer.workspace))
        self._all: list[_Replacement] = []
        for old, audience, at, message_id, fact_id, new, *marks in rows:
            if fact_id and wording(old) in map(wording, _parts_of(new)):  # it has come back
                continue
            readers = fact_readers(*marks)
            successor = (fact_id, new) if fact_id and viewer.may_see(*readers) else (None, "")
            part = _changed_part(old, new)
            self._all.append(_Replacement(part, audience or readers[1], at, message_id, *successor))

    def __bool__(self) -> bool:
        return bool(self._all)

    def retires(self, text: str, at: int | None, audience: str = OWNER) -> bool:
        """Whether this sentence of the owner's, said then, has since been replaced or removed."""
        return not self.standing(text, at, audience, "profile").text

    def standing(
        self, text: str, at: int | None, audience: str, origin: str, message_id: int | None = None
    ) -> Standing:
        """`origin` is a passage's; or `fact` or `profile`, of which nothing is guessed."""
        words = set(terms(text)) if self._all else set()
        near = [
            each
            for each in self._all
            if 2 * len(words & claim_of(each.old).keywords) >= len(claim_of(each.old).keywords)
            and each.reaches(at, audience)
            and (origin not in ("person", "tool") or (message_id and message_id == each.message_id))
        ]
        cut = [each for each in near if wording(each.old) == wording(text)]
        if not near or (cut and origin == "fact"):  # a fact that holds was saved again since
            return Standing(text, [])
        kept = "" if cut else text
        for start, end in reversed(statements_in(kept)):
            sentence, same = _without(text[start:end], near, origin)
            if not same and origin not in ("fact", "profile"):
                alike = next((it for it in near if it.fact_id and restates(sentence, it.old, it.new)), None)
                sentence += f" [but see the later correction {alike.pointer}]" if alike else ""
            kept = kept[:start] + sentence + (kept[end:] if sentence else kept[end:].lstrip(" "))
            cut += same
        if cut:
            kept = "\n".join(line for line in kept.split("\n") if statements_in(line)).strip()
        return Standing(kept, list(dict.fromkeys(each.fact_id for each in cut if each.fact_id)))

    def footnotes(self, text: str, at: int | None, audience: str) -> Iterator[str]:
        """Says what no longer holds in a text that is given whole."""
        said = set(map(wording, _parts_of(text))) if self._all else set()
        found = {it.old: it for it in self._all if wording(it.old) in said and it.reaches(at, audience)}
        for old, each in found.items():
            successor = f" Replaced by {each.pointer}" if each.fact_id else ""
            yield f"[No longer holds: {old[:_QUOTED_CHARS]}{successor}]"


def as_they_stand(store: Store, viewer: Viewer, passage_ids: Sequence[int]) -> dict[int, Standing]:
    """Gives those of the passages that say something which has since been replaced or removed."""
    replacements = Replacements(store, viewer)
    rows = store.query("notes/passages_said", ids=list(passage_ids)) if replacements else []
    standings = ((passage_id, text, replacements.standing(text, *rest)) for passage_id, text, *rest in rows)
    return {passage_id: standing for passage_id, text, standing in standings if standing.text != text}


def _changed_part(old: str, new: str | None) -> str:
    """Of an old value of several sentences, the one that the new value speaks of, if that is plain."""
    if not new or len(sentences := sentences_of(old)) < 2:
        return old
    repeated = set(map(wording, sentences_of(new)))
    dropped = [each for each in sentences if wording(each) not in repeated]
    chosen = closest(dropped, new)
    return old if chosen is None else dropped[chosen]


def without_statement(text: str, statement: str) -> str:
    gone = [_Replacement(statement, OWNER, 0, None, None, "")]
    return " ".join(filter(None, (_without(each, gone, "fact")[0] for each in sentences_of(text))))


def _parts_of(text: str) -> list[str]:
    return [text, *(part for each in sentences_of(text) for part in (each, *clauses_of(each)))]


def _without(sentence: str, near: Sequence[_Replacement], origin: str) -> tuple[str, list[_Replacement]]:
    """Gives what is left of a sentence, and what has replaced the rest."""
    if same := [each for each in near if _says(sentence, each, origin)]:
        return "", same
    left, last = "", 0
    for start, end in clauses_in(sentence):
        gone = [each for each in near if _says(sentence[start:end], each, origin)]
        left += "" if gone else sentence[last if left else start : end]
        same, last = same + gone, end
    return left if same else sentence, same


def _says(sentence: str, replacement: _Replacement, origin: str) -> bool:
    said, old = claim_of(sentence), claim_of(replacement.old)
    is_echo = origin == "assistant" and said.keywords >= old.keywords
    is_echo = is_echo and len(said.keywords - old.keywords) <= _ECHO_WORDS
    return said.wording == old.wording or (is_echo and restates(sentence, replacement.old, replacement.new))
