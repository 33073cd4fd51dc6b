from dataclasses import dataclass
from typing import Annotated, Literal

from engine.commands import DryRun
from engine.context import Context
from engine.host.changes import SetupChanges
from engine.host.source import Installation
from engine.host.update import plan_upgrade
from engine.registry import command


@dataclass(kw_only=True)
class Updated(SetupChanges):
    installed: str
    latest: str
    available: bool


@command("Set-up", "update --check", "update --channel main", only="cli")
def update(
    context: Context,
    *,
    check: Annotated[bool, "Only say whether there is an update."] = False,
    dry_run: DryRun = False,
    channel: Annotated[Literal["stable", "main"], "The highest release, or the main branch."] = "stable",
) -> Updated:
    """Back up, upgrade from where the package came from, then install and verify again."""
    current = Installation.current()
    release = current.latest(channel, context.settings.env)
    result = Updated(dry_run, installed=current.version, latest=release.name, available=release.is_newer)
    verdict = "an update is available" if release.is_newer else "up to date"
    result.details.append(f"{verdict}: installed {current.version}, latest {release.name}")
    if release.is_newer and not check:
        context.runtime.close()
        result.follow(plan_upgrade(context.settings, current, release))
    return result
