"""Builds the typer program from the commands' own declarations."""

import gc
import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from typer.core import TyperCommand, TyperGroup

from engine.commands.registry import FAMILIES, Command, all_commands, find_command, invoke, method_names
from engine.common.declared import REQUIRED, Declared, flag_of
from engine.errors import InputError
from engine.frontends.calls import invoke_warm
from engine.frontends.hook import run_hook
from engine.frontends.mcp import serve as serve_mcp
from engine.frontends.terminal.output import OVERVIEW, Invocation, every_command
from engine.seeds import names as seeds
from engine.version import VERSION

Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
Idle = Annotated[bool, typer.Option(*seeds.IDLE_FLAGS, hidden=True)]
CommandWords = Annotated[list[str] | None, typer.Argument(metavar="COMMAND", help="The one to explain.")]
Client = Annotated[
    Literal["claude-code", "codex"] | None,
    typer.Option(metavar="claude-code|codex", help="Act within this folder's project, as its hooks do."),
]
_NEED_NO_COMMAND = {"serve", "help", "--help", "--version", "-V"}
_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_group = partial(typer.Typer, rich_markup_mode=None, no_args_is_help=True)


class _Program(TyperGroup):
    def format_help(self, _context: Any, formatter: Any) -> None:
        formatter.write(OVERVIEW)


class _Command(TyperCommand):
    """Names a parameter as a manual does. Typer would add its Python type and its earlier names."""

    def format_options(self, context: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"argument": [], "option": []}
        for parameter in self.get_params(context):
            if record := parameter.get_help_record(context):
                kind, metavar = parameter.param_type_name, parameter.metavar or ""
                shown = metavar if kind == "argument" else f"{parameter.opts[0]} {metavar}"
                sections[kind].append((shown, record[1]))
        for kind, records in sections.items():
            if records:
                with formatter.section(f"{kind.title()}s"):
                    formatter.write_dl(records)


def help(context: typer.Context, command: CommandWords = None) -> None:
    """List every command, or explain one."""
    if command:
        build_app(command)([*command, "--help"], prog_name=context.find_root().info_name)
    typer.echo("\n".join(every_command()))


def serve(
    context: typer.Context,
    maintain: Annotated[bool, typer.Option("--maintain", help="Do the maintenance too.")] = False,
    role: Annotated[Literal["client", "daemon"] | None, typer.Option("--as", hidden=True)] = None,
) -> None:
    """Answer JSON-RPC 2.0 on stdio, one object a line, until the input ends. The plugin runs this."""
    from engine.frontends.server import Server  # slow to import, and no other command needs it

    with context.obj.engine("serve") as engine:
        server = Server(engine.context)
        if role:
            os.chdir("/")  # or it would hold the project's folder for as long as it runs
            with suppress(InputError):  # another engine was first
                server.serve_socket(role)
            return
        # Streams of our own: a stray print must not enter the protocol, nor a blocked read hold up the exit.
        requests, replies = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), sys.stdout.buffer
        sys.stdout = sys.stderr
        server.serve_stdio(requests, replies, is_gateway=maintain)


def mcp(context: typer.Context, client: Client = None) -> None:
    """Serve the agent's memory tools to Codex, Claude Code or any other MCP client, on stdio."""
    serve_mcp(client, context.obj.agent, str(context.obj.workspace or ""))


def hook(client: Annotated[str, typer.Argument(metavar="CLIENT", help="claude-code or codex.")] = "") -> None:
    """Take a coding client's event on stdin, and print its packet. `connect` has the client run this."""
    run_hook(client)


def run_app(words: list[str]) -> None:
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 2 if words[position] in ("--agent", "--workspace") else 1
    app = build_app(words[position:] or words)
    gc.freeze()
    gc.enable()
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # memory is in any script, in any locale
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    app(words)


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """Given the words from a command's name on, it builds only that command, which starts faster."""
    app = _group(cls=_Program, pretty_exceptions_enable=False)
    app.callback()(_global_flags)
    offered = _family_of("recall" if words[0] == "search" else words[0]) if words else []
    if not offered and not _NEED_NO_COMMAND.intersection(words[:1]):
        offered = [command for command in all_commands() if command.only != "rpc"]
    families = {name: _group() for name in FAMILIES}
    for command in offered:
        family, _, action = command.name.partition(" ")
        examples = "\n".join(f"  engine {example}" for example in command.examples)
        # \b keeps the lines as they are.
        texts: dict[str, Any] = {"help": command.help, "epilog": examples and f"\b\nExamples:\n{examples}"}
        if family in families and not action:  # as `agenda` is, beside `agenda done`
            alone = partial(families[family].callback, invoke_without_command=True, no_args_is_help=False)
            alone(subcommand_metavar="[COMMAND]", **texts)(_callback(command))
        else:
            for name in ["recall", "search"] if family == "recall" else [action or family]:
                families.get(family, app).command(name, cls=_Command, **texts)(_callback(command))
    for family, group in families.items():
        app.add_typer(group, name=family)
    for own in (serve, mcp, hook, help):
        app.command(cls=_Command)(own)
    return app


def _family_of(word: str) -> list[Command]:
    """Loads the command of this name, or those of a family such as `lesson`."""
    prefix = f"{word.replace('-', '_')}_"
    found = (find_command(name, "cli") for name in method_names() if f"{name}_".startswith(prefix))
    return [command for command in found if command and command.name.split()[0] == word]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"moon-engine {VERSION}")
        raise typer.Exit


def _global_flags(
    context: typer.Context,
    json: Json = False,
    workspace: Annotated[Path | None, typer.Option(help="The folder that holds MEMORY.md.")] = None,
    agent: Annotated[str, typer.Option(help="The agent whose memory to use.")] = "main",
    _idle: Idle = False,
    _version: Annotated[bool, typer.Option("--version", "-V", callback=_print_version)] = False,
) -> None:
    context.obj = Invocation(json, workspace, agent)


def _callback(command: Command) -> Callable[..., None]:
    def run(context: typer.Context, json: bool, _idle: bool, **given: Any) -> None:
        invocation: Invocation = context.obj
        invocation.json |= json
        if context.invoked_subcommand:
            return
        with invocation.engine(command.name) as engine:
            for name in command.arguments:
                if (words := given.pop(f"{name}_words")) and given[name]:
                    raise InputError(f"give the {name} either as words or with {flag_of(name)}")
                given[name] = " ".join(words) if isinstance(words, list) else words or given[name]
            if command.embeds:
                engine.runtime.embedder.waits_for_loading = True
                result = invoke_warm(engine.context, command, given, start=False)
            else:
                result = invoke(engine.context, command, given)
            invocation.finish(command.name, result)

    offered = [each for name, each in command.parameters.items() if name not in command.not_flags]
    specs = [("context", typer.Context, REQUIRED), *(spec for it in offered for spec in _specs(command, it))]
    specs += [("json", Json, False), ("_idle", Idle, False)]
    parameters = [inspect.Parameter(name, _KEYWORD, annotation=kind, default=it) for name, kind, it in specs]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {name: kind for name, kind, _ in specs}
    return run


def _specs(command: Command, declared: Declared) -> Iterator[tuple[str, Any, Any]]:
    """Names, types and defaults for typer, which only collects words. `invoke` converts and checks them."""
    name, is_argument = declared.name, declared.name in command.arguments
    if is_argument:  # the last needs no quotes, as in `engine forget my old address`
        kind: Any = list[str] | None if name == command.arguments[-1] else str | None
        yield f"{name}_words", Annotated[kind, typer.Argument(help=declared.help, metavar=name.upper())], None
    option = typer.Option(
        flag_of(name),
        *seeds.earlier_flags(name),
        help=declared.help,
        metavar="" if declared.is_switch else declared.placeholder,
        hidden=is_argument or name in seeds.UNLISTED,
    )
    kind = bool if declared.is_switch else list[str] | None if declared.is_list else str | None
    yield name, Annotated[kind, option], None if is_argument else declared.default
