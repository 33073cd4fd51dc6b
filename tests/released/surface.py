"""Everything that a program may rely on, as one line each: `python -m tests.released.surface`.

A release's lines are kept beside this file, and never change.
"""

import dataclasses
import inspect
import json
import typing
from tempfile import TemporaryDirectory

import typer.main

from engine import Engine, adapter, errors
from engine.cli.app import build_app
from engine.context import Caller
from engine.registry import all_commands, find_command
from engine.resources import PLUGIN
from engine.settings import RETIRED, SECTIONS


def flags(command, path="engine"):
    yield f"cli {path}"
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        for spelling in parameter.opts if is_option else [parameter.name.upper()]:
            yield f"cli {path} {spelling}" + " VALUE" * (is_option and not parameter.is_flag)
    for name, child in getattr(command, "commands", {}).items():
        yield from flags(child, f"{path} {name}")


def members(kind):
    for name in dir(kind):
        if name.startswith("_") and name != "__init__":
            continue
        yield f"python {kind.__name__}.{name}"
        if inspect.isfunction(member := getattr(kind, name)):
            for place, parameter in enumerate(list(inspect.signature(member).parameters.values())[1:]):
                yield f"python {kind.__name__}.{name}({parameter.name})"
                if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                    yield f"python {kind.__name__}.{name}({parameter.name}) at {place}"
                if parameter.default is not parameter.empty:
                    yield f"python {kind.__name__}.{name}({parameter.name}) is optional"


def result_fields(kind, path):
    for member in typing.get_args(kind):
        yield from result_fields(member, path)
    if dataclasses.is_dataclass(kind):
        for name, field_type in typing.get_type_hints(kind).items():
            yield f"result {path}.{name}"
            yield from result_fields(field_type, f"{path}.{name}")


def commands():
    for command in all_commands():
        yield from result_fields(command.function.__annotations__["return"], command.name)
        if command.only != "cli":
            yield from (f"rpc {command.name} {name}" for name in command.parameters)
            dashed = command.name.replace(" ", "-")
            spellings = (command.name, dashed, dashed.replace("-", "_"))
            yield from (f"rpc {name}" for name in spellings if find_command(name, "rpc") is command)
    yield from (f"rpc caller {field.name}" for field in dataclasses.fields(Caller))


def plugin():
    for tool in json.loads((PLUGIN / "tools.json").read_text("utf-8")):
        schema = tool["parameters"]
        for name, declared in schema["properties"].items():
            yield f"tool {tool['name']} {name} {declared['type']}"
            yield from (f"tool {tool['name']} {name} = {choice}" for choice in declared.get("enum", []))
            if name not in schema["required"]:
                yield f"tool {tool['name']} {name} is optional"
    manifest = json.loads((PLUGIN / "openclaw.plugin.json").read_text("utf-8"))
    yield from (f"plugin setting {name}" for name in manifest["configSchema"]["properties"])


def settings():
    for section, kind in SECTIONS.items():
        yield from (f"setting {section}.{field.name}" for field in dataclasses.fields(kind))
    yield from (f"setting {name}" for name in RETIRED)


def views():
    columns = "SELECT v.name, c.name FROM sqlite_schema v, pragma_table_info(v.name) c WHERE v.type = 'view'"
    with TemporaryDirectory() as home, Engine(home, environ={"HOME": home}) as engine:
        return [f"view {view}.{column}" for view, column in engine.store.connection.execute(columns)]


def surface():
    return {
        *flags(typer.main.get_command(build_app())),
        *members(Engine),
        *members(adapter.OpenClawMemoryAdapter),
        *members(adapter.MarkdownMemoryEntry),
        *members(adapter.WorkspaceContext),
        *(f"error {name}" for name, _ in inspect.getmembers(errors, inspect.isclass)),
        *commands(),
        *plugin(),
        *settings(),
        *views(),
    }


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
