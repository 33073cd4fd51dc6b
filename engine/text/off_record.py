"""Whether a prompt asks not to be kept. It needs no model, so the packet, the spool and a recording agree.

A request is a clause that has only the words of one, in any order. So "don't save this file" asks nothing.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from enum import Flag, auto
from functools import cache, reduce
from itertools import takewhile
from operator import or_
from pathlib import Path
from typing import NamedTuple

from engine.text.noise import strip_noise
from engine.text.redact import PLACEHOLDER, without_private
from engine.text.terms import words

_EDGE_CHARS = 2_000  # read at each end of a long prompt
_LONGEST_ENTRY = 9  # words, or characters of a script without spaces
_QUOTED_OR_CODE = re.compile(
    r'(?s:```.*?(?:```|\Z))|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」'
    r"|^ *>.*|(?<!\S)(?://|/\*|#) .*",
    re.MULTILINE,
)
_UNREAD = re.compile(r"(?<=[a-z\u0435])[\u0300-\u036f]+|[\u064b-\u065f]|(?<!\S)@\w+")  # accents and mentions
_DASH = re.compile(r"[—–]|\s-\s|--")
_CLAUSE = re.compile(r"(.*?)(?:([,;:、،|]|(?<=[\u3040-\u9fff]) )|[.!?。\n()\[\]【】।؟]|$)")


class Role(Flag):
    """The part that a word plays. off_record.toml has the words."""

    IDIOM = auto()  # a request by itself: off the record
    ASIDE = auto()  # likewise, but also used in other senses: between us
    NOT = auto()
    REMEMBER = auto()  # what only an assistant does
    SAVE = auto()  # what a program does too
    KEEP = auto()  # and what mostly means something else: keep, put
    CHAT = auto()  # names the conversation, or the assistant's memory
    THIS = auto()
    IT = auto()  # points back, often at a thing
    PLEASE = auto()
    FILLER = auto()
    # These are no part of a request, but say how to take one beside them.
    JOINS = auto()  # starts a clause
    PERSONAL = auto()
    FRAME = auto()  # introduces someone else's words
    DATA = auto()  # speaks of a program: what it stores, or on what condition
    INSTEAD = auto()  # says what to store in its place


_OF_A_REQUEST = ~(Role.JOINS | Role.PERSONAL | Role.FRAME | Role.DATA | Role.INSTEAD)
_IN_EVERY_REQUEST = Role.IDIOM | Role.ASIDE | Role.REMEMBER | Role.SAVE | Role.KEEP
_DONT_SAVE_THIS = [Role.NOT, Role.SAVE, Role.THIS]
Vocabulary = dict[tuple[str, ...], Role]


class _Clause(NamedTuple):
    roles: Role
    is_plain: bool  # it has only the words of a request
    mark: str  # that ends it; empty at the end of a sentence


def is_off_the_record(prompt: str) -> bool:
    """Whether a prompt is private from end to end, or asks not to be kept, in its writer's own voice."""
    public = strip_noise(without_private(prompt))
    if len(public) > 2 * _EDGE_CHARS:
        public = f"{public[:_EDGE_CHARS]} cut {public[-_EDGE_CHARS:]}"
    own = _folded(_QUOTED_OR_CODE.sub(" quoted ", public))
    parts = [(words(text), mark) for text, mark in _CLAUSE.findall(_DASH.sub(":", own))]
    said = {word for part, _ in parts for word in part}
    spoken = (vocabulary for vocabulary, keywords in _languages() if not keywords.isdisjoint(said))
    return public == PLACEHOLDER or any(_has_a_request(parts, vocabulary) for vocabulary in spoken)


def _has_a_request(parts: list[tuple[tuple[str, ...], str]], vocabulary: Vocabulary) -> bool:
    edge = _Clause(Role(0), is_plain=False, mark="")
    clauses = [edge]
    for part, mark in parts:
        for clause in _clauses(list(_roles(part, vocabulary)), mark):
            if not clause.is_plain or clause.roles not in Role.FILLER | Role.PLEASE:
                clauses.append(clause)
            elif clause.roles and clauses[-1].mark:  # "…, please" belongs to the clause before
                clauses[-1] = clauses[-1]._replace(roles=clauses[-1].roles | clause.roles, mark=clause.mark)
    clauses.append(edge)
    return any(map(_is_a_request, clauses, clauses[1:], clauses[2:]))


def _is_a_request(before: _Clause, clause: _Clause, after: _Clause) -> bool:
    """The less the clause says that it is about the chat, the more those beside it must."""
    roles, around = clause.roles, before.roles | after.roles
    is_quoted = Role.FRAME in before.roles and before.mark == ":"
    if not clause.is_plain or is_quoted:
        return False
    if roles & (Role.IDIOM | Role.ASIDE):  # but not in "he said, off the record, that sales fell"
        return Role.NOT not in roles and not (Role.FRAME in before.roles and before.mark and clause.mark)
    if Role.NOT not in roles or not roles & (Role.REMEMBER | Role.SAVE | Role.KEEP):
        return False
    if Role.CHAT in roles or (Role.REMEMBER in roles and roles & (Role.THIS | Role.PLEASE)):
        return True
    if Role.INSTEAD in after.roles:
        return False
    if not roles & (Role.REMEMBER | Role.SAVE):
        return clause.mark == ":" and Role.PERSONAL in after.roles
    if clause.mark == ":":
        return True
    if Role.SAVE | Role.THIS in roles:
        return Role.DATA not in around or Role.PERSONAL in around
    return Role.DATA not in around and bool(Role.PERSONAL in around or Role.PLEASE in roles)


def _clauses(roles: list[Role], mark: str) -> Iterator[_Clause]:
    """Also divides a stretch where its writer left the punctuation out."""
    start = 0
    for end in [*sorted(_run_ons(roles)), len(roles)]:
        part = [role for role in roles[start:end] if role != Role.JOINS]
        is_plain = all(role & _OF_A_REQUEST for role in part)
        yield _Clause(reduce(or_, part, Role(0)), is_plain, mark if end == len(roles) else ",")
        start = end


def _run_ons(roles: list[Role]) -> set[int]:
    breaks = {at for at, role in enumerate(roles) if Role.JOINS in role}
    head, tail = (list(takewhile(lambda role: role & _OF_A_REQUEST, each)) for each in (roles, roles[::-1]))
    if len(head) == len(roles):
        return breaks
    following = roles[len(head)]
    if Role.PERSONAL in following or (head and Role.IDIOM in head[-1] and Role.DATA not in following):
        breaks.add(len(head))
    for at in range(len(roles) - len(tail), len(roles)):
        is_bare = Role.PERSONAL in roles[0] and not roles[at - 1] and roles[at:] == _DONT_SAVE_THIS
        if is_bare or Role.PLEASE in roles[at]:
            return {*breaks, at}
    return breaks


def _roles(said: tuple[str, ...], vocabulary: Vocabulary) -> Iterator[Role]:
    """Reads the longest entry at each place. An unknown word has no role."""
    at = 0
    while at < len(said):
        size = next((n for n in range(_LONGEST_ENTRY, 1, -1) if said[at : at + n] in vocabulary), 1)
        yield vocabulary.get(said[at : at + size], Role(0))
        at += size


def _folded(text: str) -> str:
    bare = unicodedata.normalize("NFKD", re.sub("['’´ʼ]", "", text)).casefold().replace("ı", "i")
    return unicodedata.normalize("NFC", _UNREAD.sub("", bare))


@cache
def _languages() -> list[tuple[Vocabulary, set[str]]]:
    """Gives each one's vocabulary, and some words of which every request in it has one."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    shared, languages = tables.pop("any"), []
    for table in tables.values():
        vocabulary: Vocabulary = defaultdict(lambda: Role(0))
        for name, entries in [*shared.items(), *table.items()]:
            for entry in _folded(entries).split(","):
                vocabulary[words(entry)] |= Role[name.upper()]
        keywords = {max(each, key=len) for each in vocabulary if vocabulary[each] & _IN_EVERY_REQUEST}
        languages.append((vocabulary, keywords))
    return languages
