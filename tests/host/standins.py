"""Stand-ins for programs that are too slow to break on purpose, or must never run for real in a test.

Run as `python standins.py NAME ARGUMENTS`. The `openclaw` here does what the real one was seen to do;
test_real_host.py holds the same commands against the real one.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pyjson5


def place(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" "{__file__}" {name} "$@"\n')
        (folder / name).chmod(0o755)


def patched(config, patch):
    for key, value in patch.items():
        if value is None:
            config.pop(key, None)
        else:
            config[key] = patched(config.get(key, {}), value) if isinstance(value, dict) else value
    return config


def openclaw(arguments):
    state = Path(os.environ["OPENCLAW_STATE_DIR"])
    path, plugin = state / "openclaw.json", state / "extensions/moon"
    config = pyjson5.decode(path.read_text("utf-8-sig"))
    valid = "memorySearch" not in config.get("agents", {}).get("defaults", {})
    match arguments:
        case ["--version"]:
            return print(f"OpenClaw {os.environ.get('STANDIN_VERSION', '2026.9.6')} (0123abc)")
        case ["config", "validate", *_]:
            issues = [] if valid else [{"path": "agents.defaults", "message": "Unrecognized key"}]
            return print(json.dumps({"valid": valid, "issues": issues}))
        case _ if not valid:
            sys.exit("OpenClaw config is invalid")
        case ["plugins", "inspect", *_]:
            return print(json.dumps({"plugin": {"contextEngineIds": ["moon"]}}))
        case ["config", "patch", *_]:
            patch = json.load(sys.stdin)
        case ["plugins", "install", source, *_]:
            shutil.rmtree(plugin, ignore_errors=True)
            shutil.copytree(source, plugin)
            slots = {"contextEngine": "moon", "memory": "moon"}
            patch = {"plugins": {"slots": slots, "entries": {"moon": {"enabled": True}}}}
        case ["plugins", "uninstall", *_]:
            shutil.rmtree(plugin)
            config["plugins"]["entries"]["moon"] = {"enabled": False}
            patch = {
                "plugins": {"slots": {k: None for k, v in config["plugins"]["slots"].items() if v == "moon"}}
            }
    return path.write_text(json.dumps(patched(config, patch)))


if __name__ == "__main__":
    call = " ".join(sys.argv[1:])
    with Path(os.environ["STANDIN_LOG"]).open("a") as log:
        print(call, file=log)
    if call.startswith(os.environ.get("STANDIN_FAILS") or "nothing"):
        sys.exit("it went wrong")
    earlier = Path(os.environ["STANDIN_LOG"]).read_text().count("launchctl bootstrap")
    if call.startswith("launchctl bootstrap") and earlier <= int(os.environ.get("STANDIN_BUSY", 0)):
        sys.exit(5)  # the job that was booted out is not gone yet
    if sys.argv[1] == "openclaw":
        openclaw(sys.argv[2:])
