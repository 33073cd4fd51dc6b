"""A command as a JSON-RPC call, at both ends: its method is the command, and its result the report."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import get_args

import msgspec

from engine import errors
from engine.clients.places import place_of
from engine.commands.registry import Command, find_command, invoke, invoke_with_caller
from engine.common.report import Result
from engine.context import Context
from engine.errors import InputError, InvalidArguments
from engine.frontends import rpc
from engine.frontends.client import exchange
from engine.seeds.names import with_moons_details


def run_call(context: Context, method: str, params: rpc.Message) -> rpc.Message:
    """A request that the command refuses gets a report too, which names the kind of refusal."""
    if not (command := find_command(method, "rpc")):
        raise rpc.UnknownMethod(method)
    try:
        return with_moons_details(invoke_with_caller(context, command, params).report(command.name))
    except InvalidArguments:
        raise
    except InputError as error:
        return Result(issues=[str(error)]).report(command.name) | {"data": {"refused": type(error).__name__}}


def as_call(context: Context, command: Command, arguments: Mapping[str, object]) -> rpc.Message:
    """Says all that another process, which has another current folder, needs to run a command."""
    workspace = context.caller.workspace or context.settings.env.get("OPENCLAW_WORKSPACE")
    caller = replace(context.caller, workspace=Path(workspace).expanduser().absolute() if workspace else None)
    if not caller.place and not context.runtime.relay:
        with suppress(FileNotFoundError):  # the current folder has been removed
            caller = replace(caller, place=asdict(place_of(Path.cwd())))
    params = {name: value for name, value in asdict(caller).items() if value is not None}
    for name, value in arguments.items():
        if value is not None:
            is_path = name in command.parameters and command.parameters[name].plain_type is Path
            params[name] = Path(str(value)).expanduser().absolute() if is_path else value
    params = msgspec.to_builtins(params, enc_hook=str)
    return {"jsonrpc": "2.0", "id": 1, "method": command.name, "params": params}


def as_result(command: Command, reply: rpc.Message) -> Result:
    """Gives, or raises, what `invoke` did at the other end."""
    report = rpc.result_of(reply)
    if refusal := report["data"].get("refused"):
        raise getattr(errors, refusal, InputError)(report["issues"][0])
    given = report["data"] | {"details": report["details"], "issues": report["issues"]}
    returned = command.function.__annotations__["return"]
    kinds: tuple[type[Result], ...] = get_args(returned) or (returned,)
    kind = next((kind for kind in kinds if {field.name for field in fields(kind)} == set(given)), Result)
    return msgspec.convert(given, kind, dec_hook=lambda made, value: made(value))


def invoke_warm(context: Context, command: Command, arguments: rpc.Message, *, start: bool) -> Result:
    """Runs a command in the warm engine, which has the embedding model loaded. With none, it is `invoke`."""
    reply = exchange(str(context.settings.home), as_call(context, command, arguments), start=start)
    return invoke(context, command, arguments) if reply is None else as_result(command, reply)
