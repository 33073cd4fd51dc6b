"""Finds the strings that are useless unless exact: ids, paths, addresses, versions."""

import re

LENGTHS = range(3, 201)

# ASCII only, so that an id ends where the Chinese around it begins.
_TOKEN = re.compile(r"[\w~./\\:@#%?=&+-]+", re.ASCII)
_IDENTIFIER = re.compile(
    r"""
      [a-z]+://.+ | [\w.+-]++@\w.+               # URL, e-mail
    | (?:[~.]{0,2}/|[a-z]:\\)[\w.].+             # path from a root
    | .*[\w-]{2}\.[a-z][a-z0-9]{1,4}(?::\d+)?    # file or host name
    | \#\d+ | \d+\.\d+\.[\d.:]+                  # ticket, version, IP address
    | (?!(?:19|20)\d\d$)\d{4,}                   # a long number that is not a year
    | [a-z]+_\w+                                 # a name in code
    | (?=.{4})\d*+[^a-z]*+[a-z]\D*+\d.*          # a digit after a letter: not 150ms or 3-day
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def identifiers(text: str) -> list[str]:
    """In order of appearance, each once."""
    tokens = (token.rstrip(".:?=-").lstrip(":-") for token in _TOKEN.findall(text))
    found = (token for token in tokens if len(token) in LENGTHS and _IDENTIFIER.fullmatch(token))
    return list(dict.fromkeys(found))
