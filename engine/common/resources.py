"""The folders that ship beside the code."""

from pathlib import Path

from engine.version import DATA

EXAMPLE = Path(__file__).parents[1] / "example"
DOCS, SQL, MIGRATIONS, PLUGIN = (Path(DATA, name) for name in ("docs", "sql", "migrations", "plugin"))
