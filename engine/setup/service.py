"""Autostart for `engine watch --daemon`: a launchd agent on macOS, a systemd user unit elsewhere."""

import errno
import os
import plistlib
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from engine.common.host_config import user_home
from engine.errors import InputError
from engine.setup.plan import SetupStep, set_aside, set_file
from engine.setup.programs import ENGINE_COMMAND, attempt, run

LABEL = "com.moon.watch"
UNIT = "moon-watch.service"
# A service starts with a bare environment. These say where the host, the settings and the model are.
PASSED_ON = (
    *("OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_PROFILE"),
    *("OPENCLAW_WORKSPACE", "OPENCLAW_WORKSPACE_DIR", "OPENCLAW_SESSIONS_DIR"),
    *("MOON_CONFIG_PATH", "MOON_LOGS_DIR", "TZ"),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "XDG_CACHE_HOME"),
)
BOOTSTRAP_PAUSES = (0.25, 0.5, 1, 2, 4, 8)  # seconds
WATCH_COMMAND = [*ENGINE_COMMAND, "watch", "--daemon"]
MARK = "Written by moon-engine"


class LoginService(ABC):
    def __init__(self, home: Path, env: Mapping[str, str]) -> None:
        self.home = home
        self.env = env

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def definition(self) -> bytes: ...

    @abstractmethod
    def start(self) -> None:
        """Start now and at each login; restart if running."""

    @abstractmethod
    def stop(self) -> None:
        """Stop now and for good. Not running is no failure."""

    @property
    def variables(self) -> dict[str, str]:
        return {"MOON_HOME": str(self.home)} | {
            name: self.env[name] for name in PASSED_ON if name in self.env
        }

    @property
    def is_ours(self) -> bool:
        return self.path.is_file() and MARK.encode() in self.path.read_bytes()

    @property
    def is_earlier_moons(self) -> bool:
        return self.path.is_file() and not self.is_ours

    def plan_start(self, *, restart: bool) -> list[SetupStep]:
        plan = set_file(self.path, self.definition(), f"write {self.path}")
        if plan or restart:
            plan.append(SetupStep("start the watcher, now and at each login", self.start, self.stop))
        return plan

    def plan_removal(self) -> list[SetupStep]:
        if not self.is_ours:
            return []
        stop = SetupStep("stop the watcher service", self.stop, self.start)
        return [stop, *set_file(self.path, None, f"remove {self.path}")]

    def plan_takeover(self) -> list[SetupStep]:
        if not self.is_earlier_moons:
            return []
        stop = SetupStep("stop the earlier Moon's watcher", self.stop, self.start)
        return [stop, *set_aside(self.path, "its service file")]


class Launchd(LoginService):
    @property
    def path(self) -> Path:
        return user_home(self.env) / "Library/LaunchAgents" / f"{LABEL}.plist"

    @property
    def log(self) -> Path:
        return user_home(self.env) / "Library/Logs" / f"{LABEL}.log"

    def definition(self) -> bytes:
        job = {
            "Comment": MARK,
            "Label": LABEL,
            "ProgramArguments": WATCH_COMMAND,
            "EnvironmentVariables": self.variables,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},  # so that `engine stop` is not undone
            "ProcessType": "Background",
            "StandardErrorPath": str(self.log),
            "Umask": 0o077,
        }
        return plistlib.dumps(job)

    def start(self) -> None:
        """`bootout` returns before the job is gone, and until then `bootstrap` fails with error 5."""
        self.stop()
        self.log.parent.mkdir(parents=True, exist_ok=True)
        bootstrap = ["launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.path)]
        for pause in BOOTSTRAP_PAUSES:
            if (status := attempt(bootstrap, self.env).returncode) == 0:
                return
            if status != errno.EIO:
                break
            time.sleep(pause)
        run(bootstrap, self.env)

    def stop(self) -> None:
        attempt(["launchctl", "bootout", f"gui/{os.getuid()}/{LABEL}"], self.env)


class Systemd(LoginService):
    @property
    def path(self) -> Path:
        config = Path(self.env.get("XDG_CONFIG_HOME") or user_home(self.env) / ".config")
        return config / "systemd/user" / UNIT

    def definition(self) -> bytes:
        command = " ".join(_systemd_word(word).replace("$", "$$") for word in WATCH_COMMAND)
        variables = " ".join(_systemd_word(f"{name}={value}") for name, value in self.variables.items())
        return (
            f"# {MARK}\n"
            "[Unit]\nDescription=Moon memory maintenance\n\n"
            f"[Service]\nExecStart={command}\nEnvironment={variables}\n"
            "Restart=on-failure\nRestartSec=10\nNice=10\n\n"
            "[Install]\nWantedBy=default.target\n"
        ).encode()

    def start(self) -> None:
        for arguments in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
            run(["systemctl", "--user", *arguments], self.env)

    def stop(self) -> None:
        attempt(["systemctl", "--user", "disable", "--now", UNIT], self.env)

    def plan_start(self, *, restart: bool) -> list[SetupStep]:
        if sys.platform == "win32":
            raise InputError("--autostart needs launchd or systemd; the gateway does the upkeep without it")
        return super().plan_start(restart=restart)


def watcher_service(home: Path, env: Mapping[str, str]) -> LoginService:
    return Launchd(home, env) if sys.platform == "darwin" else Systemd(home, env)


def _systemd_word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
    return f'"{escaped}"'
