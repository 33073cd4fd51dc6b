"""Where the folders that ship beside the code are: docs/, sql/, migrations/ and plugin/."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them at its top.
IS_CHECKOUT = not (_PACKAGE / "_data").is_dir()
_ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "_data"

EXAMPLE = _PACKAGE / "example"
DOCS = _ROOT / "docs"
SQL = _ROOT / "sql"
MIGRATIONS = _ROOT / "migrations"
PLUGIN = _ROOT / "plugin"
