"""The parts of a Markdown file that the engine generates, each between its own two comment lines."""

import re
from dataclasses import dataclass

from engine.errors import InputError

_MARKER = re.compile(r"<!-- MOON_[A-Z_]+_(BEGIN|END)(?::\S+)? -->")


@dataclass(frozen=True)
class Part:
    name: str
    label: str = ""

    def read(self, text: str) -> str | None:
        """What stands between the markers, or None if the file has no such part."""
        span = self._span(text)
        return text[span[0] : span[1]] if span else None

    def write(self, text: str, body: str) -> str:
        """Replace the part's body, or add the part at the end. No other character changes."""
        if span := self._span(text):
            return text[: span[0]] + body + text[span[1] :]
        return with_blank_line(text) + self.wrap(body)

    def wrap(self, body: str) -> str:
        return f"{self._marker('BEGIN')}\n{body}{self._marker('END')}\n"

    def _marker(self, edge: str) -> str:
        suffix = f":{self.label}" if self.label else ""
        return f"<!-- MOON_{self.name}_{edge}{suffix} -->"

    def _span(self, text: str) -> tuple[int, int] | None:
        begins, ends = self._find("BEGIN", text), self._find("END", text)
        if not begins and not ends:
            return None
        if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].end():
            # Guessing where the part ends could overwrite what a person wrote.
            raise InputError(
                f"expected one {self._marker('BEGIN')} line followed by one {self._marker('END')} line; "
                "restore the pair or remove both"
            )
        return begins[0].end(), ends[0].start()

    def _find(self, edge: str, text: str) -> list[re.Match[str]]:
        line = rf"^[ \t]*{re.escape(self._marker(edge))}[ \t]*(?:\n|\Z)"
        return list(re.finditer(line, text, re.MULTILINE))


def with_blank_line(text: str) -> str:
    """The text, ready for a new paragraph to follow."""
    if not text or text.endswith("\n\n"):
        return text
    return text + ("\n" if text.endswith("\n") else "\n\n")


def outside_parts(text: str) -> str:
    """The text with every generated line emptied, so that line numbers still hold."""
    kept = []
    inside = False
    for line in text.split("\n"):
        if marker := _MARKER.fullmatch(line.strip()):
            inside = marker[1] == "BEGIN"
        kept.append("" if inside or marker else line)
    return "\n".join(kept)
