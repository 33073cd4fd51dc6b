"""How a passage's text stands in a packet: prose on one line, code and tables on lines of their own."""

import re

from engine.text.noise import PACKET_TITLE, QUOTE_INDENT

# A fence, a table row, a comment, an indented line that is no list item, or a statement's end.
_CODE_OR_TABLE = re.compile(
    r"^(?: {0,8}(?:```|~~~|\||#!|# |// )|(?: {4}|\t)\s{0,40}+(?![-*+•] |\d+[.)] )\S)|[{;]$", re.MULTILINE
)
_OPENS_BLOCK = ("```", "~~~", "|", "#")
_LIKE_THE_PACKETS_OWN = re.compile(rf"\s*(?:##|[-*•] \[\w+[\d:]\]|{PACKET_TITLE})")


def verbatim(text: str) -> str:
    """Lays a text out so that none of its lines can pass for a heading or for another quotation."""
    if "\n" not in text or not _CODE_OR_TABLE.search(text):
        return " ".join(text.split())
    lines: list[str] = [""] if text.startswith(_OPENS_BLOCK) else []
    for line in filter(str.strip, text.splitlines()):
        if lines and _LIKE_THE_PACKETS_OWN.match(line):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line.rstrip())
    return f"\n{QUOTE_INDENT}".join(lines)
