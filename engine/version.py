"""The release, which packaging reads from here, and where its docs/, sql/, migrations/ and plugin/ are."""

# ruff: noqa: PTH112, PTH120  # importing `pathlib` would add a fifth to the start of `engine mcp`

import os

VERSION = "0.1.0"

_PACKAGE = os.path.dirname(__file__)
IS_CHECKOUT = not os.path.isdir(f"{_PACKAGE}/_data")  # a wheel carries them inside the package
DATA = os.path.dirname(_PACKAGE) if IS_CHECKOUT else f"{_PACKAGE}/_data"
