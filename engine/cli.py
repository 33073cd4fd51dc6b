"""The program's entry point. The hooks that `connect` has written name it, so it stays here."""

import gc
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage. Walking them would take a third of a short command's time.
    gc.disable()
    words = sys.argv[1:]
    # Two commands do without typer. Clients will not wait for it, and its exit status 2 blocks a prompt.
    flags, rest = _leading_flags(words)
    match rest:
        case ["hook", *client] if "--help" not in client:
            from engine.frontends.hook import run_hook

            run_hook(" ".join(client), **flags)
            os._exit(0)  # its output is flushed, and Python's tidying up would add an eighth to its time
        case ["mcp"] | ["mcp", "--client", "claude-code" | "codex"]:
            from engine.frontends.mcp import serve

            gc.enable()
            serve(rest[2] if rest[1:] else None, **flags)
        case _:
            from engine.frontends.terminal.app import run_app

            run_app(words)


def _leading_flags(words: list[str]) -> tuple[dict[str, str], list[str]]:
    flags = {}
    while len(words) > 1 and words[0] in ("--agent", "--workspace"):
        flags[words[0][2:]], words = words[1], words[2:]
    return flags, words
