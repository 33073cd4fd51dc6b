"""Which checks `status`, `health` and `verify` run. None of them creates the database."""

from collections.abc import Callable
from dataclasses import dataclass

from peewee import fn

from engine.common.findings import Finding
from engine.common.host_config import HostConfig
from engine.errors import StoreError
from engine.settings import Settings
from engine.setup.checks import home_checks, host_checks
from engine.setup.checks.live_checks import live_checks, node_check
from engine.setup.checks.overview import Overview
from engine.setup.checks.workspace_checks import workspace_checks
from engine.setup.clients.client_files import connected_clients
from engine.setup.openclaw.wiring import our_plugin
from engine.setup.receipt import FILE_NAME
from engine.store.database import Store
from engine.store.pauses import WithheldMessage
from engine.store.snapshot import Check


@dataclass(frozen=True)
class Checkup:
    settings: Settings
    host: HostConfig
    open_store: Callable[[], Store]

    def status(self) -> tuple[list[Finding], Overview]:
        """Reads no more of the file than it shows, so its time does not grow with the file."""
        of_file, overview = self._read_file()
        return [*self._surroundings(), *of_file], overview

    def health(self, check: Check = "quick_check") -> list[Finding]:
        findings = [home_checks.file_check(self.settings, check)] if self.settings.database.exists() else []
        if all(finding.level == "ok" for finding in findings):
            findings += self._read_file()[0]
        return [*self._surroundings(), *findings]

    def verify(self) -> list[Finding]:
        findings = self.health("integrity_check")
        if plugin := our_plugin(self.host, self.settings.home):
            findings += live_checks(self.settings.env, self.host, plugin)
            findings += host_checks.tool_checks(self.host)
            findings += host_checks.privacy_advice(self.host)
            return findings
        findings.append(node_check(self.settings.env, "note"))  # without a host, nothing needs it yet
        if not (self.settings.home / FILE_NAME).exists() and not connected_clients(self.settings):
            findings.append(Finding("install", "failure", "nothing is installed yet", "engine install"))
        return findings

    def _surroundings(self) -> list[Finding]:
        return [
            *host_checks.wiring_checks(self.settings, self.host),
            *home_checks.folder_checks(self.settings),
        ]

    def _read_file(self) -> tuple[list[Finding], Overview]:
        if not self.settings.database.exists():
            return [Finding("database", "note", "none yet; the first turn or import creates it")], Overview()
        try:
            store = self.open_store()
            overview = Overview.of(store)
            findings = [
                *home_checks.search_checks(store, self.settings),
                *home_checks.watcher_checks(store, self.settings),
                *home_checks.pause_checks(store),
                *workspace_checks(store, self.settings.logs),
            ]
        except StoreError as error:  # its message names the fix
            return [Finding("database", "failure", str(error))], Overview()
        if our_plugin(self.host, self.settings.home) and not home_checks.spooled(self.settings):
            with store.reading():
                withheld_at = WithheldMessage.select(fn.max(WithheldMessage.at)).scalar()
            last_delivered_at = max(overview.stored.last_turn_at or 0, withheld_at or 0)
            findings.append(host_checks.bypass_check(self.host, last_delivered_at, overview.at))
        return findings, overview
