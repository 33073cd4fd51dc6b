"""What a page of the memory browser costs in a large store, against a small one.

The large store is the small one many times over, copied in SQL, so the same days are that much busier and
each word that much commoner. Both search by keyword alone; `latency` measures searching by meaning.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from flask.testing import FlaskClient
from werkzeug.test import TestResponse

from benchmarks.corpus import SESSION_LENGTH, Corpus, questions
from benchmarks.filler import as_messages
from benchmarks.homes import environment
from benchmarks.suite import Options, Table
from engine import Engine
from engine.frontends.browser.app import create_app
from engine.index.draft import searched_text
from engine.learn.profile.reader import BY_WORDING
from engine.store.database import write_state
from engine.text.terms import terms

_DAY_MS = 86_400_000
_NOW_MS = 20_500 * _DAY_MS
_SPAN_MS = 365 * _DAY_MS
_GROUP = "agent:main:telegram:group:1"
_PASSAGES_PER_FACT = 50
_PACKETS = 50
_PASSAGES_PER_STATEMENT = 200
_ROUNDS = 9

# How a table's columns change in the nth copy of a row. `messages` and the like stand for the original count.
_COPIES = {
    "sessions": {"id": "id + n * :sessions", "name": "name || '-' || n"},
    "messages": {
        "id": "id + n * :messages",
        "session_id": "session_id + n * :sessions",
        "identity": "unhex(hex(identity) || printf('%04x', n))",
        "at": "at + n",
    },
    "threads": {
        "id": "id + n * :threads",
        "session_id": "session_id + n * :sessions",
        "source": "'session:' || (session_id + n * :sessions) || ':0'",
    },
    "passages": {
        "id": "id + (n * :threads << 24)",
        "message_id": "message_id + n * :messages",
        "at": "at + n",
    },
    "packets": {"id": "NULL", "ref": "ref || printf('%x', n)", "at": "at + n"},
    "profile_entries": {
        "id": "NULL",
        "message_id": "message_id + n * :messages",
        "fingerprint": "fingerprint || n",
        "text": "text || ' (' || n || ')'",
    },
}
_ORIGINALS = {"threads": "session_id", "passages": "message_id", "profile_entries": "message_id"}


def run(options: Options) -> list[Table]:
    small, times = (200, 2) if options.quick else (10_000, 100)
    texts = list(Corpus(options.cache).passages(small))
    with ExitStack() as stack:
        engines = [stack.enter_context(_home(texts, copies)) for copies in (1, times)]
        sizes = [f"{engine.status().overview.stored.passages:,} passages, ms" for engine in engines]
        clients = [create_app(engine.context, "t", 80).test_client() for engine in engines]
        rows = []
        for name, path, values in _pages(engines[0], texts):
            spent: list[list[float]] = [[], []]
            for number in range(1 if options.quick else _ROUNDS):
                given = {
                    key: each[number] if isinstance(each, list) else each for key, each in values.items()
                }
                for engine, client, taken in zip(engines, clients, spent, strict=True):
                    address = path.format(packet=engine.packets(limit=1).packets[0].ref)
                    started = time.process_time()
                    reply = _ask(client, address, given)
                    taken.append((time.process_time() - started) * 1000)
                    assert reply.status_code == 200, reply.text
            in_small, in_large = map(median, spent)
            rows.append((name, in_small, in_large, in_large / in_small))
    return [Table("A page of the memory browser: median CPU time", ["Page", *sizes, "Ratio"], rows)]


def _ask(client: FlaskClient, path: str, values: dict[str, object]) -> TestResponse:
    if "prompt" in values:
        return client.post(path, query_string={"token": "t"}, data=values, follow_redirects=True)
    return client.get(path, query_string={"token": "t", **values})


def _pages(engine: Engine, texts: list[str]) -> list[tuple[str, str, dict[str, object]]]:
    asked, today = questions(texts, _ROUNDS), engine.store.today()
    day = engine.timeline().episodes[-1].day
    return [
        ("Search, before typing", "/", {}),
        ("Search", "/", {"q": asked}),
        ("Search within a month", "/", {"q": asked, "since": today.replace(day=1), "until": today}),
        ("Search within a group", "/", {"q": asked, "chat": _GROUP}),
        ("Search within the main chat", "/", {"q": asked, "chat": "main"}),
        ("A conversation", f"/open/m{len(texts) // 2}", {}),
        ("A file", "/open/f1", {}),
        ("Profile", "/about", {}),
        ("Facts", "/about/facts", {}),
        ("Conflicts", "/about/conflicts", {}),
        ("Changes", "/about/changes", {}),
        ("Agenda", "/agenda", {}),
        ("Timeline, a month", "/timeline", {"month": day}),
        ("Timeline, a day", "/timeline", {"day": day}),
        ("Turns", "/packets", {}),
        ("A packet", "/packets/{packet}", {}),
        ("A prompt to try", "/packets/trial", {"prompt": asked}),
        ("Health", "/health", {}),
    ]


@contextmanager
def _home(texts: list[str], copies: int) -> Iterator[Engine]:
    with TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "moon.toml").write_text('[embed]\nmode = "off"\n')
        with Engine(home, environ=environment(home), clock=lambda: _NOW_MS / 1000) as engine:
            _fill(engine, texts)
            with engine.store.writing():
                _multiply(engine, copies)
            engine.store.connection.pragma("wal_checkpoint", "truncate")
            yield engine


def _fill(engine: Engine, texts: list[str]) -> None:
    """Records a year of chat, a tenth of it in a group, with some facts, packets and a profile."""
    facts = "".join(f"- [P0] {text}\n" for text in texts[::_PASSAGES_PER_FACT])
    (engine.context.workspace / "MEMORY.md").write_text(facts, "utf-8")
    engine.import_md()
    messages = as_messages(texts, _NOW_MS - _SPAN_MS, _SPAN_MS // len(texts))
    for number, start in enumerate(range(0, len(messages), SESSION_LENGTH)):
        key = None if number % 10 else _GROUP
        engine.record(
            messages=messages[start : start + SESSION_LENGTH], session_id=f"s{number}", session_key=key
        )
    for question in questions(texts, min(_PACKETS, len(texts) // SESSION_LENGTH), seed=1):
        engine.assemble(question)
    engine.remember("The boiler is serviced every March")
    engine.profile()
    engine.store.flush()
    with engine.store.writing():
        engine.store.connection.execute(
            """UPDATE passages SET embedded = 1;
            DELETE FROM profile_entries WHERE message_id IS NOT NULL;
            INSERT INTO profile_entries (message_id, subject, fingerprint, text)
            SELECT id, '["people", "home", "work", "things", "preference"]' ->> (id / :every % 5), id, text
            FROM messages WHERE id % :every = 1""",
            {"every": _PASSAGES_PER_STATEMENT},
        )


def _multiply(engine: Engine, copies: int) -> None:
    connection = engine.store.connection
    counts = {table: connection.execute(f"SELECT max(id) FROM {table}").get for table in _COPIES}
    ids = [row[0] for row in connection.execute("SELECT id FROM passages WHERE message_id IS NOT NULL")]
    tokens = {
        passage_id: " ".join(f"{scope}:{term}" for term in set(terms(searched_text(context, text))))
        for passage_id, scope, context, text in sorted(engine.store.query("index/texts", ids=ids))
    }
    for table, changed in _COPIES.items():
        columns = [row[1] for row in connection.pragma("table_info", table)]
        connection.execute(
            f"""WITH RECURSIVE copy (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM copy LIMIT :copies)
            INSERT INTO {table} SELECT {", ".join(changed.get(column, column) for column in columns)}
            FROM copy CROSS JOIN {table} WHERE n > 0 AND {_ORIGINALS.get(table, "id")} IS NOT NULL""",
            {**counts, "copies": copies},
        )
    for number in range(1, copies):
        shift = number * counts["threads"] << 24
        engine.store.run_each(
            "index/add_keywords", ({"id": i + shift, "tokens": t} for i, t in tokens.items())
        )
    connection.execute(
        """UPDATE scopes SET passages = passages * :copies WHERE shelf = 'chat';
        UPDATE keyword_counts SET passages = passages * :copies
        WHERE scope_id IN (SELECT id FROM scopes WHERE shelf = 'chat')""",
        {"copies": copies},
    )
    write_state(engine.store, "profile_read", {BY_WORDING: counts["messages"] * copies})
