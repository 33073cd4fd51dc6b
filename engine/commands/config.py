from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from engine.context import Context
from engine.host import settings_view
from engine.registry import command
from engine.report import Result, Table


@dataclass
class Configuration(Result):
    paths: dict[str, Path]
    retired: dict[str, str]
    values: dict[str, object] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # keys are masked

    def show(self) -> Iterator[str | Table]:
        yield from self.details
        if self.values:
            yield Table(("setting", "value"), list(self.values.items()))
            yield Table(("variable", "value"), list(self.variables.items()))


@command("Set-up", "config --show")
def config(
    context: Context, *, show: Annotated[bool, "List every value in force, with keys masked."] = False
) -> Configuration:
    """Check the settings, and say where they come from and which are no longer needed."""
    settings = context.settings
    paths = {
        "home": settings.home,
        "settings": settings.config_path,
        "environment": settings.home / ".env",
        "database": settings.database,
        "openclaw": context.host_config.path,
    }
    result = Configuration(paths, dict(settings.retired))
    result.details += [
        f"{name}: {path}{'' if path.exists() else ' (absent)'}" for name, path in paths.items()
    ]
    result.details += [f"no longer needed: {name} ({why})" for name, why in settings.retired.items()]
    if show:
        result.values, result.variables = (
            settings_view.values(settings),
            settings_view.variables(settings),
        )
    return result
