"""Where a file's facts and headings start. Reading can begin at any of them, given the headings above it."""

from bisect import bisect_left

import msgspec


class Outline(msgspec.Struct, array_like=True, frozen=True):
    """Lines count from 0."""

    starts: list[int]  # of every fact and heading, in order
    headings: list[int]
    levels: list[int]  # of each heading
    generated: tuple[int, int]  # the lines of the engine's markers, or (0, 0)
    front_matter_end: int

    def start_before(self, line: int) -> int:
        index = bisect_left(self.starts, line)
        return self.starts[index - 1] if index else 0

    def start_from(self, line: int, default: int) -> int:
        index = bisect_left(self.starts, line)
        return self.starts[index] if index < len(self.starts) else default

    def headings_over(self, line: int) -> list[int]:
        """The headings that a line stands under, outermost first."""
        index = bisect_left(self.headings, line)
        is_heading = self.headings[index : index + 1] == [line]
        over, level = [], self.levels[index] if is_heading else 7
        while index and level > 1:
            index -= 1
            if self.levels[index] < level:
                level = self.levels[index]
                over.append(self.headings[index])
        return over[::-1]

    def spliced(self, start: int, end: int, inner: "Outline", shift: int) -> "Outline":
        """The outline after the lines from `start` to `end` became those of `inner`, `shift` more."""

        def splice(old: list[int], new: list[int]) -> list[int]:
            below = old[bisect_left(old, end) :]
            return [*old[: bisect_left(old, start)], *new, *(line + shift for line in below)]

        above, below = bisect_left(self.headings, start), bisect_left(self.headings, end)
        return Outline(
            splice(self.starts, inner.starts),
            splice(self.headings, inner.headings),
            [*self.levels[:above], *inner.levels, *self.levels[below:]],
            inner.generated,
            self.front_matter_end if start else inner.front_matter_end,
        )

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def decode(cls, stored: bytes) -> "Outline":
        return msgspec.msgpack.decode(stored, type=cls)
