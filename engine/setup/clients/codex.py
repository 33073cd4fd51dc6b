"""The Markdown-only skill for Codex: two files copied into its skills folder."""

from collections.abc import Mapping
from pathlib import Path

SKILL_NAME = "moon-engine-for-codex"
_SOURCE = Path(__file__).with_name("codex_skill")


def install_codex_skill(env: Mapping[str, str], *, dry_run: bool = False) -> list[str]:
    """Write the files that are missing or out of date, and say what happened to each."""
    details = []
    for source, target in _skill_files(env):
        content = source.read_bytes()
        if target.is_file() and target.read_bytes() == content:
            details.append(f"up to date: {target}")
        elif dry_run:
            details.append(f"would write {target}")
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            details.append(f"wrote {target}")
    return details


def uninstall_codex_skill(env: Mapping[str, str], *, dry_run: bool = False) -> list[str]:
    """Remove our files, and their folder unless someone has added to it."""
    installed = [target for _, target in _skill_files(env) if target.is_file()]
    if dry_run:
        return [f"would remove {target}" for target in installed]
    for target in installed:
        target.unlink()
    if installed and not any(_skill_folder(env).iterdir()):
        _skill_folder(env).rmdir()
    return [f"removed {target}" for target in installed]


def _skill_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or "~/.codex").expanduser() / "skills" / SKILL_NAME


def _skill_files(env: Mapping[str, str]) -> list[tuple[Path, Path]]:
    return [(source, _skill_folder(env) / source.name) for source in sorted(_SOURCE.glob("*.md"))]
