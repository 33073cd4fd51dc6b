"""The managed block in the login shell's profile, which tells later shells where the home is."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from engine.common.host_config import user_home
from engine.setup.plan import SetupStep, set_file

BEGIN = b"# >>> moon-engine >>>"
END = b"# <<< moon-engine <<<"
BLOCK = re.compile(rb"^%b\r?\n(?:(?!# >>>).*\n){0,4}?%b\r?\n?" % (BEGIN, END), re.MULTILINE)

# A shell reads the first of its profiles that exists.
PROFILES = {
    "zsh": [".zprofile"],
    "bash": [".bash_profile", ".bash_login", ".profile"],
    "fish": [".config/fish/config.fish"],
    "sh": [".profile"],
}


def plan_block(home: Path, env: Mapping[str, str]) -> list[SetupStep]:
    profile = _login_profile(env)
    text = profile.read_bytes() if profile.is_file() else b""
    block = b"\n".join([BEGIN, _export(home), END, b""])
    if BLOCK.search(text):
        updated = BLOCK.sub(lambda _: block, text)
    else:
        updated = text + (b"\n" if text and not text.endswith(b"\n") else b"") + block
    return set_file(profile, updated, f"export MOON_HOME in {profile}")


def plan_block_removal(home: Path, env: Mapping[str, str]) -> list[SetupStep]:
    """Look in every profile: the user may have changed shells since."""
    names = sorted({name for names in PROFILES.values() for name in names})
    plan = []
    for profile in (user_home(env) / name for name in names):
        text = profile.read_bytes() if profile.is_file() else b""
        if any(_export(home) in block.splitlines() for block in BLOCK.findall(text)):
            rest = BLOCK.sub(b"", text)
            keep = rest or profile.is_symlink()
            plan += set_file(profile, rest if keep else None, f"remove the MOON_HOME block from {profile}")
    return plan


def _export(home: Path) -> bytes:
    return os.fsencode(f"export MOON_HOME={shlex.quote(str(home))}")


def _login_profile(env: Mapping[str, str]) -> Path:
    names = PROFILES.get(Path(env.get("SHELL", "")).name, PROFILES["sh"])
    profiles = [user_home(env) / name for name in names]
    return next((profile for profile in profiles if profile.exists()), profiles[-1])
