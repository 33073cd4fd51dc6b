"""A new session is told where its branch's work stands, and the project's rules."""

import pytest

GOAL = "Add the email queue, with retries for bounced mail."
RULE = "From now on always format the code with ruff."


def start(session, source="startup"):
    return session.event("SessionStart", source=source)


def lines(packet):
    """Each line without its ref and date."""
    return [line.split(" ", 3)[3] for line in packet.splitlines() if line.startswith("- [")]


@pytest.fixture
def friday(working):
    claude = working(branch="queue")
    claude.turn("Which Python version does this repository use?", "3.12.")
    claude.ask(GOAL)
    claude.edit("src/queue.py")
    claude.run("ruff check", "src/queue.py:3:1: F401 unused import", status=1)
    claude.run("ruff check --fix")
    claude.run("pytest", "FAILED tests/test_queue.py::test_retry", status=1)
    claude.run("pytest tests/test_cart.py")
    todos = [
        {"content": "Write the table", "status": "completed"},
        {"content": "Back off", "status": "pending"},
    ]
    claude.use("TodoWrite", {"todos": todos})
    claude.end("The queue is in, but one test fails.")
    claude.turn("By the way, what does SMTP stand for?", "Simple Mail Transfer Protocol.")
    return claude


def test_it_has_the_goal_the_last_work_what_fails_and_what_is_open(friday, working):
    packet = start(working(branch="queue"))
    assert "## Where We Were, on queue" in packet
    assert lines(packet) == [
        f"goal: {GOAL}",
        "last done: The queue is in, but one test fails.",
        "Edited src/queue.py",
        "failing when last run: $ pytest failed with exit 1: FAILED tests/test_queue.py::test_retry",
        "open: Back off",
    ]
    assert GOAL in start(friday, "compact")


def test_a_check_fails_until_it_passes_in_any_session(friday, working):
    monday = working(branch="queue")
    monday.ask("Rename the outbox table to mail_outbox.")
    monday.edit("src/outbox.py")
    monday.end()
    assert "test_retry" in start(working(branch="queue"))
    monday.ask("Yes, go on.")
    monday.run("pytest -q 2>&1 | tail", "12 passed")
    monday.end()
    packet = start(working(branch="queue"))
    assert "goal: Rename the outbox" in packet and "test_retry" not in packet


def test_each_branch_and_project_has_its_own(friday, working):
    other = working(branch="search")
    assert start(other) == "" and start(working("blog", "queue")) == ""
    assert "on queue" in other.turn("Where were we?")
    other.ask("Index the product titles for search.")
    other.edit("src/search.py")
    other.say("Now the tokenizer.")
    other.run("touch tokenizer.py")
    other.event("SessionEnd")
    packet = start(working(branch="search"))
    assert "cut short after: Now the tokenizer." in packet and "email" not in packet
    assert "product titles" not in start(working(branch="queue"))


def test_it_is_given_once_and_not_to_a_session_with_a_task_of_its_own(friday, working):
    claude = working(branch="queue")
    assert GOAL in start(claude) and GOAL not in claude.turn("Where were we?")
    busy = working(branch="queue")
    busy.turn("Translate the checkout page into Dutch.")
    assert busy.turn("Continue.") == ""


def test_rules_reach_sessions_and_subagents_until_they_are_withdrawn(engine, friday, working, monkeypatch):
    friday.turn(RULE)
    monkeypatch.chdir(friday.folder)
    engine.remember("Migrations are never edited", project=True)
    engine.profile()  # as a warm engine does after each turn
    claude = working(branch="search")
    assert lines(start(claude)) == [RULE, "Migrations are never edited"]
    assert lines(claude.event("SubagentStart", agent_id="a1")) == [RULE, "Migrations are never edited"]
    assert start(working("blog")) == ""

    claude.turn("Stop formatting the code with ruff.")
    engine.profile()
    assert RULE not in start(working())
