"""Runs a command in the warm engine, which has the embedding model loaded, where there is one."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

import msgspec

from engine.commands.registry import Command, invoke
from engine.common.report import Result
from engine.context import Context
from engine.errors import EngineError, InputError
from engine.frontends.warm.client import exchange


def invoke_warm(
    context: Context, command: Command, arguments: Mapping[str, object], *, start: bool
) -> Result:
    """Gives what `invoke` would. With no warm engine, and none to be started, it is `invoke`."""
    workspace = context.caller.workspace or context.settings.env.get("OPENCLAW_WORKSPACE")
    caller = replace(context.caller, workspace=Path(workspace).expanduser().absolute() if workspace else None)
    params = asdict(caller)
    for name, value in arguments.items():
        if value is not None:  # the engine is in another folder
            is_path = command.parameters[name].plain_type is Path
            params[name] = Path(str(value)).expanduser().absolute() if is_path else value
    call = json.dumps({"method": command.name, "params": params}, default=str)
    reply = exchange(str(context.settings.home), call, None, start=start)
    if reply is None:
        return invoke(context, command, arguments)
    report = json.loads(reply)
    if "error" in report:
        raise (InputError if report["is_callers_fault"] else EngineError)(report["error"])
    fields = report["data"] | {"details": report["details"], "issues": report["issues"]}
    result: Result = msgspec.convert(fields, command.function.__annotations__["return"])
    return result
