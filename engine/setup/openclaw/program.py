"""The `openclaw` command and its Node. Each call takes seconds, so callers batch their changes."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from engine.errors import EngineError, InputError
from engine.setup.programs import last_words, run, version_in

PLUGIN_ID = "moon"
_NODES = "Node 24.16 or a later 24, or Node 26.1 or later"


@dataclass(frozen=True)
class OpenClaw:
    program: str
    env: Mapping[str, str]

    @classmethod
    def find(cls, env: Mapping[str, str]) -> Self:
        named = env.get("OPENCLAW_BIN")
        program = shutil.which(named or "openclaw", path=env.get("PATH"))
        if program is None:
            cause = f"OPENCLAW_BIN names {named}, which is no program" if named else "openclaw is not on PATH"
            raise InputError(
                f"{cause}. Install OpenClaw or set OPENCLAW_BIN; `engine install --index-only` needs neither"
            )
        return cls(program, env)

    def run(self, *words: str | Path, stdin: str = "") -> str:
        return run([self.program, *words], self.env, stdin=stdin).stdout.strip()

    def patch(self, patch: Mapping[str, Any]) -> None:
        """Merge into the configuration; None deletes a key. The host writes nothing unless all is valid."""
        self.run("config", "patch", "--stdin", stdin=json.dumps(patch))

    def install_plugin(self, folder: Path) -> None:
        self.run("plugins", "install", folder, "--force", "--accept-capabilities")

    def uninstall_plugin(self) -> None:
        self.run("plugins", "uninstall", PLUGIN_ID, "--force")

    def validate(self) -> None:
        answer = self._ask("config", "validate")
        if not answer.get("valid"):
            faults = "; ".join(f"{fault['path']}: {fault['message']}" for fault in answer.get("issues", []))
            reason = faults or answer.get("error")
            raise EngineError(f"OpenClaw rejects its configuration ({reason}); see `openclaw doctor`")

    def check_plugin_loads(self) -> None:
        """Have the host load the plugin's code, as the gateway would."""
        answer = self._ask("plugins", "inspect", PLUGIN_ID, "--runtime")
        plugin = answer.get("plugin", {})
        if PLUGIN_ID not in plugin.get("contextEngineIds", []):
            reason = plugin.get("error") or answer.get("error") or f"its status is {plugin.get('status')}"
            raise EngineError(f"OpenClaw does not load the plugin: {reason}")

    def _ask(self, *arguments: str) -> dict[str, Any]:
        done = run([self.program, *arguments, "--json"], self.env, check=False)
        try:
            # Notices about the host's own migrations may come first.
            answer, _ = json.JSONDecoder().raw_decode(done.stdout, done.stdout.index("{"))
        except ValueError as error:
            raise EngineError(f"`openclaw {' '.join(arguments)}` failed: {last_words(done)}") from error
        return dict(answer)


def require_node(env: Mapping[str, str]) -> str:
    """Returns the Node's version, or raises an EngineError that says why OpenClaw cannot run on it."""
    program = shutil.which("node", path=env.get("PATH"))
    if program is None:
        raise EngineError(f"node is not on PATH; OpenClaw and the plugin need {_NODES}")
    printed = run([program, "--version"], env).stdout.strip()
    version = version_in(printed)
    if not ((24, 16) <= version < (25,) or version >= (26, 1)):
        fault = "too old" if version < (24, 16) else "not supported"
        raise EngineError(f"Node {printed} at {program} is {fault}; OpenClaw and the plugin need {_NODES}")
    return printed
