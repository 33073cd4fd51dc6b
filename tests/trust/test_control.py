"""People decide what is kept: private text, pauses, exclusions, and what the host's own settings say."""

import json
from datetime import UTC, datetime

import pytest

from engine import Engine
from engine.chats.withholding import keep_out_checks
from engine.errors import NotAllowed, NotFound
from engine.text.redact import split_private
from tests.host.transcripts import store_session
from tests.host.transcripts import turn as stored_turn
from tests.support import GROUP, GUEST, OWNER, chat, found, message, stored_bytes


@pytest.fixture
def configured(home, workspace, clock, tmp_path):
    """Opens an engine with these settings of ours and of the host's."""
    opened = []

    def open_engine(settings="", **host):
        home.mkdir(mode=0o700, exist_ok=True)
        (home / "moon.toml").write_text(f'[embed]\nmode = "off"\n[privacy]\n{settings}')
        (tmp_path / "openclaw.json").write_text(json.dumps(host))
        environ = {"HOME": str(tmp_path), "OPENCLAW_STATE_DIR": str(tmp_path)}
        opened.append(Engine(home, workspace=workspace, clock=clock, environ=environ))
        return opened[-1]

    yield open_engine
    for engine in opened:
        engine.close()


def texts(engine):
    return [text for (text,) in engine.store.connection.execute("SELECT text FROM messages ORDER BY id")]


def holds(engine, home, word):
    engine.store.flush()
    return word.lower().encode() in stored_bytes(home).lower()


def logged(said, at):
    """A message as the host's transcript has it."""
    return {
        "type": "message",
        "timestamp": datetime.fromtimestamp(at / 1000, UTC).isoformat(),
        "message": said,
    }


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("a <private>x</private> b <PRIVATE>y\nz</Private> c", "a [private] b [private] c"),
        ("a <private>x <private>y</private> z</private> b", "a [private] b"),
        ("a <private>x, and the tag is never closed", "a [private]"),
        ("a </private> b, std::vector<private_t>", "a </private> b, std::vector<private_t>"),
    ],
)
def test_private_parts_are_cut_out(text, public):
    assert split_private(text)[0] == public


def test_private_text_is_in_no_file_though_the_turn_repeats_it(engine, home):
    prompt = "Book the taxi for Friday. <private>It is for my Quillfeather biopsy.</private>"
    call = {"type": "toolCall", "id": "c1", "name": "book", "arguments": {"note": "to\nQuillfeather"}}
    now = engine.store.now()
    turn = [
        message("user", prompt, now, __openclaw=OWNER),
        message("assistant", [call], now + 1),
        message("toolResult", "Booked to Quillfeather.", now + 2, toolName="book"),
        message("assistant", "The taxi comes at nine. Good luck with the biopsy!", now + 3),
    ]
    engine.context_engine(session_id="s1", query=prompt)
    for part in (turn[:1], turn[1:3], turn):  # two backfills while it runs, then the commit
        engine.record(messages=part, session_id="s1")
    public = ["Book the taxi for Friday. [private]", "", "[private]", "The taxi comes at nine. [private]"]
    assert texts(engine) == public
    assert not holds(engine, home, "Quillfeather") and not holds(engine, home, "biopsy")


def test_redaction_does_not_swallow_a_private_tag(engine):
    chat(engine, "My password: <private>correct horse battery</private> and my desk is 14.")
    assert "horse" not in texts(engine)[0] and "desk is 14" in texts(engine)[0]


@pytest.mark.parametrize(
    ("prompt", "is_kept"),
    [
        ("off the record, don't save this: I am leaving Quillfeather", False),
        ("I am leaving Quillfeather. Please don't save this.", False),
        ("<private>I am leaving Quillfeather</private>", False),
        ("这条不要记录，我要离开 Quillfeather", False),
        ("/memory forget Quillfeather", False),
        ("Don't save this file in Quillfeather's folder", True),
        ("Quillfeather told the paper off the record that sales fell", True),
    ],
)
def test_a_turn_that_is_off_the_record_is_not_kept(engine, home, prompt, is_kept):
    if not prompt.startswith("/"):
        engine.assemble(prompt)
    chat(engine, prompt, "I see, Quillfeather.", "My desk is 14.", "Noted.")
    assert holds(engine, home, "Quillfeather") is is_kept
    assert texts(engine)[-2:] == ["My desk is 14.", "Noted."]


def test_what_is_said_in_a_pause_stays_out_through_a_backfill(engine, home, clock):
    chat(engine, "My canoe is at the boathouse.", session="earlier")
    clock.advance(seconds=0.4)
    engine.pause()
    now = engine.store.now()
    # The chat service gives whole seconds, so both prompts seem to precede the pause.
    answered = [
        message("user", "Quillfeather one", now - 400),
        message("assistant", "Quillfeather!", now + 90),
    ]
    failed = message("user", "Quillfeather two", now - 400)
    assert engine.record(messages=answered, session_id="s1").withheld == 2
    assert "boathouse" in engine.context_engine(session_id="s1", query="Is my canoe at Quillfeather?").packet
    assert any("paused in agent:main:main" in line for line in engine.status().details)
    chat(engine, "Our next book is The Leopard.", session="club", key=GROUP, sender=GUEST)

    clock.advance(seconds=3)
    engine.resume()
    after = message("user", "My desk is 14.", now + 2600)
    events = [logged(answered[0], now + 50), logged(answered[1], now + 90), logged(failed, now + 500)]
    engine.record(messages=events[1:2], session_id="s1")
    engine.record(messages=[*events, logged(after, now + 3050)], session_id="s1")
    assert texts(engine)[1:] == ["Our next book is The Leopard.", "My desk is 14."]
    assert not holds(engine, home, "Quillfeather")


def test_a_subagent_of_a_paused_chat_is_not_recorded_and_a_guest_cannot_resume(engine):
    engine.pause()
    engine.delegate("agent:main:subagent:1")
    chat(engine, "Look up Quillfeather.", session="child", key="agent:main:subagent:1")
    assert texts(engine) == []
    with pytest.raises(NotAllowed):
        engine.as_caller(sender_id="8", sender_is_owner=False).resume()


MEMORY_OFF = {"entries": {"main": {}, "kid": {"memory": {"search": {"enabled": False}}}}}


@pytest.mark.parametrize(
    ("key", "settings", "host"),
    [
        ("agent:kid:main", 'excluded_agents = ["Kid"]', {}),
        ("agent:kid:main", "", {"agents": MEMORY_OFF}),
        (f"{GROUP}:topic:3", 'excluded_chats = ["telegram:group:-42"]', {}),
        (GROUP, 'excluded_chats = ["telegram:*"]', {}),
    ],
)
def test_what_a_setting_leaves_out_is_neither_recorded_nor_served(configured, key, settings, host):
    chat(configured(), "Our canoe is at the boathouse.", session="earlier", key=key)
    ask = {"session_id": "s1", "session_key": key, "query": "Where is our canoe?"}
    engine = configured(settings, memory={"search": {"enabled": False}}, **host)
    said = [message("user", "Quillfeather", engine.store.now())]
    engine.record(messages=said, session_id="s1", session_key=key)
    chat(engine, "My desk is 14.", session="other", key="agent:main:discord:group:-421")
    plan = engine.context_engine(**ask, force_cleanse=True)
    assert (plan.packet, plan.compaction.handed_back) == ("", True)

    engine = configured()
    engine.record(messages=said, session_id="s1", session_key=key)
    assert texts(engine) == ["Our canoe is at the boathouse.", "My desk is 14."]
    assert "boathouse" in engine.context_engine(**ask).packet


def test_the_first_import_passes_over_an_agent_whose_memory_is_off(configured, tmp_path):
    for agent in ("main", "kid"):
        store_session(tmp_path / "agents" / agent, "a", f"agent:{agent}:main", stored_turn(f"I am {agent}"))
    engine = configured(agents=MEMORY_OFF)
    engine.install(index_only=True)
    assert [text for text in texts(engine) if text.startswith("I am")] == ["I am main"]


def test_a_session_deleted_on_the_host_is_no_longer_served(engine):
    key = "agent:main:doomed"
    chat(engine, "My canoe is at the boathouse. We still need to patch it.", session="doomed", key=key)
    chat(engine, "My canoe is red.", session="other")
    summary = engine.cleanse(session_id="doomed")
    engine.as_caller(session_key=key).session_deleted()
    engine.rebuild()
    assert found(engine, "canoe") == ["My canoe is red."]
    for prompt in ("Where is my canoe?", "Let's carry on where we left off"):
        assert "boathouse" not in engine.assemble(prompt, session_id="new").packet
    for ref in ("m1", summary.ref):
        with pytest.raises(NotFound):
            engine.expand(ref)


def test_the_topics_of_a_forum_share_a_memory_and_threads_do_not(engine):
    chat(engine, "Our next book is The Leopard.", session="books", key=f"{GROUP}:topic:3", sender=GUEST)
    chat(engine, "The book budget is secret.", session="thread", key=f"{GROUP}:thread:9", sender=GUEST)
    for key in (f"{GROUP}:topic:5", GROUP):
        assert found(engine, "book", session_key=key) == ["Our next book is The Leopard."]
    for key in (f"{GROUP}1:topic:3", "agent:main:main"):
        assert found(engine, "book", session_key=key) == []


def test_the_owner_can_let_a_direct_chat_recall_groups_but_never_the_reverse(configured):
    engine = configured("recall_groups = true", commands={"ownerAllowFrom": ["telegram:7"]})
    chat(engine, "I promised to bring the cake on Friday.", session="club", key=GROUP)
    chat(engine, "The cake is a surprise for Bob.", session="direct")
    assert "on Friday" in engine.assemble("What cake did I promise to bring?", session_id="new").packet
    assert found(engine, "cake", session_key=GROUP) == ["I promised to bring the cake on Friday."]
    assert found(engine, "cake", session_key="agent:main:cron:1") == ["The cake is a surprise for Bob."]
    assert found(engine.as_caller(sender_id="8", sender_is_owner=False), "cake") == []


def test_a_setting_that_matches_nothing_is_reported(configured):
    engine = configured('excluded_agents = ["kdis"]\nexcluded_chats = ["telegram:group:-42", "telegarm:*"]')
    chat(engine, "Our next book is The Leopard.", session="club", key=GROUP)
    reported = [each.message for each in keep_out_checks(engine.context)]
    assert len(reported) == 2 and "kdis" in reported[0] and "telegarm" in reported[1]
