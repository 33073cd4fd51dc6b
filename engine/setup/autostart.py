"""What happens at each login: a service runs `engine watch --daemon`, and the shell learns of the home."""

import errno
import os
import plistlib
import re
import shlex
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engine.common.host_config import user_home
from engine.setup.plan import SetupStep, set_aside, set_file
from engine.setup.programs import ENGINE_COMMAND, run

LABEL, UNIT = "com.moon.watch", "moon-watch.service"
MARK = "Written by moon-engine"
BOOTSTRAP_PAUSES = (0.25, 0.5, 1, 2, 4, 8)  # seconds
_WATCH = [*ENGINE_COMMAND, "watch", "--daemon"]
# A service starts with a bare environment. These say where the host, the settings and the model are.
_PASSED_ON = (
    *("OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_PROFILE"),
    *("OPENCLAW_WORKSPACE", "OPENCLAW_WORKSPACE_DIR", "OPENCLAW_SESSIONS_DIR", "MOON_CONFIG_PATH"),
    *("MOON_LOGS_DIR", "TZ", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "XDG_CACHE_HOME"),
)

_BEGIN, _END = b"# >>> moon-engine >>>", b"# <<< moon-engine <<<"
_BLOCK = re.compile(rb"^%b\r?\n(?:(?!# >>>).*\n){0,4}?%b\r?\n?" % (_BEGIN, _END), re.MULTILINE)
# A shell reads the first of its profiles that exists.
_PROFILES = {
    "zsh": [".zprofile"],
    "bash": [".bash_profile", ".bash_login", ".profile"],
    "fish": [".config/fish/config.fish"],
}


@dataclass(frozen=True)
class Service:
    path: Path
    definition: bytes
    start: Callable[[], object]  # now and at each login, and again if it is running
    stop: Callable[[], object]  # for good; that it is not running is no failure

    @property
    def is_ours(self) -> bool:
        return self.path.is_file() and MARK.encode() in self.path.read_bytes()

    @property
    def is_foreign(self) -> bool:
        """An earlier system had a service of this name."""
        return self.path.is_file() and not self.is_ours

    def plan(self, *, is_wanted: bool, restart: bool = False) -> list[SetupStep]:
        stop = SetupStep("stop the watcher service", self.stop, self.start)
        plan = [stop, *set_aside(self.path, "the earlier service")] if self.is_foreign else []
        if not is_wanted:
            return [stop, *set_file(self.path, None, f"remove {self.path}")] if self.is_ours else plan
        plan += set_file(self.path, self.definition, f"write {self.path}")
        start = SetupStep("start the watcher, now and at each login", self.start, self.stop)
        return [*plan, start] if plan or restart else []


def watcher_service(home: Path, env: Mapping[str, str]) -> Service:
    return launchd(home, env) if sys.platform == "darwin" else systemd(home, env)


def launchd(home: Path, env: Mapping[str, str]) -> Service:
    library, domain = user_home(env) / "Library", f"gui/{os.getuid()}"
    path, log = library / f"LaunchAgents/{LABEL}.plist", library / f"Logs/{LABEL}.log"
    job = {
        "Comment": MARK,
        "Label": LABEL,
        "ProgramArguments": _WATCH,
        "EnvironmentVariables": _variables(home, env),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},  # so that `engine stop` is not undone
        "ProcessType": "Background",
        "StandardErrorPath": str(log),
        "Umask": 0o077,
    }
    stop = partial(run, ["launchctl", "bootout", f"{domain}/{LABEL}"], env, check=False)

    def start() -> None:
        """`bootout` returns before the job is gone, and until then `bootstrap` fails with error 5."""
        stop()
        log.parent.mkdir(parents=True, exist_ok=True)
        bootstrap = partial(run, ["launchctl", "bootstrap", domain, path], env)
        for pause in BOOTSTRAP_PAUSES:
            if not (status := bootstrap(check=False).returncode):
                return
            time.sleep(pause if status == errno.EIO else 0)
        bootstrap()

    return Service(path, plistlib.dumps(job), start, stop)


def systemd(home: Path, env: Mapping[str, str]) -> Service:
    command = " ".join(_systemd_word(word).replace("$", "$$") for word in _WATCH)
    variables = " ".join(_systemd_word(f"{name}={value}") for name, value in _variables(home, env).items())
    unit = (
        f"# {MARK}\n[Unit]\nDescription=Moon memory maintenance\n\n"
        f"[Service]\nExecStart={command}\nEnvironment={variables}\n"
        "Restart=on-failure\nRestartSec=10\nNice=10\n\n[Install]\nWantedBy=default.target\n"
    )

    def start() -> None:
        for words in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
            run(["systemctl", "--user", *words], env)

    path = Path(env.get("XDG_CONFIG_HOME") or user_home(env) / ".config", "systemd/user", UNIT)
    stop = partial(run, ["systemctl", "--user", "disable", "--now", UNIT], env, check=False)
    return Service(path, unit.encode(), start, stop)


def _variables(home: Path, env: Mapping[str, str]) -> dict[str, str]:
    return {"MOON_HOME": str(home)} | {name: env[name] for name in _PASSED_ON if name in env}


def _systemd_word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
    return f'"{escaped}"'


def plan_shell_block(home: Path, env: Mapping[str, str]) -> list[SetupStep]:
    names = _PROFILES.get(Path(env.get("SHELL", "")).name, [".profile"])
    profile = user_home(env) / next((name for name in names if (user_home(env) / name).exists()), names[-1])
    text = profile.read_bytes() if profile.is_file() else b""
    block = b"\n".join([_BEGIN, _export(home), _END, b""])
    updated, found = _BLOCK.subn(lambda _: block, text)
    appended = text + (b"\n" if text and not text.endswith(b"\n") else b"") + block
    return set_file(profile, updated if found else appended, f"export MOON_HOME in {profile}")


def plan_shell_block_removal(home: Path, env: Mapping[str, str]) -> list[SetupStep]:
    """Looks in every profile: the user may have changed shells since."""
    plan = []
    for profile in (user_home(env) / name for names in _PROFILES.values() for name in names):
        text = profile.read_bytes() if profile.is_file() else b""
        if any(_export(home) in block.splitlines() for block in _BLOCK.findall(text)):
            rest = _BLOCK.sub(b"", text) or (b"" if profile.is_symlink() else None)
            plan += set_file(profile, rest, f"remove the MOON_HOME block from {profile}")
    return plan


def _export(home: Path) -> bytes:
    return os.fsencode(f"export MOON_HOME={shlex.quote(str(home))}")
