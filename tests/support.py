"""What tests of every part share: a clock, the host's message shapes, and the real program."""

import itertools
import json
import subprocess
import sys
from datetime import datetime, timedelta

PROGRAM = [sys.executable, "-m", "engine"]
OWNER = {"senderIsOwner": True}
GUEST = {"senderIsOwner": False, "senderId": "8", "senderName": "Bob"}
GROUP = "agent:main:telegram:group:-42"

_ticks = itertools.count()


class Clock:
    def __init__(self, moment):
        self.set(moment)

    def __call__(self):
        return self.seconds

    def set(self, moment):
        self.seconds = datetime.fromisoformat(moment).timestamp()

    def advance(self, **span):
        self.seconds += timedelta(**span).total_seconds()


def message(role, content, at, **fields):
    return {"role": role, "content": content, "timestamp": at, **fields}


def chat(engine, *texts, session="s1", key=None, sender=OWNER):
    """Records alternating user and assistant messages at the engine's time, each a new one."""
    messages = []
    for role, text in zip(itertools.cycle(["user", "assistant"]), texts):
        facts = {"__openclaw": sender} if role == "user" else {}
        messages.append(message(role, text, engine.store.now(), idempotencyKey=f"k{next(_ticks)}", **facts))
    return engine.record(messages=messages, session_id=session, session_key=key)


def found(engine, query, **options):
    return [hit.raw_excerpt for hit in engine.recall(query, **options).hits]


def run(*words, stdin=""):
    return subprocess.run(
        [*PROGRAM, *map(str, words)], input=stdin, capture_output=True, text=True, timeout=120
    )


def report(*words):
    return json.loads(run("--json", *words).stdout)


def stored_bytes(home):
    """Every byte under a home, read by another process: opening the live file here would drop its locks."""
    files = [str(path) for path in home.rglob("*") if path.is_file()]
    return subprocess.run(["cat", *files], capture_output=True).stdout
