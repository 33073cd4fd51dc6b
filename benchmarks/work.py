"""Whether a coding project's work is remembered, on real transcripts: `work/` of the outside data.

Each project is imported, and each prompt is asked through the hook, in a new session in its checkout.
"""

import json
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.conversations import read_rows
from benchmarks.embeddings import cached_vectors
from benchmarks.homes import open_engine
from benchmarks.importing import imported
from benchmarks.suite import Cell, Options, Table
from engine import Engine

ALL, QUIET = "all questions", "needs no memory (right: no packet)"
_STORED = """
SELECT count(*) FILTER (WHERE origin = 'owner'), total(octet_length(text)) FILTER (WHERE role = 'work'),
       total(octet_length(text))
FROM messages"""


def run(options: Options) -> list[Table]:
    if not options.data:
        return []
    root, results = options.data / "work", defaultdict(list)
    prompts = [*read_rows(root / "questions.jsonl"), *read_rows(root / "quiet.jsonl")]
    projects = sorted({row["project"] for row in prompts})
    with TemporaryDirectory() as homes, cached_vectors(options.cache):
        # All before the model is loaded: a child's peak memory is at least its parent's.
        sizes = [_import(root / project, Path(homes, project)) for project in projects]
        for project in projects:
            with open_engine(Path(homes, project)) as engine:
                engine.embed(all=True)
                for row in (row for row in prompts if row["project"] == project):
                    packet = packet_of(engine, root / f"{project}.checkout", row["prompt"])
                    for kind in (row["kind"], ALL) if "answers" in row else (QUIET,):
                        results[kind].append((is_right(row, packet), len(packet)))
    rows = [
        [kind, len(each), mean(float(right) for right, _ in each), round(mean(size for _, size in each))]
        for kind, each in sorted(results.items(), key=lambda pair: (pair[0] in (ALL, QUIET), pair[0]))
    ]
    columns = [
        "project",
        "MB",
        "CPU seconds",
        "peak MB",
        "prompts",
        "bytes of work",
        "of all text",
        "on disk",
    ]
    return [
        Table("Remembering the work", ["prompts", "number", "right", "characters"], rows),
        Table("Importing transcripts, and the bytes for each prompt, before embedding", columns, sizes),
    ]


def packet_of(engine: Engine, checkout: Path, prompt: str) -> str:
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": prompt,
        "cwd": str(checkout),
        "prompt": prompt,
    }
    answer = engine.hook_answer("claude-code", json.dumps(event), engine.store.now()).answer
    return answer and json.loads(answer)["hookSpecificOutput"]["additionalContext"]


def is_right(row: dict, packet: str) -> bool:
    held = " ".join(packet.lower().split())
    return (
        any(" ".join(each.lower().split()) in held for each in row["answers"])
        if "answers" in row
        else not held
    )


def _import(transcripts: Path, home: Path) -> list[Cell]:
    _, peak, seconds = imported(transcripts, home)
    with open_engine(home) as engine:
        [(prompts, *text)] = engine.sql(_STORED).rows
    sizes = [round(size / prompts) for size in (*text, (home / "memory.db").stat().st_size)]
    megabytes = sum(file.stat().st_size for file in transcripts.iterdir()) // 10**6
    return [transcripts.name, megabytes, seconds, peak, prompts, *sizes]
