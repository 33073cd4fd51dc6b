"""The plan that `update` follows."""

import json
import shlex
from functools import partial

from engine.errors import EngineError
from engine.settings import Settings
from engine.setup.backup.database import back_up, backup_path
from engine.setup.plan import SetupStep
from engine.setup.programs import ENGINE_COMMAND, attempt, last_words, run
from engine.setup.source import Installation, Release

TIMEOUT_SECS = 3600


def plan_upgrade(settings: Settings, current: Installation, release: Release) -> list[SetupStep]:
    plan = []
    if settings.database.exists():
        target = backup_path(settings.home, "before-update")
        plan.append(SetupStep(f"back up to {target}", partial(back_up, settings.database, target)))
    for command in current.upgrade_commands(release):
        plan.append(
            SetupStep(
                f"run `{shlex.join(command)}`", partial(run, command, settings.env, timeout=TIMEOUT_SECS)
            )
        )
    # `repair` is `install` with the choices made last time.
    plan.append(SetupStep("install the new version", partial(_run_new_version, settings, "repair")))
    plan.append(SetupStep("verify it", partial(_run_new_version, settings, "verify", "--strict")))
    return plan


def _run_new_version(settings: Settings, *arguments: str) -> None:
    """In a process of its own: this one still holds the old code."""
    done = attempt([*ENGINE_COMMAND, "--json", *arguments], settings.env, timeout=TIMEOUT_SECS)
    if done.returncode != 0:
        reported = done.stdout.startswith("{")
        raise EngineError("; ".join(json.loads(done.stdout)["issues"]) if reported else last_words(done))
