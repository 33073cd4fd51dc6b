"""Writes the manual's references and the plugin's tools from the program itself: python -m tests.reference"""

import json
from itertools import groupby

import msgspec

from engine.commands.registry import all_commands, command_named
from engine.commands.tools import TOOLS
from engine.common.declared import REQUIRED, declared_in, flag_of
from engine.common.resources import DOCS, PLUGIN
from engine.seeds import names as seeds
from engine.settings import RETIRED, SECTIONS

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
    return f"`{flag_of(parameter.name)}{'' if parameter.is_switch else ' ' + parameter.placeholder}`"


def commands():
    """A person's commands by subject, then those that only programs call."""
    listed = [each for each in all_commands() if each.subject]
    for subject, members in groupby((it for it in listed if it.only != "rpc"), lambda it: it.subject):
        yield f"## {subject}"
        for command in members:
            yield from described(command)
    yield "## For the plugin, the hooks and the browser"
    yield "These are not on the command line."
    for command in listed:
        if command.only == "rpc":
            yield from described(command)


def described(command):
    yield f"### `{command.name}`" + " (CLI only)" * (command.only == "cli")
    yield command.help
    listed = [each for name, each in command.parameters.items() if name not in seeds.UNLISTED]
    if rows := [[spelling(command, p), default_of(p), p.help] for p in listed]:
        yield table(["Parameter", "Default", "Meaning"], rows)


def configuration():
    for section, kind in SECTIONS.items():
        yield f"## `[{section}]`"
        rows = [[f"`{d.name}`", default_of(d), d.allowed, d.help] for d in declared_in(kind).values()]
        yield table(["Key", "Default", "Allowed", "Meaning"], rows)


def switching():
    yield "## Moon's own commands"
    for command in all_commands():
        if not command.subject:
            yield from described(command)
    yield "## Settings that are no longer needed"
    yield "They are accepted, have no effect, and are listed by `engine config`."
    reasons = groupby(RETIRED, RETIRED.get)
    yield table(
        ["Settings", "Why"], [[", ".join(f"`{name}`" for name in names), why] for why, names in reasons]
    )


def listed_tool(tool):
    declared, properties = command_named(tool.command).parameters, {}
    for name in (*tool.required, *tool.optional):
        parameter = declared[tool.command_names.get(name, name)]
        schema = {"type": "string", **msgspec.json.schema(parameter.plain_type)}  # an enum has no type
        properties[name] = schema | {"description": parameter.help}
    schema = {"type": "object", "properties": properties | tool.own, "required": list(tool.required)}
    return {"name": tool.name, "description": tool.description, "parameters": schema}


def pages():
    """Each file's path, and the text that it should have."""
    yield PLUGIN / "tools.json", json.dumps(list(map(listed_tool, TOOLS)), indent=2) + "\n"
    for generate in (commands, configuration, switching):
        path = DOCS / f"{generate.__name__}.md"
        written = path.read_text("utf-8").partition(MARK)[0]
        yield path, written + MARK + "\n" + "\n\n".join(generate()) + "\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
