"""Calls that waited in the home's spool/ because no engine was there to take them."""

import json
from pathlib import Path

from engine.commands.registry import find_command, invoke_with_caller
from engine.context import Caller, Context
from engine.errors import InputError


def deliver_spool(context: Context) -> list[Path]:
    """Runs the waiting calls, oldest first. Returns the files that could not be delivered."""
    stuck = []
    for file in sorted((context.settings.home / "spool").glob("*.json")):
        try:
            _deliver(Context(context.runtime, Caller()), json.loads(file.read_bytes()))
            file.unlink()
        except FileNotFoundError:
            continue  # the plugin has just delivered it
        except (OSError, ValueError):
            stuck.append(file)
    return stuck


def _deliver(context: Context, call: object) -> None:
    match call:
        case {"method": str(method), "params": dict(params)}:
            if (command := find_command(method, "rpc")) and command.ordered:
                invoke_with_caller(context, command, params)
                return
    raise InputError("not a spooled call")
