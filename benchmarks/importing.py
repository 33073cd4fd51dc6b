"""The memory that `engine import` needs, as a ChatGPT export grows to a gigabyte.

As in a real export, most of the bytes are tool output and metadata that is read and then left out.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.homes import environment
from benchmarks.suite import Options, Table

PAGE = "A line of a web page that a tool fetched, which is not imported. " * 300
TURNS = 6
# On Linux a process's peak memory starts at its parent's, so the parent must be a small one.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss, used.ru_utime + used.ru_stime, file=sys.stderr)
"""


def run(options: Options) -> list[Table]:
    rows = [measure(megabytes) for megabytes in ((2,) if options.quick else (10, 1000))]
    columns = ["export, MB", "messages recorded", "peak memory, MB", "CPU seconds", "the second time"]
    return [Table("Importing a ChatGPT export", columns, rows)]


def conversation(number: int) -> dict:
    said = [
        each
        for turn in range(TURNS)
        for each in (
            ("user", f"How do I prune rose {number}-{turn}?"),
            *[("tool", PAGE)] * 4,
            ("assistant", f"Cut rose {number}-{turn} back by a third in March, just above a bud."),
        )
    ]
    mapping = {
        f"{number}-{position}": {
            "parent": f"{number}-{position - 1}",
            "message": {
                "author": {"role": role},
                "create_time": 1_700_000_000 + number * 600 + position,
                "content": {"content_type": "text", "parts": [text]},
            },
        }
        for position, (role, text) in enumerate(said)
    }
    return {"id": f"chat-{number}", "current_node": next(reversed(mapping)), "mapping": mapping}


def measure(megabytes: int) -> list[int | float]:
    with TemporaryDirectory() as folder:
        export, home = Path(folder, "conversations.json"), Path(folder, "home")
        with export.open("w", encoding="utf-8") as file:
            for number in range(megabytes * 10**6 // len(json.dumps(conversation(0))) + 1):
                file.write(("," if number else "[") + json.dumps(conversation(number)))
            file.write("]")
        (recorded, peak, seconds), (again, _, seconds_again) = imported(export, home), imported(export, home)
        assert again == 0
        return [export.stat().st_size // 10**6, recorded, peak, seconds, seconds_again]


def imported(export: Path, home: Path) -> tuple[int, int, float]:
    """Gives the messages recorded, and the process's peak memory in MB and its CPU time."""
    command = [sys.executable, "-m", "engine", "--json", "import", str(export)]
    done = subprocess.run(
        [sys.executable, "-c", METER, *command], capture_output=True, env=environment(home), check=True
    )
    peak, seconds = done.stderr.split()[-2:]
    megabytes = int(peak) * (1 if sys.platform == "darwin" else 1024) // 10**6
    return json.loads(done.stdout)["data"]["recorded"], megabytes, float(seconds)
