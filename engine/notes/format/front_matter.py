"""A note's YAML front matter, as words to search."""

import re
from collections.abc import Sequence

_UNSEARCHED_FIELDS = ("date", "tz", "cssclasses")
Fields = dict[str, list[str]]
_FRONT_MATTER_KEY = re.compile(r"""["']?[\w-][\w -]{0,40}+["']?:(?:\s|$)""")


def read_fields(lines: Sequence[str]) -> Fields:
    """Each field's values as they were typed. `lines` are those between the two `---`."""
    import yaml  # slow to load, and most workspaces have no front matter

    try:
        parsed = yaml.load("\n".join(lines), yaml.BaseLoader)  # it makes nothing but text, lists and mappings
    except (yaml.YAMLError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        return {"": list(lines)}  # still searched, as plain text
    return {str(name): values for name, value in parsed.items() if (values := _values(value))}


def values_of(fields: Fields, *names: str) -> list[str]:
    return [value for name, values in fields.items() if name.lower() in names for value in values]


def aliases_in(fields: Fields) -> list[str]:
    return values_of(fields, "aliases", "alias")


def as_text(fields: Fields) -> str:
    searched = ((name, values) for name, values in fields.items() if name.lower() not in _UNSEARCHED_FIELDS)
    return "\n".join(f"{name}: {', '.join(values)}".removeprefix(": ") for name, values in searched)


def _values(value: object) -> list[str]:
    """Nesting deeper than a list of mappings is left out: YAML's references can make it endless."""
    items = value if isinstance(value, list) else [value]
    pairs = (pair for item in items if isinstance(item, dict) for pair in item.items())
    nested = [f"{name} {inner}" for name, inner in pairs if isinstance(inner, str)]
    # An unquoted [[link]] is, to YAML, a list in a list.
    links = [inner for item in items if isinstance(item, list) for inner in item if isinstance(inner, str)]
    return [item for item in items if isinstance(item, str) and item] + links + nested


def front_matter_end(lines: Sequence[str]) -> int:
    if len(lines) < 3 or lines[0].rstrip() != "---" or not _FRONT_MATTER_KEY.match(lines[1] or lines[2]):
        return 0
    for position in range(2, len(lines)):
        line = lines[position].rstrip()
        if line == "---":
            return position + 1
        if line and not (_FRONT_MATTER_KEY.match(line) or line.startswith((" ", "\t", "- ", "# "))):
            break
    return 0
