"""What is taken out of a text before it is stored: credentials, and what is marked `<private>…</private>`.

A secret is known by its format (a provider's key, a PEM block), or by the look of a value together with
the labels near it. Randomness alone never counts, so commit hashes and UUIDs survive.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from engine.text.credentials.formats import formatted_secrets
from engine.text.credentials.labels import LabelKind, labels_in
from engine.text.credentials.scoring import labelled_secrets
from engine.text.credentials.values import CLOSING_PUNCTUATION, STRONG, Shape, shape_of
from engine.text.split import Span, sentences

REDACTED = "[redacted]"

_ASKED_FOR = {LabelKind.PASSWORD, LabelKind.TOKEN, LabelKind.PIN}
_QUESTION_CHARS, _ANSWER_CHARS, _ANSWER_WORDS = 300, 300, 6
# These mean NAME=value, and are read as that: every character stays where it was.
_SPACED_ASSIGNMENT = re.compile(r"((?:ENV|setenv|setx|set -[gxU]{1,2}) ++[A-Z][A-Z\d_]++)[ \t](?=[^\s=])")
_COMMIT = re.compile("[0-9a-f]{7,12}")
_SHORTEST_REPEAT = 6  # anything shorter turns up by chance
_MOST_REPEATED = 50  # secrets looked for again in one text, which keeps the cost linear
PLACEHOLDER = "[private]"

# One in backticks is only mentioned.
_TAG = re.compile(r"(?:<|&lt;) ?(/?) ?private\s?(?:>|&gt;)(?!(?<=`<private>)`)", re.IGNORECASE)


def redact(text: str, found: set[str] | None = None) -> str:
    """Replaces each credential and its repeats with `[redacted]`, keeping every line break.

    Adds to `found` the secrets that `redact_repeats` should look for in related texts.
    """
    assigned = _SPACED_ASSIGNMENT.sub(r"\1=", text)
    folded = fold(assigned)
    spans = sorted([*formatted_secrets(assigned, folded), *labelled_secrets(assigned, folded)])
    if not spans:
        return text
    secrets = list(dict.fromkeys(text[start:end] for start, end in spans))[:_MOST_REPEATED]
    rest = _replaced(text, spans)
    # A plain word that the text also uses unlabelled, as with POSTGRES_PASSWORD=postgres, is just a word.
    secrets = [secret for secret in secrets if not (secret.isalpha() and secret.lower() in rest.lower())]
    if found is not None:
        found.update(secrets)
    return redact_repeats(rest, secrets)


def fold(text: str) -> str:
    """In lower case, with every character where it was: only İ would become two."""
    return text.replace("İ", "I").lower()


def redact_repeats(text: str, secrets: Iterable[str], shortest: int = _SHORTEST_REPEAT) -> str:
    """Replaces secrets that are already known, wherever they stand as words of their own."""
    known = sorted(secret for secret in secrets if len(secret) >= shortest)[:_MOST_REPEATED]
    return _replaced(text, sorted(span for secret in known for span in _occurrences(text, secret)))


def secrets_in_answer(question: str, answer: str) -> set[str]:
    """Finds a secret whose label is in the message before: "What is your password?", and then the value."""
    if len(answer) > _ANSWER_CHARS or len(words := answer.split()) > _ANSWER_WORDS:
        return set()
    asked = "".join(sentences(question[-_QUESTION_CHARS:].strip())[-2:])
    kinds = {label.kind for label in labels_in(asked, fold(asked))}
    is_question = bool(re.search("[?？:：]", asked))
    shapes = STRONG if kinds & _ASKED_FOR else Shape.HARMLESS
    if LabelKind.PASSWORD in kinds and is_question and len(words) == 1:
        shapes |= Shape.NUMBER | Shape.NAME | Shape.SLUG
    if LabelKind.PIN in kinds and is_question:
        shapes |= Shape.NUMBER
    values = (word.strip("`'\"").rstrip(CLOSING_PUNCTUATION) for word in words)
    return {value for value in values if shape_of(value) & shapes and not _COMMIT.fullmatch(value)}


def redact_json(value: Any, found: set[str] | None = None) -> Any:
    """Redacts decoded JSON, such as a tool's arguments, where a key may be what marks the secret."""
    if isinstance(value, str):
        return redact(value, found)
    if isinstance(value, list):
        return [redact_json(item, found) for item in value]
    if isinstance(value, dict):
        return {redact(key): _redact_member(key, item, found) for key, item in value.items()}
    return value


def redaction_notice(*texts: str | None) -> list[str]:
    """Gives the line that tells a person that their words were not saved whole, if that is so."""
    if all(redact(text) == text for text in texts if text):
        return []
    return [f"Something that looks like a credential was saved as {REDACTED}. Keep it in a password manager."]


def _redact_member(key: str, value: Any, found: set[str] | None) -> Any:
    if isinstance(value, str | int) and not isinstance(value, bool):
        label = f'{key}: "'
        unquoted = re.sub(r'["\\\s]', " ", str(value)[:200]).strip()
        if redact(f'{label}{unquoted}"', found) == f'{label}{REDACTED}"':
            return REDACTED
    return redact_json(value, found)


def _occurrences(text: str, secret: str) -> Iterator[Span]:
    start = text.find(secret)
    while start >= 0:
        end = start + len(secret)
        around = text[start - 1 : start] + text[end : end + 1]
        if not secret.isalpha() or not any(char.isascii() and char.isalnum() for char in around):
            yield start, end
        start = text.find(secret, end)


def _replaced(text: str, spans: Iterable[Span]) -> str:
    """Takes spans in order. Those that overlap become one."""
    parts, copied_to = [], 0
    for start, end in spans:
        if start >= copied_to:
            parts += [text[copied_to:start], REDACTED]
        parts += re.findall(r"\r?\n", text[max(start, copied_to) : end])
        copied_to = max(copied_to, end)
    return "".join(parts) + text[copied_to:]


def split_private(text: str) -> tuple[str, str]:
    """Returns the text with a placeholder for each private part, and those parts.

    Tags may nest. One that is never closed hides the rest: a slip of the thumb must not publish it.
    """
    public, private, depth, position = [], [], 0, 0
    for tag in _TAG.finditer(text):
        is_closing = bool(tag[1])
        if depth:
            private.append(text[position : tag.start()])
        else:
            public.append(text[position : tag.start()] + (tag[0] if is_closing else PLACEHOLDER))
        depth, position = max(0, depth + (-1 if is_closing else 1)), tag.end()
    (private if depth else public).append(text[position:])
    return "".join(public), "\n".join(private)


def without_private(text: str) -> str:
    return split_private(text)[0]
