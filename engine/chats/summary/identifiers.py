"""Finds the strings that are useless unless exact: ids, paths, addresses, versions."""

import re

LENGTHS = range(3, 201)

# ASCII only, so that an id ends where the Chinese around it begins.
_TOKEN = re.compile(r"[\w~./\\:@#%?=&+-]+", re.ASCII)
_ENDINGS = (
    "c|cfg|conf|cpp|css|csv|db|docx?|env|go|gz|h|html|ini|ipynb|java|jpe?g|jsx?|jsonl?|lock|log|md|mjs|mp[34]"
    "|pdf|pem|php|png|pptx|py|rb|rs|sh|sql|sqlite|svg|swift|tar|tf|toml|tsv|tsx?|txt|xlsx?|xml|ya?ml|zip"
    "|ai|cn|com|dev|edu|gov|internal|io|lan|local|net|org"
)
_IDENTIFIER = re.compile(
    r"""
      [a-z]+://.+ | [\w.+-]++@\w.+               # URL, e-mail
    | (?:[~.]{0,2}/|[a-z]:\\)[\w.].+             # path from a root
    | [^/]++/.*\w\.[a-z]{1,5}(?::\d+)?           # relative path
    | .*\w\.(?:ENDINGS)(?::\d+)?                 # file or host name, but not user.id
    | \#\d+ | \d+\.\d+\.[\d.:]+                  # ticket, version, IP address
    | (?!(?:19|20)\d\d$)\d{4,}                   # a long number that is not a year
    | [a-z]+_\w+                                 # a name in code
    | (?=.{4})\d*+[^a-z]*+[a-z]\D*+\d.*          # a digit after a letter: not 150ms or 3-day
    """.replace("ENDINGS", _ENDINGS),
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def identifiers(text: str) -> list[str]:
    """List the identifiers in a text, each once, in order of appearance."""
    tokens = (token.rstrip(".:?=-").lstrip(":-") for token in _TOKEN.findall(text))
    found = (token for token in tokens if len(token) in LENGTHS and _IDENTIFIER.fullmatch(token))
    return list(dict.fromkeys(found))
