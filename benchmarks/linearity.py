"""Whether cost is linear: ten times the input should take about ten times as long, never a hundred.

Each function is given ordinary text, and text built to make a regular expression backtrack: a fragment
of something it looks for, repeated and never completed. The table shows the worst case found.
"""

import itertools
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from benchmarks.corpus import Corpus
from benchmarks.homes import open_engine, temporary_home
from benchmarks.suite import QUICK_PASSAGES, Cell, Options, Table
from engine.chats.antecedents import asks_to_resume
from engine.text import prompts
from engine.text.dates import periods
from engine.text.noise import PACKET_TITLE, strip_noise
from engine.text.off_record import is_off_the_record
from engine.text.redact import redact
from engine.text.split import split_spans
from engine.text.terms import terms
from engine.text.tokens import estimate_tokens

RUNS = (" ", "\n", "a", "aB3", "1", "a ", "a-", "a.", "a:", "1.", "\\", '"', "*", "[", "<", "字", "я", "十")
OPENINGS = (
    *(
        "sk-",
        "eyJ",
        "SG.",
        "12345678:AA",
        "://",
        "://a:",
        "curl ",
        "curl -u ",
        "Authorization: Bearer ",
        "--token ",
    ),
    *("password", "password=", 'password: "', "password is ", "password for ", "token:", "密码", "пароль "),
    *("-----BEGIN " + "PRIVATE KEY-----", "<think>", "[[reply_to:", "[cron:", "data:a;base64,", "- [m1"),
    *(f"{PACKET_TITLE}\n", "Sender:\n```json\n", "Current time: ", "A (untrusted", "A" * 64 + "\n", "```"),
    *("2026-", "1/1/", "May ", "4 March ", "last ", "two weeks ", "3月", "上周", "did you ", "ok ", "/a"),
)
PROMPT_CUES = (prompts.is_small_talk, prompts.is_thin, asks_to_resume, is_off_the_record)
FUNCTIONS = {
    "redact": redact,
    "strip_noise": strip_noise,
    "periods": partial(periods, today=date(2026, 3, 4), looking_back=True),
    "prompt cues": lambda text: [cue(text) for cue in PROMPT_CUES],
    "estimate_tokens": estimate_tokens,
    "terms": terms,
    "split_spans": lambda text: split_spans(text, 500),
}
COLUMNS = ("Function", "Characters", "Ordinary ms", "At ten times", "Worst ms", "At ten times", "Worst input")

Function = Callable[[str], object]
Shape = tuple[str, str]  # an opening, and what is repeated after it


def run(options: Options) -> list[Table]:
    size, passages, step = (200, QUICK_PASSAGES, 41) if options.quick else (20_000, 1_000, 1)
    ordinary = "\n".join(Corpus(options.cache).passages(size // 10))
    shapes = list(_shapes())[::step]
    rows = [_row(name, function, ordinary, shapes, size) for name, function in FUNCTIONS.items()]
    with temporary_home(passages, options.cache) as home, open_engine(home) as engine:
        sessions = map(str, itertools.count())
        commands = {
            "record": lambda text: engine.record(
                messages=[{"role": "user", "content": text}], session_id=next(sessions)
            ),
            "assemble": lambda text: engine.assemble(text, session_id="new"),
            "recall": lambda text: engine.recall(f"{text}?"),
        }
        rows += [_row(name, commands[name], ordinary, shapes, size) for name in reversed(commands)]
    return [Table("Cost at ten times the size, as a ratio", COLUMNS, rows)]


def _shapes() -> Iterator[Shape]:
    yield from (("", unit) for unit in (*RUNS, *OPENINGS))
    yield from itertools.product(OPENINGS, RUNS)


def _row(name: str, function: Function, ordinary: str, shapes: list[Shape], size: int) -> list[Cell]:
    """Anything worse than linear is already among the slowest at the smaller size."""
    function(ordinary[:size])  # compiles its patterns
    suspects = sorted(shapes, key=lambda shape: _milliseconds(function, _text(shape, size), 1))[-5:]
    worst = max(suspects, key=lambda shape: _milliseconds(function, _text(shape, 10 * size), 1))
    usual = _growth(function, ordinary[:size], ordinary[: 10 * size])
    hostile = _growth(function, _text(worst, size), _text(worst, 10 * size))
    return [name, size, *usual, *hostile, f"`{_text(worst, 24)!r}`"]


def _text(shape: Shape, size: int) -> str:
    opening, unit = shape
    return (opening + unit * (size // len(unit) + 1))[:size]


def _growth(function: Function, small: str, large: str) -> tuple[float, float]:
    base = _milliseconds(function, small, 3)
    return base, _milliseconds(function, large, 3) / base


def _milliseconds(function: Function, text: str, repeats: int) -> float:
    """Processor time, which other programs disturb least."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        function(text)
        times.append(time.process_time() - started)
    return min(times) * 1000
