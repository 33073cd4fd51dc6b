"""The command line. Its commands are generated from `Engine`'s, and hold no logic of their own."""

import logging
import sys

from engine.cli.app import build_app

_SINGLE_DASH_FLAGS = {"-mode", "-file", "-query"}  # spellings that Moon accepts


def main() -> None:
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    words = [f"-{word}" if word in _SINGLE_DASH_FLAGS else word for word in sys.argv[1:]]
    build_app(words)(words)
