"""When a window needs compacting, how small it should become, and where it may be cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from engine.settings import ContextSettings

TARGET_SHARE = 0.45
TARGET_LIMITS = (2_000, 40_000)
# Every compaction costs a cache miss, so it must leave room to grow before the next.
TARGET_SHARE_OF_TRIGGER = 2 / 3
SUMMARY_SHARE = 0.35
SUMMARY_LIMITS = (500, 3_000)
WRAPPER_TOKENS = 200  # what the host puts round a summary


@dataclass(frozen=True)
class WindowMessage:
    role: str
    timestamp: int
    tokens: int


@dataclass(frozen=True)
class Budget:
    """Sizes in tokens, all derived from the window."""

    window: int
    trigger: int
    emergency: int
    summary: int
    kept: int

    @classmethod
    def of(cls, context: ContextSettings, model_window: int | None) -> "Budget":
        window = model_window or context.window_tokens
        if context.window_mode == "fixed":
            window = min(window, context.window_tokens)
        trigger = math.ceil(window * context.compaction_trigger_ratio)
        emergency = math.ceil(window * context.compaction_emergency_ratio)
        target = min(_clamp(window * TARGET_SHARE, TARGET_LIMITS), int(trigger * TARGET_SHARE_OF_TRIGGER))
        summary = _clamp(target * SUMMARY_SHARE, SUMMARY_LIMITS)
        return cls(window, trigger, emergency, summary, kept=max(0, target - summary - WRAPPER_TOKENS))

    def pressure(self, used: int | None, force: bool) -> str:
        """Words why a window is compacted, or why not."""
        if force or used is None:
            return "forced" if force else "no-pressure-snapshot"
        if used >= self.emergency:
            return f"emergency-used-tokens>={self.emergency}"
        return f"trigger-used-tokens>={self.trigger}" if used >= self.trigger else "below-trigger"


def _clamp(value: float, limits: tuple[int, int]) -> int:
    return max(limits[0], min(int(value), limits[1]))


def choose_cut(window: Sequence[WindowMessage], keep: int, most: int) -> int:
    """Choose the timestamp from which to keep a window that is not empty.

    That is the earliest turn start with no more than `keep` tokens from there on. The last turn
    may take up to `most`; if it is larger still, the cut falls after it.
    """
    tokens_from = list(accumulate(message.tokens for message in reversed(window)))[::-1]
    starts = _turn_starts(window)
    for index in starts:
        if tokens_from[index] <= (most if index == starts[-1] else keep):
            return window[index].timestamp
    return max(message.timestamp for message in window) + 1


def first_kept(window: Sequence[WindowMessage], cut_at: int) -> int:
    """Find the index at which a cut falls in this window, which may have changed since it was chosen."""
    for index in _turn_starts(window):
        if window[index].timestamp == cut_at:
            return index
    # The cut fell after a turn, or the host has since merged or dropped the message it named.
    later = (index for index in _safe_starts(window) if window[index].timestamp >= cut_at)
    first = next(later, len(window))
    while 0 < first < len(window) and window[first].role == "assistant" and window[first - 1].role == "user":
        first -= 1  # it was sent during the turn before, so it is stamped earlier than the cut
    return first


def _turn_starts(window: Sequence[WindowMessage]) -> list[int]:
    """List the user messages that are safe to cut at, and that a timestamp is enough to find again."""
    starts: list[int] = []
    for index in _safe_starts(window):
        is_later = not starts or window[index].timestamp > window[starts[-1]].timestamp
        if window[index].role == "user" and is_later:
            starts.append(index)
    return starts


def _safe_starts(window: Sequence[WindowMessage]) -> list[int]:
    """List the messages that do not stand between a tool call and one of its results."""
    starts = []
    result_follows = False
    for index in reversed(range(len(window))):
        role = window[index].role
        if role in ("assistant", "toolResult"):
            result_follows = role == "toolResult"
        if role in ("assistant", "user") and not result_follows:
            starts.append(index)
    return starts[::-1]
