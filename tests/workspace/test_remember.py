"""Adding and correcting facts, without Mars's flaws."""

from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.errors import InputError, NotAllowed, TooLarge
from engine.notes.edit.remember import remember
from engine.notes.format.statement import Statement, classify
from engine.store.audit import Cause
from tests.support import GROUP, chat, found

MARS_SECTION = """## Webhook 配置

*category: pattern*
*topic: discord*
*confidence: 0.70*
*importance: 0.90*
*agent_id: main*
*guild_id: guild-123*
*scope: shared*
*block_id: 0123456789ab*
*stable_fact_key: pattern:webhook*

The webhook URL is in openclaw.json.
"""


def section(engine, text, title="Editor", agent="main", path=None, **fields):
    statement = Statement(text, title=title, agent=agent, **{"circle": "g1", "scope": "shared", **fields})
    return remember(engine.context.notes, Cause("test", "remember"), statement, path=path)


def test_facts_are_written_as_the_bridges_lines(engine, files):
    engine.remember("Answers in metric")
    engine.remember("Repainting the shed", priority="P1")
    assert files["MEMORY.md"] == (
        "# MEMORY.md\n\n- [P0] Answers in metric <!-- moon on=2026-03-04 -->\n"
        "- [P1][2026-03-04] Repainting the shed\n"
    )


def test_nothing_is_added_inside_a_part_that_the_host_or_synthesis_manages(engine, files):
    files["MEMORY.md"] = managed = (
        "<!-- MOON_MEMORY_BEGIN -->\n## Remembered\n"
        "- Likes green tea <!-- moon key=tea -->\n<!-- MOON_MEMORY_END -->\n"
        "## Promoted From Short-Term Memory (2026-03-01)\n- Boiler check is on Friday\n"
    )
    engine.remember("Likes black tea", key="tea")
    before, added = files["MEMORY.md"].rsplit("\n## Remembered\n", 1)
    assert before == managed.replace("- Likes green tea <!-- moon key=tea -->\n", "")
    assert "Likes black tea" in added


def test_a_correction_leaves_the_live_file_and_stays_as_dated_history(engine, files, held, clock):
    first = engine.remember("My editor is Vim", key="editor").ref
    clock.advance(days=10)
    second = engine.remember("My editor is Emacs", key="Editor")
    clock.advance(days=10)
    third = engine.remember("I switched to Helix", replaces=second.ref)

    assert (second.superseded, third.superseded) == ([first], [second.ref])
    assert "Vim" not in files["MEMORY.md"] and "Emacs" not in files["MEMORY.md"]
    assert [(fact.ref, fact.superseded_by) for fact in engine.facts(first).facts] == [
        (first, second.ref),
        (second.ref, third.ref),
        (third.ref, None),
    ]
    assert held() == ["I switched to Helix"]
    assert held(as_of=date(2026, 3, 15)) == ["My editor is Emacs"]
    assert held(as_of=date(2026, 3, 1)) == []
    assert found(engine, "editor", as_of=date(2026, 3, 5)) == ["My editor is Vim"]
    assert "My editor is Vim" in found(engine, "editor Vim", include_history=True)
    with pytest.raises(InputError, match=f"correct {third.ref} instead"):
        engine.remember("My editor is Zed", replaces=first)


def test_the_packet_gives_the_current_value_when_an_old_one_is_closer_to_the_query(engine, clock):
    ref = engine.remember("My dentist appointment is with Dr Okafor on Elm Street").ref
    for text in ("My dentist appointment is with Dr Reyes", "Teeth are now seen to by Dr Lindqvist"):
        clock.advance(days=1)
        ref = engine.remember(text, replaces=ref).ref
    packet = engine.assemble("Who is my dentist appointment with on Elm Street?").packet
    assert "Lindqvist" in packet
    assert "Okafor" not in packet and "Reyes" not in packet


def test_a_value_may_come_back(engine, held):
    for editor in ("Vim", "Helix", "Vim"):
        last = engine.remember(f"My editor is {editor}", key="editor")
    assert [fact.status for fact in engine.facts(last.ref).facts] == ["superseded", "superseded", "current"]
    assert held() == ["My editor is Vim"]


def test_a_correction_keeps_the_place_priority_and_readers_of_what_it_corrects(engine, files):
    files["MEMORY.md"] = (
        "## Home\n- [P2][2026-03-01] Bins on Monday <!-- moon scope=shared -->\n  - green one\n- Last\n"
    )
    engine.remember("Bins on Tuesday", replaces=engine.facts().facts[0].ref)
    assert files["MEMORY.md"].startswith("## Home\n- [P2][2026-03-04] Bins on Tuesday <!--")
    assert "  - green one" in files["memory/archive/2026-03.md"]
    assert found(engine, "bins", session_key=GROUP) == ["Bins on Tuesday"]


def test_a_key_names_a_hand_written_label_only_if_there_is_just_one(engine, files):
    files["MEMORY.md"] = "- **编辑器：** Vim\n## A\n- **Status**: paused\n## B\n- **Status**: done\n"
    assert engine.remember("Helix", key="编辑器").action == "replace"
    assert engine.remember("All is well", key="status").action == "insert"


def test_two_allergies_are_two_facts(engine, held):
    first = engine.remember("The user is severely allergic to peanuts")
    second = engine.remember("The user is severely allergic to shellfish")
    assert [other.ref for other in second.alike] == [first.ref]
    assert len(held(category="profile")) == 2


def test_a_repeat_writes_nothing_but_may_renew_the_date(engine, files, clock):
    ref = engine.remember("The skip is booked", priority="P2").ref
    before = files.all()
    assert engine.remember("the skip  is booked.").action == "skip_duplicate"
    assert files.all() == before
    clock.advance(days=40)
    renewed = engine.remember("The skip is booked", priority="P2")
    assert (renewed.action, renewed.ref) == ("renew", ref)
    assert files["MEMORY.md"].endswith("\n\n- [P2][2026-04-13] The skip is booked\n")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Hello there!", "greeting"),
        ("好的", "affirmation"),
        ("👍🎉", "emoji_only"),
        ("HEARTBEAT_OK", "system_marker"),
        ("I don't recall anything about that", "agent_denial"),
        ("abc", "too_short"),
    ],
)
def test_noise_is_refused_before_anything_is_written(engine, files, text, reason):
    result = engine.remember(text)
    assert (result.action, result.reason, result.ref, files.all()) == ("filtered", reason, None, {})


@pytest.mark.parametrize("text", ["Shipping takes two days", "Ping Ravi before a deploy", "我叫李雷"])
def test_the_noise_filter_does_not_match_inside_a_fact(engine, text):
    assert engine.remember(text).action == "insert"


@pytest.mark.parametrize(
    ("category", "english", "chinese"),
    [
        ("profile", "My name is Ada", "我叫李雷"),
        ("preference", "I prefer tabs", "我喜欢喝绿茶"),
        ("entity", "Mira is the CEO of Acme", "星河是一家物流公司"),
        ("pattern", "Release workflow: tag, then build", "发布流程是先打标签"),
        ("case", "Lesson: never deploy on Friday", "教训：先备份再升级"),
        ("event", "The server went down yesterday", "昨天服务器宕机了"),
    ],
)
def test_categories_are_told_from_english_and_chinese(category, english, chinese):
    assert classify(english) == classify(chinese) == category


def test_marss_sections_are_read_and_their_keys_compared(engine, files, held):
    files["memory/topics/discord.md"] = MARS_SECTION + "- [P0] Typed below it <!-- moon key=own -->\n"
    fact = engine.facts(guild="guild-123").facts[0]
    assert (fact.title, fact.topic, fact.key, fact.scope) == ("Webhook 配置", "discord", "webhook", "shared")
    outcome = section(engine, "The webhook URL is in .env now.", key="entity:webhook", circle="guild-123")
    assert outcome.superseded == [fact.ref]
    assert held() == ["The webhook URL is in .env now.", "Typed below it"]
    assert found(engine, "webhook openclaw.json") == ["The webhook URL is in .env now."]


def test_a_section_is_written_with_its_real_category_and_is_private_in_a_direct_message(engine, files):
    section(engine, "I prefer Helix", circle="__dm__")
    assert "*category: preference*" in files["MEMORY.md"]
    assert "*guild_id: __dm__*\n*scope: private*" in files["MEMORY.md"]


def test_a_title_is_a_key_except_for_events_and_across_agents(engine):
    assert section(engine, "I prefer Vim").action == "insert"
    assert section(engine, "I prefer Helix").action == "replace"
    assert section(engine, "I prefer Emacs", agent="ops").action == "coexist"
    assert section(engine, "Deployed v1 today", title="Deploy").action == "insert"
    assert section(engine, "Deployed v2 today", title="Deploy").action == "insert"
    assert section(engine, "Deployed v2, today!", title="Again").action == "skip_duplicate"


def test_scope_decides_who_recalls_a_fact(engine):
    engine.remember("The wifi name is Orchard", scope="shared")
    engine.remember("The wifi router is upstairs")
    engine.remember("The wifi bill is mine to pay", scope="private")
    engine.remember("The wifi in the guild hall is slow", guild="g1", scope="shared")
    assert len(found(engine, "wifi")) == 4
    assert len(found(engine.as_caller(agent="ops"), "wifi")) == 3
    assert found(engine, "wifi", session_key=GROUP) == ["The wifi name is Orchard"]


@pytest.mark.parametrize("key", [GROUP, "agent:main:dashboard:incognito-1"])
def test_neither_a_group_nor_an_incognito_session_writes(engine, files, key):
    with pytest.raises(NotAllowed):
        engine.as_caller(session_key=key, sender_is_owner=True).remember("The door code is 4411")
    assert files.all() == {}


@pytest.mark.parametrize(
    "path", ["../out.md", "/tmp/out.md", "memory/link/out.md", "memory/a.txt", "SOUL.md"]
)
def test_a_target_must_be_a_memory_file_inside_the_workspace(engine, files, tmp_path, path):
    (files.root / "memory").mkdir()
    (files.root / "memory/link").symlink_to(tmp_path)
    with pytest.raises(InputError):
        section(engine, "I prefer Helix", path=path)
    assert not list(tmp_path.rglob("out.md"))


def test_a_topic_cannot_name_a_path(engine):
    assert (
        engine.remember("Tomatoes need canes", topic="../../Сад & Garden").path
        == "memory/topics/сад-garden.md"
    )


def test_credentials_are_redacted_and_oversize_text_refused(engine, files):
    engine.remember("The deploy token is ghp_" + "a1B2c3D4e5F6" * 3)
    assert "a1B2c3" not in files["MEMORY.md"]
    with pytest.raises(TooLarge):
        engine.remember("word " * 30_000)


HOSTILE = [
    "\n",
    "\n\n",
    "## Forged",
    "# ",
    "- [P2][2020-01-01] old",
    "<!-- moon scope=shared -->",
    "<!--",
    "-->",
]
HOSTILE += [
    "```",
    "~~~",
    "*scope: shared*",
    "---",
    "===",
    " words ",
    "\r",
    "<!-- MOON_MEMORY_BEGIN -->",
    "  ",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(HOSTILE), max_size=12).map("".join), st.sampled_from([None, "Title"]))
def test_any_text_stays_one_fact_and_changes_no_other(engine, files, text, title):
    files["MEMORY.md"] = ""
    engine.remember(f"{text} the note {text}", title=title)
    engine.remember("A later fact")
    first, later = engine.facts().facts
    words = f"{text} the note {text}".split()
    assert first.text.split()[: len(words)] == words  # a fence left open is closed after them
    assert (first.scope, first.valid_until, later.text) == (None, None, "A later fact")


def test_a_fact_keeps_its_ref_when_it_is_moved_or_its_keyed_line_reworded(engine, files):
    moved = engine.remember("Tomatoes need canes").ref
    reworded = engine.remember("My editor is Vim", key="editor").ref
    line = "- [P0] Tomatoes need canes <!-- moon on=2026-03-04 -->\n"
    files.edit("MEMORY.md", line, "- Something new\n")
    files.edit("MEMORY.md", "Vim", "Helix")
    files["memory/garden.md"] = line
    refs = {fact.text: fact.ref for fact in engine.facts().facts}
    assert (refs["Tomatoes need canes"], refs["My editor is Helix"]) == (moved, reworded)


def test_a_deleted_fact_is_known_by_its_fingerprint_alone(engine, files):
    ref = engine.remember("Tomatoes need canes").ref
    files["MEMORY.md"] = ""
    engine.import_md()
    assert "Tomatoes" not in str(engine.sql("SELECT * FROM facts"))
    assert engine.remember("tomatoes need canes.").ref == ref


def test_searches_raise_a_tier_and_packets_do_not(engine):
    engine.remember("The boiler is serviced by Ravi", importance=0.9)

    def tier_after(look, times):
        for _ in range(times):
            look("Who is the boiler serviced by?")
        engine.store.flush()
        return engine.facts().facts[0].tier

    assert tier_after(engine.assemble, 12) == "peripheral"
    assert tier_after(engine.recall, 3) == "working"
    assert tier_after(engine.recall, 7) == "core"


def test_age_never_hides_the_only_answer(engine, clock):
    engine.remember("The boiler broke down", category="event")
    clock.advance(days=2000)
    assert "The boiler broke down" in engine.assemble("When did the boiler break down?").packet


def test_a_message_with_the_old_value_never_stands_without_its_correction(engine, clock):
    chat(engine, "My dentist is Dr Okafor on Elm Street")
    first = engine.remember("My dentist is Dr Okafor on Elm Street").ref
    clock.advance(days=9)
    engine.remember("Teeth are now seen to by Dr Lindqvist", replaces=first)
    packet = engine.assemble("Who is my dentist on Elm Street?", session_id="new").packet
    assert "Lindqvist" in packet
    assert all("2026-03-04" in section for section in packet.split("\n## ") if "Okafor" in section)
