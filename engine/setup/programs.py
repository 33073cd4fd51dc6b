"""Running other programs: openclaw, git, pip, the service manager."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from engine.errors import EngineError

ENGINE_COMMAND = [sys.executable, "-P", "-m", "engine"]  # -P: never an `engine` folder in the current one
QUOTED_CHARS = 800  # of a failing program's output; its reason comes last

Command = Sequence[str | Path]


def run(
    command: Command, env: Mapping[str, str], *, stdin: str = "", timeout: float = 300, check: bool = True
) -> subprocess.CompletedProcess[str]:
    """With `check`, the program must succeed."""
    name, env = " ".join([Path(command[0]).name, *map(str, command[1:3])]), {**env, "NO_COLOR": "1"}
    try:
        done = subprocess.run(
            command, env=env, input=stdin, capture_output=True, errors="replace", timeout=timeout
        )
    except subprocess.TimeoutExpired as error:
        raise EngineError(f"`{name}` gave no answer in {timeout:.0f} seconds") from error
    except OSError as error:
        raise EngineError(f"cannot run {command[0]}: {error.strerror}") from error
    if check and done.returncode:
        raise EngineError(f"`{name}` failed: {last_words(done)}")
    return done


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    """Why a program failed. Ours say so in a report, as `issues`."""
    with suppress(ValueError, KeyError, TypeError):
        return "; ".join(json.loads(done.stdout)["issues"])
    said = done.stderr.strip() or done.stdout.strip() or f"exit status {done.returncode}"
    return said[-QUOTED_CHARS:]


def version_in(text: str) -> tuple[int, ...]:
    """The first dotted number in a text, in a form that can be compared. Empty if there is none."""
    found = re.search(r"[0-9]+(?:\.[0-9]+)+", text)
    return tuple(map(int, found[0].split("."))) if found else ()
