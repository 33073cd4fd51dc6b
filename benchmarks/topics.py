"""The files that the first day of cycles adds to a workspace, with `topic_files` on."""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.embeddings import default_model
from benchmarks.homes import environment
from benchmarks.suite import Cell, Options, Table
from engine import Engine

EXAMPLE = Path(__file__).parent.parent / "engine/example/workspace"
AFTER_REVIEW_IS_DUE = datetime(2026, 12, 1, 23, 30, tzinfo=UTC).timestamp()
SETTINGS = '[workspace]\ntopic_files = true\n[distill]\nresidential_timezone = "UTC"'
# `manual` offers review the model, and spares the cycle from embedding every note.
MODES = {"with the model": "manual", "with none": "off"}


def run(options: Options) -> list[Table]:
    default_model()
    real = sorted(options.data.glob("workspaces/*/")) if options.data and not options.quick else []
    rows: list[list[Cell]] = [
        [number, *(", ".join(_new_files(folder, mode)) or "none" for mode in MODES.values())]
        for number, folder in enumerate(real or [EXAMPLE], 1)
    ]
    return [Table("New files after the first cycle", ["Workspace", *MODES], rows)]


def _new_files(original: Path, mode: str) -> list[str]:
    with TemporaryDirectory() as folder:
        home, workspace = Path(folder), Path(folder, "workspace")
        shutil.copytree(original, workspace)
        before = set(workspace.rglob("*.*"))
        (home / "moon.toml").write_text(f'{SETTINGS}\n[embed]\nmode = "{mode}"')
        with Engine(
            home, workspace=workspace, environ=environment(home), clock=lambda: AFTER_REVIEW_IS_DUE
        ) as engine:
            engine.watch()
        return sorted(path.relative_to(workspace).as_posix() for path in set(workspace.rglob("*.*")) - before)
