"""Builds the typer program from the commands' own declarations."""

import gc
import inspect
import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any, cast, get_origin

import typer
from typer.core import TyperCommand, TyperGroup

from engine.commands.registry import Command, all_commands, find_command, invoke, method_names
from engine.common.declared import REQUIRED, Declared
from engine.errors import InputError
from engine.frontends.terminal import streams
from engine.frontends.terminal.help import OVERVIEW, every_command
from engine.frontends.terminal.invocation import Invocation
from engine.frontends.warm.forward import invoke_warm
from engine.version import VERSION

Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
QueryWords = Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="The same as --query.")]
CommandWords = Annotated[list[str] | None, typer.Argument(metavar="COMMAND", help="The one to explain.")]
_NEED_NO_COMMAND = {"serve", "help", "--help", "--version", "-V"}
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


class _Program(TyperGroup):
    def format_help(self, _context: Any, formatter: Any) -> None:
        formatter.write(OVERVIEW)


class _Command(TyperCommand):
    """Names an argument as a manual does. Typer would add braces and its Python type."""

    def collect_usage_pieces(self, context: Any) -> list[str]:
        return [piece.replace("{", "").replace("}", "") for piece in super().collect_usage_pieces(context)]

    def format_options(self, context: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"argument": [], "option": []}
        for parameter in self.get_params(context):
            if record := parameter.get_help_record(context):
                kind, (name, text) = parameter.param_type_name, record
                sections[kind].append((name.split()[0] if kind == "argument" else name, text))
        for kind, records in sections.items():
            if records:
                with formatter.section(f"{kind.title()}s"):
                    formatter.write_dl(records)


def help(context: typer.Context, command: CommandWords = None) -> None:
    """List every command, or explain one."""
    if command:
        build_app(command)([*command, "--help"], prog_name=context.find_root().info_name)
    typer.echo("\n".join(every_command()))


def run_app(words: list[str]) -> None:
    app = build_app(words)
    gc.freeze()
    gc.enable()
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # memory is in any script, in any locale
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    app(words)


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """Given the command line's words, it builds only the commands they name, which starts faster."""
    app = typer.Typer(
        cls=_Program, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_global_flags)
    offered = _named_in(words)
    if not offered and not _NEED_NO_COMMAND.intersection(words[:1]):
        offered = [command for command in all_commands() if command.only != "rpc"]
    families: dict[str, typer.Typer] = {}
    for command in offered:
        family, _, name = command.name.rpartition(" ")
        if family and family not in families:
            actions = ", ".join(c.name.split()[1] for c in offered if c.name.startswith(f"{family} "))
            families[family] = typer.Typer(no_args_is_help=True, help=f"{family.title()}s: {actions}.")
            app.add_typer(families[family], name=family)
        examples = "\n".join(f"  engine {example}" for example in command.examples)
        families.get(family, app).command(
            name,
            cls=_Command,
            help=command.help,
            epilog=examples and f"\b\nExamples:\n{examples}",  # \b keeps the lines as they are
        )(_callback(command))
    for stream in (streams.serve, streams.mcp, streams.hook, help):
        app.command(cls=_Command)(stream)
    return app


def _named_in(words: Sequence[str]) -> list[Command]:
    """Loads the commands that the words may name, with the rest of a family such as `lesson`."""
    prefixes = tuple(f"{word.replace('-', '_')}_" for word in words)
    found = (find_command(name, "cli") for name in method_names() if f"{name}_".startswith(prefixes))
    return [command for command in found if command and command.name.split()[0] in words]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"moon-engine {VERSION}")
        raise typer.Exit


def _global_flags(
    context: typer.Context,
    json: Json = False,
    workspace: Annotated[Path | None, typer.Option(help="The folder that holds MEMORY.md.")] = None,
    agent: Annotated[str, typer.Option(help="The agent whose memory to use.")] = "main",
    allow_out_of_bounds: Annotated[bool, typer.Option("--allow-out-of-bounds", hidden=True)] = False,
    _version: Annotated[
        bool,
        typer.Option("--version", "-V", callback=_print_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Memory and context for OpenClaw agents, in one SQLite file. Start with `engine demo`."""
    context.obj = Invocation(json, workspace, agent, allow_out_of_bounds)


def _callback(command: Command) -> Callable[..., None]:
    def run(context: typer.Context, json: bool, query_words: Sequence[str] = (), **arguments: object) -> None:
        invocation: Invocation = context.obj
        invocation.json |= json
        with invocation.engine(command.name) as engine:
            if query_words and arguments["query"] not in (None, command.parameters["query"].default):
                raise InputError("give the query either as words or with --query")
            if query_words:
                arguments["query"] = " ".join(query_words)
            if command.embeds:
                engine.runtime.embedder.waits_for_loading = True
                result = invoke_warm(engine.context, command, arguments, start=False)
            else:
                result = invoke(engine.context, command, arguments)
            invocation.finish(command.name, result)

    declared = [p for p in command.parameters.values() if p.name not in command.not_flags]
    takes_words = "query" in command.parameters and not command.arguments  # as in `engine recall boiler`
    if takes_words:
        declared = [
            replace(p, default=None) if p.name == "query" and p.default is REQUIRED else p for p in declared
        ]
    parameters = [
        inspect.Parameter("context", _KEYWORD, annotation=typer.Context),
        *([inspect.Parameter("query_words", _KEYWORD, annotation=QueryWords, default=None)] * takes_words),
        *(_parameter(p, is_argument=p.name in command.arguments) for p in declared),
        inspect.Parameter("json", _KEYWORD, annotation=Json, default=False),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(declared: Declared, *, is_argument: bool) -> inspect.Parameter:
    """Typer only collects the words. `invoke` converts and checks them, as it does for RPC."""
    kind: Any = str | None
    if declared.is_switch:
        kind = bool
    elif get_origin(declared.plain_type) is list:
        kind = list[str] | None
    if is_argument:
        source = typer.Argument(help=declared.help, metavar=declared.name.upper())
    else:
        source = typer.Option(
            declared.flag, help=declared.help, metavar="" if kind is bool else declared.placeholder
        )
    default = inspect.Parameter.empty if declared.default is REQUIRED else declared.default
    return inspect.Parameter(declared.name, _KEYWORD, annotation=Annotated[kind, source], default=default)
