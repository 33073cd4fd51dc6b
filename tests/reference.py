"""Writes the generated part of the reference pages from the program itself: python -m tests.reference"""

import json
from itertools import groupby

from engine.commands.registry import all_commands, command_named
from engine.common.declared import REQUIRED
from engine.common.resources import DOCS
from engine.seeds import names as seeds
from engine.settings import RETIRED, SECTIONS, declared_in

MARK = "<!-- Generated from here on by `python -m tests.reference`. -->\n"


def table(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def default_of(declared):
    if declared.default is REQUIRED:
        return "required"
    return (
        "" if declared.default in (None, False, "", ()) else f"`{json.dumps(declared.default, default=str)}`"
    )


def spelling(command, parameter):
    if command.only == "rpc" or parameter.name in command.not_flags:
        return f"`{parameter.name}` (RPC)"
    if parameter.name in command.arguments:
        return f"`{parameter.name.upper()}`"
    return f"`{parameter.flag}`" if parameter.is_switch else f"`{parameter.flag} {parameter.placeholder}`"


def commands():
    """A person's commands by subject, then those that only programs call."""
    listed = [each for each in all_commands() if each.name not in seeds.COMMANDS]
    for group, members in groupby((each for each in listed if each.only != "rpc"), lambda each: each.group):
        yield f"## {group}"
        for command in members:
            yield from described(command)
    yield "## For the plugin, the hooks and the browser"
    yield "These are not on the command line."
    for command in listed:
        if command.only == "rpc":
            yield from described(command)
    yield "## For scripts written for earlier tools"
    yield "[Switching](switching.md) says where these come from."
    for name in seeds.COMMANDS:
        yield from described(command_named(name))


def described(command):
    yield f"### `{command.name}`" + " (CLI only)" * (command.only == "cli")
    yield command.help
    if rows := [[spelling(command, p), default_of(p), p.help] for p in command.parameters.values()]:
        yield table(["Parameter", "Default", "Meaning"], rows)


def configuration():
    for section in SECTIONS:
        yield f"## `[{section}]`"
        rows = [[f"`{d.name}`", default_of(d), d.allowed, d.help] for d in declared_in(section).values()]
        yield table(["Key", "Default", "Allowed", "Meaning"], rows)
    yield "## Moon's settings that are no longer needed"
    yield "They are accepted, have no effect, and are listed by `engine config`."
    reasons = groupby(RETIRED, RETIRED.get)
    yield table(
        ["Settings", "Why"], [[", ".join(f"`{name}`" for name in names), why] for why, names in reasons]
    )


def pages():
    """Each page's path, and the text that it should have."""
    for generate in (commands, configuration):
        path = DOCS / f"{generate.__name__}.md"
        written = path.read_text("utf-8").partition(MARK)[0]
        yield path, written + MARK + "\n" + "\n\n".join(generate()) + "\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
