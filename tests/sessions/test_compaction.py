"""Compaction ends by its deadline, fits, names its method and loses nothing, whatever the model does."""

import threading

import apsw
import pytest

from engine import Engine
from engine.chats.compaction.chat import Chat, rebuild_index, rewrite
from engine.chats.compaction.cut import Budget
from engine.commands.recording import recorded_session
from engine.store.models import Message, Summary
from tests.providers.service import Reply, Service, chat_reply
from tests.sessions.long_chat import WINDOW, LongChat
from tests.support import GUEST, chat, found

TASKS = [
    "TODO: renew the wildcard certificate.",
    "We still need to email the auditor about the lease.",
    "Remind me to order toner for the upstairs printer.",
    "Don't forget to archive the payroll exports.",
    "Open task: benchmark the nightly import.",
    "Next step is to review Priya's contract.",
    "别忘了给房东打电话。",
]
DECISIONS = [
    f"We decided to use {choice}." for choice in ("Postgres", "Caddy", "Redis", "Debian", "Zig", "Borg")
]
JOBS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu"]
IDS = [f"The {job} job runs as JOB-{number}." for number, job in enumerate(JOBS, 7301)]
PLANTED = TASKS + DECISIONS + IDS
WRITTEN = "## Current Goal\n- Tour the provinces\n## Decisions\n- Travel by zeppelin\n## Open Tasks\n- Pack"
FAILURES = {
    "hangs": Reply(hangs=True),
    "401": Reply({"error": "bad key"}, 401),
    "nothing": chat_reply(""),
    "echoes": lambda request: chat_reply(request.json["messages"][-1]["content"]),
    "absent": None,
}


@pytest.fixture
def long_chat(engine, clock):
    return LongChat(engine, clock)


@pytest.fixture
def host(engine):
    """The host's model, which answers once it is let go."""

    def complete(method, params, timeout):
        complete.requests.append(params)
        complete.let_go.wait(timeout)
        return {"text": WRITTEN}

    complete.requests, complete.let_go = [], threading.Event()
    complete.let_go.set()
    engine.runtime.call_host = complete
    return complete


def finish_preparing():
    for thread in threading.enumerate():
        if thread.name.startswith("summarise"):
            thread.join()


@pytest.mark.parametrize("failure", FAILURES)
def test_five_rounds_with_a_failing_model_lose_nothing(home, workspace, clock, failure):
    with Service(FAILURES[failure]) as service:
        provider = "local" if failure == "absent" else "openai-compatible"
        environ = {"MOON_CLEANSE_PROVIDER": provider, "AI_BASE_URL": service.url}
        with Engine(home, workspace=workspace, clock=clock, environ=environ) as engine:
            session = LongChat(engine, clock)
            for sentence in PLANTED:
                session.say(sentence)
                session.fill(2 * WINDOW // len(PLANTED))
            for _ in range(5):
                result = session.compact(deadline_secs=0.2 if failure == "hangs" else None)
                assert result.compacted
                assert result.tokens_after < WINDOW / 2
                assert result.summary.method == "local"
                assert bool(result.summary.fallback) == (failure != "absent")
                session.fill(WINDOW)
            assert [sentence for sentence in PLANTED if sentence not in result.summary.text] == []
            assert [sentence for sentence in PLANTED if sentence not in found(engine, sentence)] == []


def test_below_the_trigger_nothing_happens(long_chat):
    long_chat.fill(WINDOW // 4)
    result = long_chat.compact()
    assert (result.reason, result.summary, result.kept_from) == ("below-trigger", None, 0)


def test_past_the_trigger_the_turn_goes_on_and_a_later_one_gets_the_summary(engine, long_chat, host):
    engine.runtime.serving = True
    host.let_go.clear()
    long_chat.fill(WINDOW // 2)
    for _ in range(2):
        waiting = long_chat.compact()
        assert (waiting.preparing, waiting.summary) == (True, None)
    host.let_go.set()
    finish_preparing()

    result = long_chat.compact()
    assert (result.reason, result.summary.method) == ("below-trigger", "openclaw:default")
    assert long_chat.messages[result.kept_from]["role"] == "user"
    assert sum('[m1 user] "' in request["prompt"] for request in host.requests) == 1


def test_a_summary_keeps_its_bytes_and_its_cut_until_the_next(long_chat):
    long_chat.fill(WINDOW)
    first = long_chat.compact()
    long_chat.say("One more thing about the harbour.")
    later = long_chat.compact()
    assert (later.summary, later.kept_from, later.compacted) == (first.summary, first.kept_from, False)


def test_a_model_reads_the_last_summary_and_only_what_is_new(long_chat, host):
    long_chat.say("I once kept a marmot.")
    long_chat.fill(2_000)
    long_chat.compact(force=True)
    long_chat.say("Now I keep bees.")
    long_chat.fill(2_000)
    long_chat.compact(force=True, instructions="keep names")
    request = host.requests[-1]
    assert "zeppelin" in request["prompt"] and "bees" in request["prompt"]
    assert "marmot" not in request["prompt"]
    assert "keep names" in request["system"]


def test_only_the_newest_of_a_models_summaries_is_searchable(engine, long_chat, host):
    for _ in range(2):
        long_chat.fill(2_000)
        latest = long_chat.compact(force=True).summary
    with engine.store.writing():
        rebuild_index(engine.store)
    hits = engine.recall("zeppelin").hits
    assert [hit.ref for hit in hits if "zeppelin" in hit.raw_excerpt] == [latest.ref]


def test_a_guest_on_the_main_session_reads_none_of_the_owners_words(engine, long_chat):
    long_chat.say("TODO: move the safe key to locker OWNER-991.")
    long_chat.say("TODO: return my ladder GUEST-552.", sender=GUEST)
    long_chat.fill(WINDOW)
    guest, owner, newcomer = (long_chat.compact(who) for who in ("sender::8", "owner", "sender::9"))
    assert "GUEST-552" in guest.summary.text and "OWNER-991" not in guest.summary.text
    assert "OWNER-991" in owner.summary.text and "GUEST-552" not in owner.summary.text
    assert "TODO" not in newcomer.summary.text
    assert guest.kept_from == owner.kept_from == newcomer.kept_from > 0


def test_a_reset_leaves_the_summary_behind(long_chat):
    long_chat.say("TODO: paint the fence.")
    long_chat.fill(WINDOW)
    long_chat.compact()
    long_chat.reset()
    assert long_chat.compact().summary is None
    long_chat.fill(WINDOW)
    assert "fence" not in long_chat.compact().summary.text


def test_a_forced_compaction_frees_something_or_says_that_it_did_not(long_chat):
    long_chat.fill(2_000)
    forced = long_chat.compact(window=None, force=True)
    assert forced.compacted and forced.tokens_after < forced.tokens_before
    long_chat.reset()
    long_chat.say("Just the one turn.")
    assert not long_chat.compact(window=None, force=True).compacted


def test_an_overflow_summarises_even_the_only_turn(long_chat):
    long_chat.say("TODO: paint the fence.")
    result = long_chat.compact(force=True, used_tokens=WINDOW + 1)
    assert (result.compacted, result.kept_from) == (True, 2)
    assert "TODO: paint the fence." in result.summary.text


def test_a_held_write_lock_does_not_stop_a_compaction(engine, long_chat):
    long_chat.fill(WINDOW)
    other = apsw.Connection(str(engine.store.path))
    other.execute("BEGIN IMMEDIATE")
    assert long_chat.compact().compacted
    other.close()
    engine.store.flush()
    assert long_chat.compact().summary.ref == "s1"


def blank(engine, message_id):
    with engine.store.writing():
        Message.update(text="", forgotten=1).where(Message.id == message_id).execute()
        budget = Budget.of(engine.settings.context, WINDOW)
        rewrite(engine.store, Chat.current(engine.store, recorded_session(engine.context, "s1")), budget)


def test_rewriting_drops_forgotten_words_and_keeps_the_cut(engine, long_chat):
    long_chat.say("TODO: hide the emerald.")
    long_chat.say("TODO: paint the fence.")
    long_chat.fill(WINDOW)
    before = long_chat.compact()
    blank(engine, 1)
    after = long_chat.compact()
    assert "emerald" not in after.summary.text and "fence" in after.summary.text
    assert after.kept_from == before.kept_from


def test_a_summary_begun_before_a_forget_is_thrown_away(engine, long_chat, host):
    engine.runtime.serving = True
    host.let_go.clear()
    long_chat.fill(WINDOW // 2)
    assert long_chat.compact().preparing
    blank(engine, 1)
    host.let_go.set()
    finish_preparing()
    with engine.store.reading():
        assert Summary.select().count() == 0


def test_authority_can_be_handed_back(home, workspace, clock):
    home.mkdir()
    (home / "moon.toml").write_text('[context]\ncompaction_authority = "openclaw"')
    with Engine(home, workspace=workspace, clock=clock) as engine:
        session = LongChat(engine, clock)
        session.fill(WINDOW)
        result = session.compact(force=True)
    assert (result.delegate, result.summary) == (True, None)


def test_cleanse_summarises_a_short_session_without_cutting_it(engine, long_chat):
    long_chat.say("TODO: paint the fence.")
    assert engine.cleanse(dry_run=True).ref == ""
    cleansed = engine.cleanse(session_id="s1")
    assert "## Open Tasks\n- [m1 user] TODO: paint the fence." in cleansed.summary
    assert engine.cleanse(session_id="s1").ref == cleansed.ref == "s1"
    assert long_chat.compact().summary is None


def test_a_misconfigured_provider_is_a_fallback_not_a_failure(home, workspace):
    with Engine(home, workspace=workspace, environ={"MOON_CLEANSE_PROVIDER": "gemini"}) as engine:
        chat(engine, "TODO: paint the fence.")
        cleansed = engine.cleanse()
    assert (cleansed.ok, cleansed.method) == (True, "local")
    assert cleansed.fallback == "gemini needs a key: set GEMINI_API_KEY or GOOGLE_API_KEY"


@pytest.mark.parametrize("pressure", [{"force_cleanse": True}, {"used_tokens": 150_000}])
@pytest.mark.parametrize("turns", [1, 6])
def test_context_engine_writes_a_summary_when_told_of_pressure(engine, long_chat, pressure, turns):
    for number in range(turns):
        long_chat.say(f"TODO: paint fence {number}.")
    plan = engine.context_engine(session_id="s1", **pressure)
    assert "TODO: paint fence 0." in plan.summary
    assert plan.compaction.compacted == (turns > 1)
