from dataclasses import dataclass
from pathlib import Path

from engine.commands.health import Checked, checkup
from engine.context import Context
from engine.host.overview import Overview
from engine.host.settings_view import keys
from engine.registry import command
from engine.report import Table
from engine.version import VERSION


@dataclass(kw_only=True)
class Status(Checked):
    version: str
    home: Path
    overview: Overview
    keys: dict[str, str]  # masked

    def show(self) -> list[str | Table]:
        return [*self.details, *self.overview.tables()]


@command("Set-up", "status")
def status(context: Context) -> Status:
    """Show what is stored, how full the windows are, and packet sizes and latency."""
    home = context.settings.home
    findings, overview = checkup(context).status()
    status = Status(version=VERSION, home=home, overview=overview, keys=keys(context.settings))
    status.details += [f"moon-engine {VERSION} in {home}", *overview.lines()]
    status.details += [f"key: {name}={masked}" for name, masked in status.keys.items()]
    status.add(findings)
    return status
