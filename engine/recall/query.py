"""What ranking needs to know about a prompt."""

from dataclasses import dataclass

from engine import limits
from engine.text.noise import strip_noise
from engine.text.redact import redact
from engine.text.terms import terms

# Of a pasted log or file, the request is at one end.
_END_CHARS = 1000


@dataclass(frozen=True)
class Query:
    text: str  # redacted, so it may be logged
    terms: list[str]

    @classmethod
    def parse(cls, prompt: str) -> "Query":
        limits.require_within(len(prompt), limits.QUERY_CHARS, "the query")
        text = redact(strip_noise(prompt))
        if len(text) > 2 * _END_CHARS:
            text = f"{text[:_END_CHARS]} … {text[-_END_CHARS:]}"
        return cls(text, list(dict.fromkeys(terms(text))))
