"""What a link adds to a hook's whole process, through an sshd on loopback."""

import json
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import Corpus, questions
from benchmarks.homes import environment, temporary_home
from benchmarks.suite import QUICK_PASSAGES, Options, Table
from benchmarks.timing import interleaved
from engine.maintenance.resident import dismiss
from engine.setup.connecting import PROGRAM
from tests.front_ends.sshd import SSHD, Server

LOCAL, LINKED = "local", "linked"
WARM_UP = 10
# Recording is part of the cost. Embedding the prompts afterwards would only add noise.
SETTINGS = '[embed]\nmode = "manual"\n[clients]\npersonal_memory = true\n'


def run(options: Options) -> list[Table]:
    if not SSHD:
        return []
    size, count = (QUICK_PASSAGES, 10) if options.quick else (100_000, 100)
    prompts = questions(list(Corpus(options.cache).passages(min(size, 500))), WARM_UP + count)
    with temporary_home(size, options.cache) as local, TemporaryDirectory() as folder:
        server, laptop = Server(Path(folder, "server")), Path(folder, "laptop")
        laptop.mkdir()
        shutil.copy(local / "memory.db", server.home)
        for home in (local, laptop, server.home):
            (home / "moon.toml").write_text(SETTINGS, "utf-8")

        def output(home: Path, *words: object, stdin: str = "") -> bytes:
            env = environment(home) | {"PATH": f"{server.folder}/bin{os.pathsep}{os.environ['PATH']}"}
            command = [*PROGRAM, *map(str, words)]
            return subprocess.run(
                command, input=stdin.encode(), env=env, capture_output=True, check=True
            ).stdout

        def hook(home: Path, prompt: str) -> bytes:
            event = {
                "hook_event_name": "UserPromptSubmit",
                "session_id": prompt,
                "cwd": folder,
                "prompt": prompt,
            }
            return output(home, "hook", "codex", stdin=json.dumps(event))

        try:
            output(laptop, "link", "server", "--engine", server.engine, "--home", server.home)
            for home in (local, laptop):
                output(home, "recall", "to load the model")
            contenders = {LOCAL: partial(hook, local), LINKED: partial(hook, laptop)}
            interleaved(contenders, prompts[:WARM_UP])
            timings = interleaved(contenders, prompts[WARM_UP:])
        finally:
            dismiss(local)
            dismiss(laptop)
            server.stop()
    rows = [
        [name, timed.p50, timed.p95, timed.p50 / timings[LOCAL].p50, sum(map(bool, timed.results))]
        for name, timed in timings.items()
    ]
    return [Table(f"A hook, at {size:,} passages", ["memory", "p50 ms", "p95 ms", "ratio", "packets"], rows)]
