"""The multilingual model's tokenizer: byte-pair encoding, in which a token's id is also its merge rank.

It gives the ids that `tokenizers` gives, but that library takes seconds and more memory than the model
itself to compile this vocabulary's 400,000 merges.
"""

import json
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

import msgspec
import regex

_NO_TOKEN = 1 << 30
_LONGEST_WORD = 1024  # in bytes; merging is quadratic, so a longer run is cut


class _Vocabulary(msgspec.Struct):
    word_pattern: str
    first: int  # the special tokens around every text
    last: int
    ids: dict[bytes, int]


class BytePairTokenizer:
    def __init__(self, path: Path) -> None:
        self._vocabulary = msgspec.msgpack.decode(path.read_bytes(), type=_Vocabulary)
        self._words = regex.compile(self._vocabulary.word_pattern)

    def encode(self, text: str, max_tokens: int) -> list[int]:
        """The name of a special token is plain text here."""
        ids = chain.from_iterable(map(self._merge, self._split(text)))
        return [self._vocabulary.first, *islice(ids, max_tokens - 2), self._vocabulary.last]

    def _split(self, text: str) -> Iterator[bytes]:
        for match in self._words.finditer(text):
            word = match[0].encode(errors="replace")
            yield from (word[start : start + _LONGEST_WORD] for start in range(0, len(word), _LONGEST_WORD))

    def _merge(self, word: bytes) -> list[int]:
        """Joins the two neighbours that make the token of lowest rank, until no two make a token."""
        ids = self._vocabulary.ids
        if word in ids:
            return [ids[word]]
        parts = [part for byte in word if (part := bytes([byte])) in ids]  # a few control bytes have no token
        ranks = [ids.get(left + right, _NO_TOKEN) for left, right in pairwise(parts)]
        while (lowest := min(ranks, default=_NO_TOKEN)) != _NO_TOKEN:
            place = ranks.index(lowest)
            parts[place] += parts.pop(place + 1)
            del ranks[place]
            for pair in range(max(place - 1, 0), min(place + 1, len(ranks))):
                ranks[pair] = ids.get(parts[pair] + parts[pair + 1], _NO_TOKEN)
        return [ids[part] for part in parts]


def compact_vocabulary(tokenizer_json: Path) -> bytes:
    """What BytePairTokenizer reads, from the file that the publisher gives."""
    published = json.loads(tokenizer_json.read_bytes())
    template = published["post_processor"]
    names = [template["single"][place]["SpecialToken"]["id"] for place in (0, -1)]
    first, last = (template["special_tokens"][name]["ids"][0] for name in names)
    # That file spells each byte as one character: a visible one as itself, the others from U+0100 on.
    ranks = published["model"]["vocab"]
    invisible = [*range(33), *range(127, 161), 173]
    to_bytes = dict(enumerate(invisible, 256))
    ids = {token.translate(to_bytes).encode("latin-1"): rank for token, rank in ranks.items()}
    pattern = published["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    return msgspec.msgpack.encode(_Vocabulary(pattern, first, last, ids))
