"""What a coding client waits for: a hook's whole process, and the MCP server's first answers."""

import json
import subprocess
import sys

from benchmarks.corpus import Corpus, questions
from benchmarks.homes import environment, open_engine, temporary_home
from benchmarks.suite import QUICK_PASSAGES, Options, Table
from benchmarks.timing import interleaved
from engine.setup.connecting import PROGRAM

BARE = "python -c pass"
WARM_UP = 10
ROW = {"type": "response_item", "payload": {"type": "reasoning", "content": "x" * 10_000}}
HANDSHAKE = "\n".join(
    json.dumps({"id": method, "method": method, "params": {}}) for method in ("initialize", "tools/list")
)


def run(options: Options) -> list[Table]:
    size, count = (QUICK_PASSAGES, 10) if options.quick else (100_000, 100)
    prompts = questions(list(Corpus(options.cache).passages(min(size, 500))), WARM_UP + count)
    with temporary_home(size, options.cache) as home:
        # Recording is part of the cost. Embedding the prompts afterwards would only add noise.
        (home / "moon.toml").write_text(
            '[embed]\nmode = "manual"\n[clients]\npersonal_memory = true\n', "utf-8"
        )

        (transcript := home / "rollout.jsonl").write_text((json.dumps(ROW) + "\n") * 100, "utf-8")

        def output(*command: str, stdin: str = "") -> bytes:
            env = environment(home)
            return subprocess.run(
                command, input=stdin.encode(), env=env, capture_output=True, check=True
            ).stdout

        def hook(name: str, session: str, **fields: object) -> bytes:
            event = {"hook_event_name": name, "session_id": session, "cwd": str(home), **fields}
            return output(*PROGRAM, "hook", "codex", stdin=json.dumps(event))

        def after_command(printed: str) -> bytes:
            return hook("PostToolUse", "s", tool_input={"command": "make"}, tool_response=printed)

        def after_reply(session: str) -> bytes:
            return hook("Stop", session, last_assistant_message="Done.", transcript_path=str(transcript))

        contenders = {
            BARE: lambda _: output(sys.executable, "-c", "pass"),
            "a prompt's hook, with its packet": lambda prompt: hook(
                "UserPromptSubmit", prompt, prompt=prompt
            ),
            "a command's hook, if it worked": lambda _: after_command("All done."),
            "a command's hook, if it failed": lambda prompt: after_command(f"error: {prompt}"),
        }
        try:
            interleaved(contenders, prompts[:WARM_UP])
            timings = interleaved(contenders, prompts[WARM_UP:])
            timings |= interleaved(
                {"a reply's hook, with a transcript of 1 MB": after_reply}, prompts[: count // 5]
            )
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
