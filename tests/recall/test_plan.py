"""What `context-engine` tells the plugin to do with the host's messages."""

import json
import threading

import apsw
import pytest

from engine import Engine
from engine.chats.compaction.cut import WindowMessage
from engine.store.models import Message
from engine.turn.plan import Placed
from tests.support import GROUP, GUEST, OWNER, chat, message, report

FACTS = ["The canoe is stored at the boathouse.", "The kiln fires at 1240 degrees.", "The loom takes linen."]


class HostChat:
    """A session as the plugin presents it, turn by turn."""

    def __init__(self, engine, clock, key="agent:main:main"):
        self.engine, self.clock, self.key = engine, clock, key
        self.window = []

    def plan(self, prompt, sender=OWNER, **parameters):
        caller = self.engine.as_caller(
            session_key=self.key, sender_id=sender.get("senderId"), sender_is_owner=sender["senderIsOwner"]
        )
        return caller.context_engine(session_id="live", query=prompt, window=list(self.window), **parameters)

    def turn(self, prompt, sender=OWNER, reply="Noted.", **parameters):
        plan = self.plan(prompt, sender, **parameters)
        self.commit(("user", prompt), ("assistant", reply), sender=sender)
        return plan

    def commit(self, *said, sender=OWNER):
        for role, text in said:
            self.clock.advance(seconds=1)
            at = self.engine.store.now()
            self.window.append(WindowMessage(role, at, len(text) // 4))
            spoken = message(role, text, at, **{"__openclaw": sender})
            self.engine.record(messages=[spoken], session_id="live", session_key=self.key)

    def commit_long_chat(self):
        for number in range(8):
            self.commit(("user", f"We need to paint fence {number}."), ("assistant", "Brush strokes. " * 300))

    def mark(self, index):
        return f"{self.window[index].role}@{self.window[index].timestamp}"

    def blank(self, index):
        with self.engine.store.writing():
            Message.update(forgotten=1, text="").where(Message.at == self.window[index].timestamp).execute()


@pytest.fixture
def live(engine, clock, home):
    for number, fact in enumerate(FACTS):
        chat(engine, fact, session=f"earlier-{number}")
        clock.advance(days=1)
    return HostChat(engine, clock)


def test_a_packet_stays_after_the_message_it_first_followed_even_across_a_restart(live, home, workspace):
    first = live.turn("Where is the canoe stored?")
    second = live.turn("What does the kiln fire at?")
    live.engine.close()
    with Engine(home, workspace=workspace, clock=live.clock) as live.engine:
        third = live.turn("Thanks")
    assert "boathouse" in first.packet
    assert third.packets == [Placed(first.packet, None), Placed(second.packet, live.mark(1))]
    assert third.thinking_stripped_through is None


def test_what_an_earlier_packet_says_is_not_said_again(live):
    live.turn("Where is the canoe stored?")
    assert "boathouse" not in live.turn("Remind me where the canoe is stored.").packet


def test_a_second_attempt_at_a_turn_replaces_the_first_ones_packet(live):
    live.turn("Hello")
    attempts = [live.plan("Where is the canoe stored?") for _ in range(2)]
    assert attempts[1].packets == attempts[0].packets
    assert len(attempts[1].packets) == 1


def test_packets_stay_in_place_while_another_process_holds_the_write_lock(live):
    live.turn("Hello")
    live.engine.store.flush()
    other = apsw.Connection(str(live.engine.store.path))
    other.execute("BEGIN IMMEDIATE")
    first = live.plan("Where is the canoe stored?")
    live.window += [WindowMessage("user", 1, 5), WindowMessage("assistant", 2, 5)]
    second = live.plan("What does the kiln fire at?")
    other.close()
    assert "boathouse" in first.packet
    assert [placed.text for placed in second.packets] == [first.packet, second.packet]


def test_packets_past_their_share_are_shed_at_once_with_the_thinking_before_them(live, home, monkeypatch):
    live.engine.close()
    monkeypatch.setattr("engine.turn.prepare.PACKETS_SHARE", 0.001)
    with Engine(home, workspace=live.engine.workspace, clock=live.clock) as live.engine:
        live.turn("Where is the canoe stored?", max_tokens=10_000)
        shed = live.turn("Thanks", max_tokens=10_000)
        later = live.turn("Thanks", max_tokens=10_000)
    assert shed.packets == []
    assert shed.thinking_stripped_through == later.thinking_stripped_through == live.mark(1)


def test_a_compaction_sheds_packets_and_names_what_its_summary_replaces(live):
    live.turn("Where is the canoe stored?")
    live.commit_long_chat()
    plan = live.plan("Thanks", max_tokens=8_000)
    assert plan.compaction.compacted
    assert "paint fence 0" in plan.summary
    assert plan.summarised_through.startswith("assistant@")
    assert plan.packets == []


def test_a_guests_summary_has_none_of_the_owners_words_and_is_not_for_the_hosts_transcript(live):
    live.commit_long_chat()
    plan = live.plan("Thanks", GUEST, max_tokens=8_000)
    assert plan.summarised_through
    assert "fence" not in plan.summary
    assert plan.compaction.first_kept_at is None


def test_a_new_chat_gets_no_old_summary_even_before_the_reset_is_recorded(live):
    live.commit_long_chat()
    assert live.plan("Thanks", max_tokens=8_000).summary
    live.window.clear()
    assert live.plan("Thanks", max_tokens=8_000).summary is None


def test_a_guest_gets_neither_the_owners_packets_nor_their_thinking(live):
    owners = live.turn("Where is the canoe stored?")
    guests = live.turn("Where is the canoe stored?", GUEST)
    assert (guests.packets, guests.thinking_stripped_through) == ([], live.mark(1))
    assert live.turn("Thanks").packets == owners.packets


def test_a_forgotten_message_is_masked_and_packets_are_shed(live):
    live.turn("Where is the canoe stored?")
    live.turn("My PIN is 4471.")
    live.blank(2)
    plan = live.plan("Thanks")
    assert (plan.masked, plan.packets) == ([live.mark(2)], [])


def test_a_forgotten_prompt_is_masked_in_the_message_the_host_merged_it_into(live):
    live.commit(("user", "My PIN is 4471."), ("user", "Are you there?"), ("assistant", "Yes."))
    live.blank(0)
    del live.window[0]
    assert live.plan("Thanks").masked == [live.mark(0)]


def test_incognito_gets_a_packet_and_leaves_no_row(engine, clock, live):
    plan = HostChat(engine, clock, "agent:main:dashboard:incognito-1").plan("Where is the canoe stored?")
    engine.store.flush()
    assert "boathouse" in plan.packet
    assert engine.sql("SELECT ref FROM packets UNION ALL SELECT session FROM windows").rows == []


@pytest.mark.parametrize("recover", [False, True])
def test_the_last_packet_is_recovered_only_on_request(live, recover):
    served = live.engine.context_engine(session_id="live", query="Where is the canoe stored?").packet
    live.engine.store.flush()
    too_long = {"session_id": "live", "query": "canoe " * 400_000, "options": {"recover": recover}}
    assert live.engine.run("context-engine", too_long).packet == (served if recover else "")


def test_a_groups_session_gets_no_packet_of_the_owners_when_its_key_is_left_out(engine, live):
    chat(engine, "Where is the canoe stored?", session="club", key=GROUP, sender=GUEST)
    assert "boathouse" not in engine.context_engine(session_id="club").packet


def test_the_command_records_a_transcript_and_answers_its_last_prompt(live, tmp_path):
    source = tmp_path / "chat.jsonl"
    asked = message("user", "Where is the canoe stored?", live.engine.store.now())
    source.write_text(json.dumps({"type": "message", "message": asked}) + "\n")
    done = report("context-engine", "--source", source, "--used-tokens", 10, "--max-tokens", 200_000)
    assert "boathouse" in done["data"]["packet"]
    assert "context_engine.cleanse_reason=below-trigger" in done["details"]


def test_with_a_stalled_embedder_a_keyword_packet_still_comes_and_status_says_so(live, monkeypatch):
    live.engine.embed(all=True)
    released = threading.Event()
    monkeypatch.setattr(
        "engine.models.embedding.model.EmbeddingModel.encode_both", lambda *_: released.wait()
    )
    plan = live.plan("Where is the canoe stored?")
    released.set()
    live.engine.store.flush()
    assert "boathouse" in plan.packet
    assert "the embedder is stalled" in str(live.engine.status())
