"""The Markdown-only skill for Codex: two files copied into its skills folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from engine.setup.clients.client_files import ClientFiles
from engine.setup.plan import SetupChanges, set_file

Changes = TypeVar("Changes", bound=SetupChanges)


def set_codex_skill(result: Changes, env: Mapping[str, str], *, is_wanted: bool) -> Changes:
    """Removing it takes its folder too, unless someone has added to that."""
    folder = ClientFiles.of("codex", env).hooks.with_name("skills") / "moon-engine-for-codex"
    for source in sorted(Path(__file__).with_name("codex_skill").glob("*.md")):
        content, verb = (source.read_bytes(), "write") if is_wanted else (None, "remove")
        result.follow(plan := set_file(target := folder / source.name, content, f"{verb} {target}"))
        result.details += [f"up to date: {target}"] if is_wanted and not plan else []
    if not result.dry_run and folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
    return result
