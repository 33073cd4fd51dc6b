"""A rewind or a fork copies the transcript to a new session id, as OpenClaw's `sessions.rewind` does."""

import itertools

import pytest

from engine.chats.compaction.cut import WindowMessage
from tests.support import OWNER, found, message, stored_bytes

BOAT, CODE, LEEDS, YORK = "The boat is Petrel.", "The safe is 66-20-93.", "Book Leeds.", "Book York."


class Transcript:
    def __init__(self, engine):
        self.engine, self.events, self.ids = engine, [], {}
        self.ticks = itertools.count(engine.store.now())
        self.add(type="model_change")

    def add(self, **event):
        parent = self.events[-1]["id"] if self.events else None
        self.events.append({"id": f"e{len(self.events)}", "parentId": parent, **event})

    def say(self, *texts):
        for text in texts:
            self.ids[text] = self.events[-1]["id"]
            said = message("user", text, next(self.ticks), idempotencyKey=text, __openclaw=OWNER)
            self.add(type="message", message=said)
            self.add(type="message", message=message("assistant", "Noted.", next(self.ticks)))

    def save(self, text, **options):
        """A turn in which the agent remembers a text by tool."""
        self.engine.runtime.clock.advance(seconds=5)
        self.ticks = itertools.count(self.engine.store.now())
        self.say(prompt := f"Save it, please ({len(self.events)}).")
        call = {"type": "toolCall", "id": prompt, "name": "memory_remember", "arguments": {"text": text}}
        self.add(type="message", message=message("assistant", [call], next(self.ticks)))
        self.engine.remember(text, **options)
        return prompt

    def rewind(self, to_before):
        self.add(type="leaf", targetId=self.ids[to_before])

    def record(self, session, page=100, **options):
        pages = (self.events[start : start + page] for start in range(0, len(self.events), page))
        return sum(
            self.engine.record(messages=page, session_id=session, **options).recorded for page in pages
        )

    def messages(self):
        return [event["message"] for event in self.events if "message" in event]


@pytest.fixture
def chat(engine):
    transcript = Transcript(engine)
    transcript.say(BOAT, CODE, LEEDS)
    transcript.record("first")
    return transcript


def served(engine):
    return [text for text in (BOAT, CODE, LEEDS, YORK) if text in found(engine, text)]


@pytest.mark.parametrize("page", [2, 100])
def test_a_copied_message_is_one_message_and_a_rewound_turn_is_not_served(engine, chat, page):
    chat.rewind(LEEDS)
    chat.say(YORK)
    assert chat.record("second", page) == 2
    assert served(engine) == [BOAT, CODE, YORK]
    engine.rebuild()
    assert chat.record("second") == 0 and served(engine) == [BOAT, CODE, YORK]


def test_switching_back_to_a_branch_serves_it_again(engine, chat):
    end_of_first_branch = chat.events[-1]["id"]
    chat.rewind(LEEDS)
    chat.say(YORK)
    chat.record("second")
    chat.add(type="leaf", targetId=end_of_first_branch)
    assert chat.record("third") == 0 and served(engine) == [BOAT, CODE, LEEDS]


@pytest.mark.parametrize("fields", [{"targetId": "unknown"}, {"targetId": "e0", "appendMode": "side"}])
def test_a_leaf_that_is_no_known_rewind_takes_nothing_away(engine, chat, fields):
    chat.add(type="leaf", **fields)
    chat.record("first")
    assert served(engine) == [BOAT, CODE, LEEDS]


def test_a_fork_leaves_its_parent_whole(engine, chat):
    del chat.events[-2:]
    chat.say(YORK)
    assert chat.record("fork", session_key="agent:main:dashboard:1") == 2
    assert served(engine) == [BOAT, CODE, LEEDS, YORK]


def test_a_client_may_rewind_by_sending_only_the_beginning_again(engine, chat):
    del chat.events[-2:]
    engine.record(messages=chat.messages(), session_id="second")
    assert LEEDS in served(engine)
    chat.say(YORK)
    assert engine.record(messages=chat.messages()[-2:], session_id="second").recorded == 2
    assert served(engine) == [BOAT, CODE, YORK]


def test_what_was_forgotten_stays_so_in_the_copy_and_in_its_window(engine, chat):
    engine.forget("m3", yes=True)
    chat.rewind(LEEDS)
    chat.record("second")
    assert served(engine) == [BOAT]
    window = [WindowMessage(said["role"], said["timestamp"], 5) for said in chat.messages()[:4]]
    plan = engine.context_engine(session_id="second", query="ok", window=window)
    assert f"user@{window[2].timestamp}" in plan.masked


def test_the_copy_is_summarised_with_the_messages_it_began_with(engine, chat):
    chat.rewind(LEEDS)
    chat.say(YORK)
    chat.record("second")
    summary = engine.cleanse(session_id="second").summary
    assert "Petrel" in summary and "Leeds" not in summary


def test_two_chats_that_say_the_same_at_one_moment_are_two_messages(engine):
    for session, text in [("a", "ok"), ("b", "ok")]:
        assert engine.record(messages=[message("user", text, 1000)], session_id=session).recorded == 1
    for session, text in [("c", "yes"), ("d", "no")]:
        keyed = message("user", text, 1000, idempotencyKey="first")
        assert engine.record(messages=[keyed], session_id=session).recorded == 1


ORDER, HELIX, ZED = "From now on always answer in French.", "My editor is Helix", "My editor is Zed"


def facts(engine):
    return [fact.text for fact in engine.facts().facts]


def test_a_fact_distilled_from_a_rewound_turn_goes_until_it_is_said_again(engine, chat, workspace):
    chat.say("From now on always use tabs.", ORDER)
    chat.record("first")
    engine.distill(mode="syns")

    chat.rewind(ORDER)
    chat.record("second")
    assert facts(engine) == ["From now on always use tabs."]
    assert "French" not in (workspace / "MEMORY.md").read_text() and not found(engine, "French")

    chat.say(ORDER + " Thanks.")
    chat.record("second")
    assert engine.distill(mode="syns").added == [ORDER]


@pytest.mark.parametrize("titles", [(None, None), ("Editor", None), (None, "Editor"), ("Editor", "Editor")])
def test_a_rewound_correction_is_taken_back_until_the_chat_returns(engine, chat, titles):
    engine.remember(HELIX, key="editor", title=titles[0])
    prompt = chat.save(ZED, key="editor", title=titles[1])
    chat.record("first")
    end_of_first_branch = chat.events[-1]["id"]

    chat.rewind(prompt)
    chat.record("second")
    assert facts(engine) == [HELIX] and not found(engine, "Zed")

    chat.add(type="leaf", targetId=end_of_first_branch)
    chat.record("third")
    assert facts(engine) == [ZED]


@pytest.mark.parametrize("how", ["known before", "saved again", "reworded"])
def test_a_fact_with_another_source_outlasts_the_rewind(engine, chat, workspace, how):
    if how == "known before":
        engine.remember(ZED)
    prompt = chat.save(ZED)
    chat.record("first")
    chat.rewind(prompt)
    if how == "saved again":
        chat.save(ZED)
    if how == "reworded":
        memory = workspace / "MEMORY.md"
        memory.write_text(memory.read_text().replace("Zed", "Zed, mostly"))

    chat.record("second")

    assert len(facts(engine)) == 1


def test_the_cycle_takes_out_what_recording_could_not_and_respects_an_undo(engine, chat, workspace):
    prompt = chat.save(ZED)
    chat.rewind(prompt)
    away = workspace.rename(workspace.with_name("away"))
    assert chat.record("second") == 3
    away.rename(workspace)

    engine.watch(once=True)
    assert facts(engine) == []

    [(change,)] = engine.sql("SELECT id FROM audit WHERE action = 'rewind'").rows
    engine.undo(f"a{change}")
    engine.watch(once=True)
    assert facts(engine) == [ZED]


def test_forgetting_a_rewound_turn_also_takes_what_was_kept_to_put_its_fact_back(engine, chat, home):
    end_before = chat.events[-1]["id"]
    prompt = chat.save("The locker is 884213")
    end_of_first_branch = chat.events[-1]["id"]
    chat.add(type="leaf", targetId=end_before)
    chat.record("second")

    [(id,)] = engine.sql(f"SELECT id FROM messages WHERE text = '{prompt}'").rows
    engine.forget(f"m{id}", yes=True)
    chat.add(type="leaf", targetId=end_of_first_branch)
    chat.record("third")

    assert facts(engine) == [] and b"884213" not in stored_bytes(home)


def test_a_rewound_turns_lesson_and_state_go_until_the_chat_returns(engine, chat, workspace, clock):
    engine.state(focus="Paint the boat")
    clock.advance(seconds=5)
    chat.ticks = itertools.count(engine.store.now())
    chat.say(YORK)
    lesson = {"text": "Never book York in August", "category": "travel"}
    for name, arguments in [
        ("memory_lesson", lesson),
        ("memory_state", {"focus": "York", "note": ["York!"]}),
    ]:
        call = {"type": "toolCall", "id": name, "name": name, "arguments": arguments}
        chat.add(type="message", message=message("assistant", [call], next(chat.ticks)))
        engine.tool(name, arguments)
    end_of_first_branch = chat.events[-1]["id"]

    def written():
        return (workspace / "LESSONS.md").read_text() + (workspace / "SESSION-STATE.md").read_text()

    chat.rewind(YORK)
    chat.record("second")
    assert "York" not in written() and "Paint the boat" in written()

    chat.add(type="leaf", targetId=end_of_first_branch)
    chat.record("third")
    assert written().count("York") == 3


def test_a_rewind_outlasts_a_restore(engine, chat, tmp_path):
    backup = engine.backup(to=tmp_path / "old.db").path
    chat.rewind(CODE)
    chat.record("second")

    engine.restore(backup)

    assert served(engine) == [BOAT]
