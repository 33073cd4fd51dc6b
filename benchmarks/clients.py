"""What a coding client waits for: a hook's whole process, and the MCP server's first answers."""

import json
import subprocess
import sys

from benchmarks.corpus import questions
from benchmarks.filler import Filler
from benchmarks.homes import environment, open_engine, temporary_home
from benchmarks.suite import Options, Table
from benchmarks.timing import interleaved
from engine.setup.clients.connecting import PROGRAM

BARE = "python -c pass"
WARM_UP = 10
HANDSHAKE = "\n".join(
    json.dumps({"id": method, "method": method, "params": {}}) for method in ("initialize", "tools/list")
)


def run(options: Options) -> list[Table]:
    size, count = (500, 10) if options.quick else (100_000, 100)
    prompts = questions(Filler(500, options.cache).texts, WARM_UP + count)
    with temporary_home(size, options.cache) as home:
        # Recording is part of the cost. Embedding the prompts afterwards would only add noise.
        (home / "moon.toml").write_text('[embed]\nmode = "manual"\n', "utf-8")

        def output(*command: str, stdin: str = "") -> bytes:
            env = environment(home)
            return subprocess.run(
                command, input=stdin.encode(), env=env, capture_output=True, check=True
            ).stdout

        def hook(prompt: str) -> bytes:
            event = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "cwd": str(home)}
            return output(*PROGRAM, "hook", "codex", stdin=json.dumps(event | {"prompt": prompt}))

        contenders = {BARE: lambda _: output(sys.executable, "-c", "pass"), "hook, with its packet": hook}
        try:
            interleaved(contenders, prompts[:WARM_UP])
            timings = interleaved(contenders, prompts[WARM_UP:])
            handshake = {"MCP, to its list of tools": lambda _: output(*PROGRAM, "mcp", stdin=HANDSHAKE)}
            timings |= interleaved(handshake, range(count // 5))
        finally:
            with open_engine(home) as engine:
                engine.stop()
    rows = [
        [name, timed.p50, timed.p95, timed.p50 / timings[BARE].p50, sum(map(bool, timed.results))]
        for name, timed in timings.items()
    ]
    columns = ["process", "p50 ms", "p95 ms", "times a bare Python", "answers"]
    return [Table(f"Coding clients, at {size:,} passages", columns, rows)]
