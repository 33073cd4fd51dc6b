"""The Node on PATH, which runs both OpenClaw and the plugin."""

import shutil
from collections.abc import Mapping

from engine.errors import EngineError
from engine.setup.programs import run, version_in

NEEDED = "Node 24.16 or a later 24, or Node 26.1 or later"


def require_node(env: Mapping[str, str]) -> str:
    """Returns the Node's version, or raises an EngineError that says why OpenClaw cannot run on it."""
    program = shutil.which("node", path=env.get("PATH"))
    if program is None:
        raise EngineError(f"node is not on PATH; OpenClaw and the plugin need {NEEDED}")
    printed = run([program, "--version"], env).strip()
    version = version_in(printed)
    if not ((24, 16) <= version < (25,) or version >= (26, 1)):
        fault = "too old" if version < (24, 16) else "not supported"
        raise EngineError(f"Node {printed} at {program} is {fault}; OpenClaw and the plugin need {NEEDED}")
    return printed
