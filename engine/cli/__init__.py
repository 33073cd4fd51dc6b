"""The command line. It is generated from `engine.commands`, and holds no logic of its own."""

import gc
import sys

_SINGLE_DASH_FLAGS = {"-mode", "-file", "-query"}  # spellings that Moon accepts


def main() -> None:
    # Imports make many objects and no garbage. Walking them would take a third of a short command's time.
    gc.disable()
    words = [f"-{word}" if word in _SINGLE_DASH_FLAGS else word for word in sys.argv[1:]]
    if _is_hook(words):  # it has no time to load typer, whose exit status 2 would also block the prompt
        from engine.warm.hook import run_hook

        return run_hook(words)
    from engine.cli.app import run_app

    return run_app(words)


def _is_hook(words: list[str]) -> bool:
    while words[:1] in (["--agent"], ["--workspace"]):
        words = words[2:]
    return words[:1] == ["hook"] and "--help" not in words
