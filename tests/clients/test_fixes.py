"""An error that the project has solved brings its fix, and any other costs no tokens."""

import pytest

from engine.clients.events import HookEvent
from tests.clients.test_briefing import lines

ERROR = 'sqlalchemy.exc.OperationalError: connection to "heron" at port 5432 refused'
MIGRATE = "alembic upgrade head"


@pytest.fixture
def solved(working):
    claude = working()
    claude.ask("Apply the migration.")
    assert claude.run(MIGRATE, f'Traceback:\n  File "/srv/env.py", line 9\n{ERROR}', status=1) == ""
    claude.say("The database is not running.")
    claude.run("cat compose.yml")
    claude.run("docker compose up -d db")
    claude.edit("alembic.ini")
    claude.run(f"{MIGRATE} 2>&1 | tail")
    claude.end()
    return claude


def test_a_failing_command_is_told_the_fix_once(solved, working):
    claude = working()
    assert lines(claude.run("make migrate", ERROR.replace("5432", "5433"), status=2)) == [
        f"error: $ {MIGRATE} failed with exit 1: {ERROR}",
        "assistant: The database is not running.",
        "then: $ docker compose up -d db",
        "edited: alembic.ini",
        f"passed: $ {MIGRATE} 2>&1 | tail",
    ]
    assert claude.run(MIGRATE, ERROR, status=1) == ""


def test_a_pipe_may_hide_a_failure(solved, working):
    def after(command):
        printed = {"stdout": f"Migrating\n{ERROR}", "stderr": ""}
        return working().event("PostToolUse", tool_input={"command": command}, tool_response=printed)

    assert "compose up" in after(f"{MIGRATE} 2>&1 | tail -5") and after(MIGRATE) == ""


def test_a_pasted_error_brings_it_too(solved, working):
    assert "docker compose up -d db" in working().ask(f"again!! {ERROR.partition(' at ')[0]} pls fix")


def test_an_error_that_was_answered_in_prose_brings_that_answer(working):
    claude = working()
    claude.ask("Blank page. It says ContextError: useContext returned undefined in TreeView")
    for file in "abcdef":
        claude.say(f"Reading {file}.")
    claude.end("It needs a provider, so I have wrapped the app in one.")
    assert "wrapped the app" in working().ask("ContextError: useContext returned undefined")


def test_any_other_failure_costs_nothing(engine, solved, working):
    assert working().run(MIGRATE, ERROR.replace("heron", "walrus"), status=1) == ""
    assert working().run("cat old.log", ERROR, status=1) == ""
    assert working("blog").run(MIGRATE, ERROR, status=1) == ""
    assert solved.run(MIGRATE, ERROR, status=1) == ""  # it still has the fix in its window
    assert engine.sql("SELECT count(*) FROM packets WHERE query = ''").rows == [(0,)]


@pytest.mark.parametrize("then", [[], ["pytest"], ["touch a", "pytest -k cart"], ["touch a", "ruff check"]])
def test_what_never_passed_or_passed_by_luck_has_no_fix(working, then):
    claude = working()
    claude.ask("Run the tests.")
    claude.run("pytest", "E   KeyError: 'outbox'", status=1)
    for command in then:
        claude.run(command)
    claude.end()
    assert working().run("pytest", "E   KeyError: 'outbox'", status=1) == ""


def test_a_reworded_command_is_a_fix_and_so_is_a_later_sessions_work(working):
    claude = working()
    claude.ask("Show the changes and test them.")
    claude.run("gh pr diff 88 --stat", "unknown flag: --stat", status=1)
    claude.run("gh pr diff 88 --name-only")
    claude.run("pytest", "E   KeyError: 'outbox'", status=1)
    claude.end()
    claude = working()
    assert "--name-only" in claude.run("gh pr diff 104 --stat", "unknown flag: --stat", status=1)
    claude.edit("settings.py")
    claude.run("pytest")
    claude.end()
    assert "edited: settings.py" in working().run("pytest -x", "E   KeyError: 'outbox'", status=1)


def test_a_forgotten_fix_is_not_told(engine, solved, working):
    [(ref,)] = engine.sql("SELECT 'm' || id FROM messages WHERE text LIKE '%compose up%'").rows
    engine.forget(ref, yes=True)
    assert "compose up" not in working().run(MIGRATE, ERROR, status=1)


@pytest.mark.parametrize(
    ("output", "errors"), [(f"ok\n{ERROR}", ERROR), (f"{ERROR}\n3 passed, 0 failed", "")]
)
def test_codex_gives_no_exit_status_so_the_output_decides(output, errors):
    assert HookEvent("PostToolUse", tool_input={"command": "make"}, error=output).errors == errors


def test_a_fix_is_found_behind_any_number_of_other_failures(engine, solved, working):
    [(key,)] = engine.sql("SELECT DISTINCT key FROM sessions").rows
    failed = {"role": "work", "toolName": "error", "timestamp": engine.store.now() + 10**6}
    others = [
        failed | {"content": f"$ make {n}\nfailed with exit 2: no rule to make {n}"} for n in range(1_100)
    ]
    assert engine.record(messages=others, session_id="noisy", session_key=key).recorded == len(others)
    assert "compose up" in working().run(MIGRATE, ERROR, status=1)
