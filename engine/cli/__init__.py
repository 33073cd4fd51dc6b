"""The command line. It is generated from `engine.commands`, and holds no logic of its own."""

import gc
import logging
import sys
from io import TextIOWrapper
from typing import cast

_SINGLE_DASH_FLAGS = {"-mode", "-file", "-query"}  # spellings that Moon accepts


def main() -> None:
    # Imports make many objects and no garbage. Walking them would take a third of a short command's time.
    gc.disable()
    from engine.cli.app import build_app

    words = [f"-{word}" if word in _SINGLE_DASH_FLAGS else word for word in sys.argv[1:]]
    app = build_app(words)
    gc.freeze()
    gc.enable()
    cast(TextIOWrapper, sys.stdout).reconfigure(
        encoding="utf-8"
    )  # memory is in any script, whatever the locale
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    app(words)
