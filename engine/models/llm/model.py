"""The one interface every provider is used through."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from engine.errors import ProviderError
from engine.models import in_background

REASONING_TOKENS = 4096

REFUSED = "the model refused"
CUT_OFF = "the reply was cut off"
FAILED = "the service reported a failure"


@dataclass(frozen=True)
class Prompt:
    system: str
    text: str
    max_tokens: int  # of the answer

    @property
    def output_limit(self) -> int:
        """Reasoning counts against a model's limit, and would otherwise crowd out the answer."""
        return self.max_tokens + REASONING_TOKENS


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())


@dataclass(frozen=True)
class Model:
    name: str  # "provider:model"
    ask: Callable[[Prompt, Deadline], str]

    def complete(self, prompt: Prompt, timeout: float) -> str:
        """The model's whole answer within `timeout` seconds, or a ProviderError that is safe to log."""
        if timeout <= 0:
            raise ProviderError(f"{self.name}: no time left to ask")
        # Socket time-outs bound neither a name lookup nor a reply that drips.
        answer = in_background(lambda: self.ask(prompt, Deadline(timeout)))
        try:
            text = answer.result(timeout).strip()
        except TimeoutError:
            raise ProviderError(f"{self.name}: timed out") from None
        except ProviderError as error:
            raise ProviderError(f"{self.name}: {error}") from None
        if not text:
            raise ProviderError(f"{self.name}: the reply was empty")
        # JSON can carry half a surrogate pair, which SQLite cannot store.
        return text.encode(errors="replace").decode()
