"""What a provider would bill for a series of requests, by its published caching rules, with no expiry."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix

CHARS_PER_TOKEN = 4
LEAST_CACHED_TOKENS = 1024
READ_PRICE = 0.1  # of the price of plain input
ANTHROPIC_WRITE_PRICE = 1.25
ANTHROPIC_LOOK_BACK = 20  # blocks before a breakpoint
OPENAI_STEP_TOKENS = 128


@dataclass
class Bill:
    read: int = 0
    written: int = 0
    plain: int = 0

    @property
    def cached_share(self) -> float:
        return self.read / (self.read + self.written + self.plain)

    @property
    def cost(self) -> float:
        return READ_PRICE * self.read + ANTHROPIC_WRITE_PRICE * self.written + self.plain


def anthropic(requests: Sequence[dict]) -> Bill:
    """A prefix is written at each breakpoint, and read if it ends at or shortly before a later one."""
    bill, cached = Bill(), set()
    for request in requests:
        blocks = list(_blocks(request))
        texts = [json.dumps({k: v for k, v in block.items() if k != "cache_control"}) for block in blocks]
        tokens = list(accumulate(len(text) // CHARS_PER_TOKEN for text in texts))
        prefixes = list(accumulate(texts, lambda before, text: _digest(before + text)))
        marked = [
            i
            for i, block in enumerate(blocks)
            if "cache_control" in block and tokens[i] >= LEAST_CACHED_TOKENS
        ]
        in_reach = (i for end in marked for i in range(max(0, end - ANTHROPIC_LOOK_BACK), end + 1))
        read = max((tokens[i] for i in in_reach if prefixes[i] in cached), default=0)
        cacheable = tokens[marked[-1]] if marked else 0
        cached.update(prefixes[i] for i in marked)
        bill.read += read
        bill.written += cacheable - read
        bill.plain += tokens[-1] - cacheable
    return bill


def openai(requests: Sequence[dict]) -> Bill:
    """The longest prefix shared with an earlier request is read, in whole steps."""
    bill, earlier = Bill(), []
    for request in requests:
        text = json.dumps([request["tools"], request["messages"]])
        prefixes = (commonprefix([text, other]) for other in earlier)  # noqa: RUF071 (these are not paths)
        shared = max(map(len, prefixes), default=0) // CHARS_PER_TOKEN
        read = shared - shared % OPENAI_STEP_TOKENS if shared >= LEAST_CACHED_TOKENS else 0
        earlier.append(text)
        bill.read += read
        bill.plain += len(text) // CHARS_PER_TOKEN - read
    return bill


def _blocks(request: dict) -> Iterator[dict]:
    yield from request["tools"]
    yield from request["system"]
    for message in request["messages"]:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            yield {"role": message["role"], **dict(sorted(block.items()))}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
