from engine.maintenance.resident import dismiss, resident
from engine.maintenance.resident import require_installed as require_installed
from engine.settings import Settings

ON_DEMAND = "on-demand"


def daemon_pid(settings: Settings, name: str = "") -> int | None:
    found = resident(settings.home)
    return found.pid if found and found.kind == ("client" if name else "daemon") else None


def stop_daemon(settings: Settings, name: str = "") -> None:
    dismiss(settings.home)
