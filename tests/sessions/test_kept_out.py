"""What is kept out stays out: in each session, through a restart, a restore and the spool."""

import json
import shutil

import pytest

from engine import Engine
from engine.chats.withholding import fit_to_keep, not_kept
from engine.errors import NotAllowed
from engine.forget.erase.erasing import obey_all
from engine.forget.erase.journal import take_in
from tests.forget.support import carry, write
from tests.support import found, message
from tests.trust.helpers import holds, rows, texts, turn

SHOP = "agent:main:client:codex:shop-0a1b2c"


@pytest.fixture
def say(engine, clock):
    """Records one message of a coding client by itself, and then restarts."""

    def record(role, text, session="s1", key=SHOP, **fields):
        clock.advance(seconds=2)
        said = message(role, text, engine.store.now(), **fields)
        engine.record(messages=[said], session_id=session, session_key=key)
        engine.close()
        return said

    return record


def test_a_turn_off_the_record_takes_nothing_from_another_session(engine, home, say):
    say("user", "Fix the build", session="other")
    say("user", "Ok, off the record: I am leaving Quillfeather")
    say("assistant", "The build is fixed.", session="other")
    say("user", "and tell nobody at Quillfeather", __moon_mid_turn=True)
    say("assistant", "Good luck, Quillfeather.", key="agent:main:client:codex:scratch-ffffff")
    say("user", "Draft a release note")
    say("assistant", "Here it is. Since you are leaving Quillfeather, I kept it short.")

    assert texts(engine) == [
        "Fix the build",
        "The build is fixed.",
        "Draft a release note",
        "Here it is. [private]",
    ]
    assert not holds(home, "Quillfeather")


def test_only_the_echoes_of_private_text_are_masked_in_later_calls_and_turns(engine, home, say):
    say("user", "Fix the tax report. <private>I earn 85,000 and take sertraline</private>")
    say("assistant", "The report is fixed. You earn a lot. With 85000 the rate is higher.")
    say("user", "And next?")
    say("assistant", "Take the tests next. On 85k you can afford it. Mind the sertraline.")

    assert texts(engine)[1::2] == [
        "The report is fixed. [private] [private]",
        "Take the tests next. [private] [private]",
    ]
    assert not holds(home, "sertraline")


def test_a_secret_is_known_again_after_a_restart_and_in_a_later_turn(engine, home, say):
    say("user", "The wifi password is Otter-55x")
    say("assistant", "I will use Otter-55x.")
    say("user", "Connect now")
    say("assistant", "I ran `join -pOtter-55x`.")

    assert texts(engine)[1::2] == ["I will use [redacted].", "I ran `join -p[redacted]`."]
    assert not holds(home, "Otter")


@pytest.mark.parametrize(
    ("question", "answer", "stored"),
    [
        ("What is your password?", "xK9mQ2vLp8Zr", "[redacted]"),
        ("Please paste the API key.", "sure, it's xK9mQ2vLp8Zr", "sure, it's [redacted]"),
        ("Wie lautet dein Passwort?", "sommer2024", "[redacted]"),
        ("And the PIN?", "4817", "[redacted]"),
        ("Shall I reset your password?", "tomorrow", "tomorrow"),
        ("Which commit broke the token refresh?", "9fceb02d", "9fceb02d"),
        ("What is the booking code?", "xK9mQ2vLp8Zr", "xK9mQ2vLp8Zr"),
    ],
)
def test_the_answer_to_a_question_about_a_credential_is_one(engine, say, question, answer, stored):
    say("assistant", question)
    say("user", answer)
    assert texts(engine) == [question, stored]


def test_a_coding_session_pauses_itself_and_the_model_is_told(engine, say):
    client = engine.as_caller(session_key=SHOP).context
    assert "paused" in not_kept(client, "s1", "/memory pause")
    said = [say("user", "/memory pause"), say("user", "Quillfeather"), say("assistant", "Quillfeather!")]
    say("user", "Fix the build", session="other")
    assert "paused" in not_kept(client, "s1", "Hello") and not not_kept(client, "other", "Hello")
    assert "off the record" in not_kept(client, "other", "Off the record: hello")
    said += [say("user", "memory resume"), say("user", "Ship it")]

    engine.record(messages=said, session_id="s1", session_key=SHOP)

    assert texts(engine) == ["Fix the build", "Ship it"] and not not_kept(client, "s1", "Hello")


@pytest.mark.parametrize("had_a_ledger", [True, False])
def test_a_restore_ends_no_pause_and_brings_no_deleted_session_back(engine, home, tmp_path, had_a_ledger):
    doomed = {"session": "doomed", "key": "agent:main:doomed"}
    deleted = turn(engine, "My canoe is at the boathouse.", **doomed)
    backup = engine.backup(to=tmp_path / "old.db").path
    deleted += turn(engine, "My canoe leaks.", **doomed)
    engine.as_caller(session_key=doomed["key"]).session_deleted()
    engine.pause()
    paused = turn(engine, "My canoe is at Quillfeather.")
    if not had_a_ledger:
        shutil.rmtree(home / "tombstones")
        engine.close()
        engine.status()

    engine.restore(backup)
    engine.record(messages=paused, session_id="s1")
    engine.record(messages=deleted, session_id="doomed", session_key=doomed["key"])
    turn(engine, "My canoe is still paused.")

    assert found(engine, "canoe") == [] and not holds(home, "Quillfeather")


def test_what_another_home_withheld_goes_from_this_one(engine, home, tmp_path, clock):
    said = turn(engine, "My canoe is at Quillfeather.")
    turn(engine, "My canoe is red.")
    with Engine(tmp_path / "other", clock=lambda: 1) as other:
        other.pause()
        other.record(messages=said, session_id="s1")

    take_in(home, {file.name: file.read_bytes() for file in tmp_path.glob("other/tombstones/*")}, as_new=True)
    obey_all(engine.store, engine.context.settings)

    assert found(engine, "canoe") == ["My canoe is red."] and not holds(home, "Quillfeather")


def test_a_withheld_turn_takes_its_subagent_and_its_whole_tool_result(engine, home):
    child = "agent:main:subagent:1"
    turn(engine, "Look up Quillfeather.", session="child", key=child)
    engine.trim("read", ["Quillfeather\n" * 9000], tool_call_id=f"c{engine.store.now() + 1002}")

    spawning = ("sessions_spawn", {}, json.dumps({"childSessionKey": child}))
    turn(engine, "Off the record: look it up", ("read", {}, "Quillfeather…"), spawning)

    engine.close()
    assert texts(engine) == [] and not holds(home, "Quillfeather")


def test_messages_made_fit_for_the_spool_record_as_the_originals_would(engine, tmp_path):
    said = [
        ("user", "Book a taxi. <private>For my biopsy.</private> My password is Otter-55x"),
        ("assistant", "Booked with Otter-55x. Good luck with the biopsy!"),
        ("user", "Off the record: Quillfeather"),
        ("assistant", "Quillfeather it is."),
    ]
    messages = [message(*each, 1_772_600_000_000 + n, idempotencyKey=n + 1) for n, each in enumerate(said)]
    waiting = fit_to_keep(messages)

    engine.record(messages=waiting, session_id="s1")

    assert not any(word in json.dumps(waiting) for word in ("biopsy", "Otter", "Quillfeather"))
    assert texts(engine)[1:] == ["Booked with [redacted]. [private]"]
    assert engine.record(messages=messages, session_id="s1").recorded == 0


SAVING = {
    "memory_state": {"focus": "Quillfeather"},
    "memory_lesson": {"text": "Never trust Quillfeather", "category": "work"},
    "memory_remember": {"text": "I am leaving Quillfeather"},
}


@pytest.mark.parametrize("key", [None, SHOP])
def test_no_tool_saves_from_a_turn_off_the_record(engine, tmp_path, key):
    caller = engine.as_caller(session_key=key)
    caller.assemble("Off the record: I am leaving Quillfeather", session_id="s1")
    for call in SAVING.items():
        with pytest.raises(NotAllowed, match="not being kept"):
            caller.tool(*call)
    assert not holds(tmp_path, "Quillfeather")

    caller.assemble("Fine, note it after all", session_id="s1")
    assert all(caller.tool(*call).ok for call in SAVING.items())


def test_a_pause_saves_only_a_fact_and_its_words_stay_out_of_later_replies(engine, clock):
    engine.pause()
    turn(engine, "I am leaving Quillfeather. Run the tests.", "Done.")
    with pytest.raises(NotAllowed):
        engine.tool("memory_state", SAVING["memory_state"])
    assert engine.tool("memory_remember", {"text": "The boiler is in the loft"}).ok
    clock.advance(seconds=5)
    engine.resume()

    turn(engine, "Draft a note", "Since you are leaving Quillfeather, it is short. I ran the tests.")

    assert texts(engine) == ["Draft a note", "[private] I ran the tests."]


@pytest.mark.parametrize(
    ("prompt", "stored"),
    [
        ("Tax? < private >I have HIV</ private>", ["Tax? [private]", "[private]"]),
        ("Tax? &lt;private&gt;I have HIV&lt;/private&gt;", ["Tax? [private]", "[private]"]),
        ("Parse the `<private>` tag too", ["Parse the `<private>` tag too", "See about the HIV."]),
    ],
)
def test_a_private_tag_as_people_type_it_and_a_short_secret_in_a_later_turn(engine, prompt, stored):
    turn(engine, prompt)
    turn(engine, "What next?", "See about the HIV.")
    assert texts(engine)[::2] == stored


def test_a_deleted_session_leaves_the_log_of_packets(engine):
    doomed = engine.as_caller(session_key="agent:main:doomed")
    doomed.assemble("My canoe is at Quillfeather.", session_id="doomed")
    turn(engine, "My canoe is at Quillfeather.", session="doomed", key="agent:main:doomed")
    carry(engine, "m1", "My canoe is at Quillfeather.", session="other")

    doomed.session_deleted()

    assert rows(engine, "SELECT DISTINCT query, text FROM packets") == [("", "")]


def test_the_log_of_packets_holds_no_secret_that_only_the_session_gives_away(engine, home):
    turn(engine, "Log in for me", "What is your password?")
    for prompt in ("xK9mQ2vLp8Zr", "Try xK9mQ2vLp8Zr again"):
        engine.runtime.clock.advance(seconds=1)
        engine.assemble(prompt, session_id="s1")
        turn(engine, prompt, "Done.")
    engine.store.flush()
    assert not holds(home, "xK9mQ2vLp8Zr")


@pytest.mark.parametrize("how", ["paused", "deleted", "off the record, and never recorded"])
def test_the_hosts_snapshot_does_not_bring_it_in(engine, workspace, how):
    key, said = "agent:main:dashboard:1", "My canoe is at Quillfeather."
    caller, name = engine.as_caller(session_key=key), "5d1f8dbd"
    if how == "paused":
        caller.pause()
    if "never" in how:
        said = f"Off the record: {said}"
    else:
        turn(engine, said, session=name, key=key)
    header = f"# Session: 2026-03-04 12:00:00 UTC\n\n- **Session Key**: {key}\n- **Session ID**: {name}\n\n"
    write(workspace, "memory/2026-03-04-canoe.md", f"{header}user: {said}\nassistant: Quillfeather, I see.\n")
    engine.import_md()
    if how == "deleted":
        caller.session_deleted()

    assert found(engine, "Quillfeather", all_chats=True) == []
