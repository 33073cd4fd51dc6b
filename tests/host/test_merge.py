"""`import` of another home's bundle."""

import json
import tempfile
import zipfile
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine import Engine
from engine.errors import InputError
from engine.notes.edit.merging import merged_lines
from engine.setup.backup import rows
from tests.formats.make import FOLDER
from tests.host.test_bundle import markdown, rewritten
from tests.support import GROUP, GUEST, Clock, chat, found, stored_bytes

_numbers = count()


@contextmanager
def two_homes(folder, clock):
    with ExitStack() as stack:
        for name in ("laptop", "server"):
            (folder / name / "notes").mkdir(parents=True)
        yield [
            stack.enter_context(
                Engine(folder / name / "home", workspace=folder / name / "notes", clock=clock)
            )
            for name in ("laptop", "server")
        ]


@pytest.fixture
def homes(tmp_path, clock):
    with two_homes(tmp_path, clock) as opened:
        yield opened


def bundle_of(engine):
    return engine.backup(engine.workspace.parent / f"{next(_numbers)}.zip", all=True).path


def merge(engine, path, **options):
    return engine.import_(path, **options)


def exchange(first, second):
    bundles = bundle_of(second), bundle_of(first)
    return [merge(engine, bundle) for engine, bundle in zip((first, second), bundles, strict=True)]


def facts(engine):
    return sorted(fact.text for fact in engine.facts().facts)


def holdings(engine):
    engine.import_md()
    queries = [
        "SELECT session_id, at, audience, speaker, text FROM conversation",
        "SELECT priority, key, stated, expires, superseded, text FROM fact_list",
        "SELECT agent, audience, text FROM passage_texts",
    ]
    lines = {
        (str(path), line)
        for path, content in markdown(engine.workspace).items()
        for line in content.decode().splitlines()
        if line.startswith("-")
    }
    return [sorted(engine.sql(query).rows, key=repr) for query in queries], lines


def test_chats_and_facts_arrive_with_their_dates_audiences_and_citations(homes, clock):
    laptop, server = homes
    chat(server, "The gutter leaks.", session="own")
    chat(laptop, "The boat is called Petrel.", "A fine name.")
    chat(laptop, "My bike is called Zephyr.", session="group", key=GROUP, sender=GUEST)
    laptop.remember("The boat is called Puffin", replaces="m1")
    laptop.lesson_add("Back up before a migration", category="devops")
    laptop.as_caller(agent="ops", workspace=None).remember("Deploys go out on Friday")
    laptop.as_caller(agent="ops", workspace=None).import_md()
    stated = laptop.sql("SELECT stated_at FROM facts WHERE text LIKE '%Puffin'").rows
    clock.advance(days=3)

    result = merge(server, bundle_of(laptop))

    assert (result.recorded, result.chats) == (3, 2)
    assert found(server, "gutter") and not found(server, "Zephyr") and not found(server, "Deploys")
    assert found(server.as_caller(session_key=GROUP), "Zephyr")
    assert found(server.as_caller(agent="ops", workspace=None), "Deploys")
    assert found(server, "boat")[0] == "The boat is called Puffin" == found(laptop, "boat")[0]
    assert sorted(found(server, "boat")) == sorted(found(laptop, "boat"))
    assert server.sql("SELECT stated_at FROM facts WHERE text LIKE '%Puffin'").rows == stated
    assert "Back up before a migration" in (server.workspace / "LESSONS.md").read_text()
    assert server.sql("PRAGMA foreign_key_check").rows == []


def test_a_correction_on_one_side_holds_on_both_and_two_become_a_conflict(homes, clock):
    laptop, server = homes
    laptop.remember("My editor is Vim", key="editor")
    laptop.remember("My shell is bash", key="shell")
    server.restore(bundle_of(laptop))
    clock.advance(days=1)
    laptop.remember("My editor is Helix", key="editor")
    laptop.remember("My shell is fish", key="shell")
    server.remember("My shell is zsh", key="shell")

    assert [result.conflicts for result in exchange(laptop, server)] == [1, 1]
    assert facts(laptop) == facts(server) == ["My editor is Helix", "My shell is fish", "My shell is zsh"]
    assert markdown(laptop.workspace) == markdown(server.workspace)


def test_what_the_owner_removed_or_settled_on_one_side_holds_on_both(homes):
    laptop, server = homes
    chat(laptop, "I work as a nurse. I have a dog called Biscuit.")
    gutter = laptop.remember("The gutter leaks").ref
    laptop.remember("My editor is Vim")
    memory = laptop.workspace / "MEMORY.md"
    memory.write_text(memory.read_text() + "- My editor is Helix\n")
    laptop.import_md()
    server.restore(bundle_of(laptop))
    laptop.remove("m1:2")
    laptop.remove(gutter)
    laptop.conflicts(laptop.conflicts().conflicts[0].ref, keep="both")

    assert [result.conflicts for result in exchange(laptop, server)] == [0, 0]
    for engine in homes:
        assert facts(engine) == ["My editor is Helix", "My editor is Vim"]
        assert engine.sql("SELECT text FROM retired_now").rows == [("I have a dog called Biscuit.",)]


@pytest.mark.parametrize("forgetful", [0, 1])
def test_what_either_side_forgot_or_deleted_leaves_no_byte_in_either(homes, forgetful):
    laptop, server = homes
    chat(laptop, "Hello. My locker code is QX7731ZZ.", "Noted.")
    chat(laptop, "The kite is called Osprey.", session="gone", key="agent:main:telegram:direct:1")
    laptop.remember("My locker code is QX7731ZZ")
    server.restore(bundle_of(laptop))
    for engine in homes:
        assert "QX7731ZZ" in engine.assemble("What is my locker code?", session_id="other").packet
    homes[forgetful].forget(query="QX7731ZZ", yes=True)
    homes[forgetful].as_caller(session_key="agent:main:telegram:direct:1").session_deleted()

    exchange(laptop, server)

    for engine in homes:
        assert not found(engine, "Osprey")
        assert (
            b"qx7731zz" not in (stored_bytes(engine.settings.home) + stored_bytes(engine.workspace)).lower()
        )


def test_a_forget_reaches_the_markdown_of_a_home_with_no_common_past(homes):
    laptop, server = homes
    for engine in homes:
        engine.remember("My locker code is QX7731ZZ")
    server.remember("Towels are free")
    laptop.forget(query="QX7731ZZ", yes=True)
    merge(server, bundle_of(laptop))
    assert b"QX7731ZZ" not in stored_bytes(server.workspace) and found(server, "towels")


def test_a_chat_that_this_home_leaves_out_stays_out(homes):
    laptop, server = homes
    chat(laptop, "My bike is called Zephyr.", session="group", key=GROUP, sender=GUEST)
    server.settings.home.mkdir()
    (server.settings.home / "moon.toml").write_text("[privacy]\nexcluded_chats = ['telegram:group:-42']\n")
    server.runtime.refresh()
    assert merge(server, bundle_of(laptop)).recorded == 0
    assert b"Zephyr" not in stored_bytes(server.settings.home)


def test_vectors_come_along(homes):
    laptop, server = homes
    chat(laptop, "The boat is called Petrel.")
    laptop.remember("My editor is Vim")
    laptop.embed(all=True)
    assert merge(server, bundle_of(laptop)).vectors == 2
    assert server.status().overview.stored.pending == 0
    assert server.sql("SELECT count(parts) FROM vectors").rows == [(2,)]
    assert found(server, "sailing vessel name")[0] == "The boat is called Petrel."


def test_a_dry_run_says_the_same_and_changes_nothing(homes):
    laptop, server = homes
    for engine, word in zip(homes, ("Petrel", "Puffin"), strict=True):
        chat(engine, f"A boat is called {word}.")
        engine.remember(f"I once saw a {word}")
    bundle, before = bundle_of(laptop), holdings(server)
    shown = merge(server, bundle, dry_run=True)
    assert holdings(server) == before
    done = merge(server, bundle)
    assert (
        (shown.recorded, shown.lines)
        == (done.recorded, done.lines)
        == (1, {f"{server.workspace}/MEMORY.md": 1})
    )
    server.undo()
    assert facts(server) == ["I once saw a Puffin"]


def test_an_interrupted_merge_can_be_run_again(homes, monkeypatch):
    laptop, server = homes
    for number in range(5):
        chat(laptop, f"The plot number is {number}.", session=f"s{number}")
    laptop.remember("My editor is Vim")
    bundle, indexed = bundle_of(laptop), count()

    def project_three(*arguments, project=rows.project):
        if next(indexed) == 3:
            raise KeyboardInterrupt
        project(*arguments)

    monkeypatch.setattr(rows, "_BATCH", 2)
    monkeypatch.setattr(rows, "project", project_three)
    with pytest.raises(KeyboardInterrupt):
        merge(server, bundle)
    assert merge(server, bundle).recorded == 3
    assert holdings(server) == holdings(laptop)


@pytest.mark.parametrize("released", sorted(FOLDER.glob("format-*.db")), ids=lambda path: path.stem)
def test_a_bundle_of_an_older_release_comes_in(homes, tmp_path, released):
    laptop, server = homes
    laptop.restore(released)
    manifest = {"workspaces": [{"id": "w1", "agents": ["main"], "files": ["MEMORY.md"]}]}
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.write(released, "memory.db")
        archive.writestr("bundle.json", json.dumps(manifest))
        archive.writestr("workspaces/0/MEMORY.md", "- My editor is Helix\n")
    merge(server, tmp_path / "old.zip")
    said = "SELECT session_id, at, audience, text FROM conversation ORDER BY 1, 2, 4"
    assert server.sql(said).rows == laptop.sql(said).rows != [] and facts(server) == ["My editor is Helix"]


def test_what_a_restore_took_out_can_be_merged_back(engine):
    engine.remember("My editor is Vim")
    engine.backup()
    chat(engine, "The boat is called Petrel.")
    result = merge(engine, engine.restore().replaced)
    assert (result.recorded, result.lines) == (1, {}) and found(engine, "Petrel")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda bundle: bundle.write_bytes(bundle.read_bytes()[:2000]),
        rewritten("memory.db", lambda content: content[:68] + b"ELSE" + content[72:]),
        rewritten("memory.db", lambda content: content[:60] + (999).to_bytes(4) + content[64:]),
        rewritten("memory.db", lambda content: content[:8192] + b"?" * 8192 + content[16384:]),
        rewritten("bundle.json", lambda content: content.replace(b"MEMORY.md", b"../MEMORY.md")),
    ],
    ids=["cut short", "foreign", "newer", "damaged", "escaping"],
)
def test_a_bad_bundle_changes_nothing(homes, spoil):
    laptop, server = homes
    laptop.remember("My editor is Vim")
    spoil(bundle := bundle_of(laptop))
    with pytest.raises(InputError, match=bundle.name):
        merge(server, bundle)
    assert not server.settings.home.exists() and not markdown(server.workspace)


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("## Ada|- Tea|## Kit|- May", "## Ada|- May|- Jam", "## Ada|- May|- Jam|- Tea|## Kit|- May"),
        ("# A|## B|- one|# C|- two", "# A|## D|- three", "# A|## B|- one||## D|- three|# C|- two"),
        ("# A||- one", "# A||Some prose.", "# A||- one||Some prose."),
        ("```|a|b|```", "```|a|c", "```|a|b|```||```|a|c|```"),
        ("---|a: 1|---|One.", "---|b: 2|---|One.", "---|a: 1||b: 2|---|One."),
    ],
)
def test_lines_stay_under_their_own_headings_and_in_their_own_blocks(ours, theirs, merged):
    for pair in ((ours, theirs), (theirs, ours)):
        assert "|".join(merged_lines("memory/note.md", *(text.split("|") for text in pair))) == merged


LINES = ["", "# Notes", "## Ada", "## Kit", "### Old", "- Tea", "- Jam", "  - more", "Prose.", "| a |", "> b"]


@given(*[st.lists(st.sampled_from(LINES), max_size=12)] * 2)
def test_merging_text_loses_no_line_and_a_second_time_adds_none(ours, theirs):
    merged = merged_lines("memory/note.md", ours, theirs)
    assert {*ours, *theirs} - {""} <= set(merged)
    assert (
        merged_lines("memory/note.md", merged, theirs)
        == merged
        == merged_lines("memory/note.md", merged, ours)
    )


WORDS = ["alpaca", "bison", "camel", "dingo"]


def note(engine, word):
    (engine.workspace / "memory").mkdir(exist_ok=True)
    with (engine.workspace / "memory/trip.md").open("a") as file:
        file.write(f"- Saw something on day {next(_numbers)}\n")


ACTS = {
    "chat": lambda engine, word: chat(engine, f"Remind me of thing {next(_numbers)}.", session=word),
    "group": lambda engine, word: chat(
        engine, f"Item {next(_numbers)}.", session="g", key=GROUP, sender=GUEST
    ),
    "remember": lambda engine, word: engine.remember(f"The {word} is a friendly animal"),
    "briefly": lambda engine, word: engine.remember(f"Feeding the {word} this month", priority="P2"),
    "correct": lambda engine, word: engine.remember(f"My favourite is the {word}", key="favourite"),
    "lesson": lambda engine, word: engine.lesson_add(f"Never startle the {word}", category="zoo"),
    "forget": lambda engine, word: engine.forget(session_id=word, yes=True) if has(engine, word) else None,
    "wait": lambda engine, word: (engine.runtime.clock.advance(days=20), engine.janitor()),
    "note": note,
}
LIFE = st.lists(st.tuples(st.sampled_from(sorted(ACTS)), st.sampled_from(WORDS)), max_size=6)


def has(engine, session):
    return engine.sql(f"SELECT 1 FROM conversation WHERE session_id = '{session}'").rows


def live(engine, life):
    for act, word in life:
        engine.runtime.clock.advance(minutes=1)
        ACTS[act](engine, word)


@settings(max_examples=15, phases=[Phase.generate])
@given(st.none() | LIFE, LIFE, LIFE)
def test_two_homes_that_go_on_apart_and_exchange_bundles_hold_the_same(past, here, there):
    with (
        tempfile.TemporaryDirectory() as folder,
        two_homes(Path(folder), Clock("2026-03-04T12:00:00Z")) as homes,
    ):
        laptop, server = homes
        if past is not None:
            live(laptop, past)
            server.restore(bundle_of(laptop))
        live(laptop, here)
        live(server, there)
        exchange(laptop, server)
        assert (held := holdings(laptop)) == holdings(server)
        assert [(again.recorded, again.lines) for again in exchange(laptop, server)] == [(0, {})] * 2
        assert holdings(laptop) == held


def test_ten_times_the_messages_take_about_ten_times_the_work(tmp_path, clock):
    def steps_to_merge(messages):
        with two_homes(tmp_path / str(messages), clock) as (laptop, server):
            chat(laptop, *["ok"] * messages)
            server.restore(bundle := bundle_of(laptop))
            steps = count()
            server.store.connection.set_progress_handler(lambda: next(steps) < 0, 100)
            merge(server, bundle)
            return next(steps)

    assert steps_to_merge(1000) < 15 * steps_to_merge(100)


def test_every_table_is_merged_or_known_not_to_be(engine):
    index = "scopes threads passages speakers keyword_counts clusters codes vectors outlines"
    from_markdown = "workspaces agents documents facts conflicts retired_statements plan_rulings"
    from_tombstones = "forgets tombstones pauses withheld_messages deleted_sessions"
    derived = "profile_entries summaries plans_to_read plan_remarks"
    local = (
        "state transcripts trimmed_results packets access_log windows audit audit_hunks folders imports "
        "imported_runs daily_jobs session_days handled distilled client_sessions"
    )
    known = {*rows.KNOWN_BY, *rows.BEFORE_MESSAGES, *rows.AFTER_MESSAGES}
    known.update(f"{index} {from_markdown} {from_tombstones} {derived} {local}".split())
    tables = engine.sql("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    assert {name for (name,) in tables.rows} <= known
