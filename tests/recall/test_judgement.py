"""Which prompts get a packet, and how long a one, with the model and without."""

import pytest

from engine import Engine
from engine.commands.examples import demo
from engine.recall.ranker import ranking_sql
from engine.store.database import statement
from tests.support import chat, message

NOTES = """## Services
- Ledgerly is served on port 7310 behind Caddy.
- Postgres holds the orders.
## Home
- The spare key is with Mrs Abara next door.
- Passport renewal is due by 9 October.
- Yedek anahtarı komşuya bıraktım
- We raised capital for the shop in Australia.
"""
STATE = "# Session State\n## Current Focus\nMoving the invoices to the new schema\n"


def packet(engine, prompt):
    return engine.assemble(prompt, session_id="new").packet


@pytest.fixture
def briefed(engine, workspace):
    (workspace / "MEMORY.md").write_text(NOTES)
    (workspace / "SESSION-STATE.md").write_text(STATE)
    engine.import_md()
    return engine


@pytest.fixture
def learned(briefed):
    briefed.embed(all=True)
    return briefed


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("which port does Ledgerly use", "7310"),
        ("Ledgerly 跑在哪个端口", "7310"),
        ("¿dónde está la llave de repuesto?", "Abara"),
        ("bis wann muss der reisepass verlängert werden", "9 October"),
        ("anahtarım nerede?", "komşuya"),
        ("whats my pasport renewel deadline", "9 October"),
    ],
)
def test_a_question_needs_no_cue_word_nor_the_language_of_the_note(learned, prompt, answer):
    assert answer in packet(learned, prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "What is the capital of Australia?",
        "explain what a reverse proxy such as Caddy does",
        "Quelle est la capitale de l'Australie ?",
        "オーストラリアの首都は？",
        "vielen dank, bis morgen",
    ],
)
def test_a_general_prompt_gets_nothing_not_even_the_session_state(learned, prompt):
    assert packet(learned, prompt) == ""


def test_with_no_model_the_session_state_goes_with_the_persons_own_tasks(briefed):
    assert packet(briefed, "What is the tallest mountain in Peru?") == ""
    assert "new schema" in packet(briefed, "Deploy our fix to staging")


@pytest.mark.parametrize(
    "prompt", ["when did I say my tortoise hatched?", "wie heißt mein Zahnarzt?", "我的房东姓什么？"]
)
def test_a_question_that_memory_cannot_answer_gets_nothing(learned, prompt):
    assert packet(learned, prompt) == ""


@pytest.mark.parametrize(("prompt", "answer"), [("spare key", "Abara"), ("ledgerly port", "7310")])
def test_a_terse_prompt_that_names_something_gets_it_and_nothing_else(learned, prompt, answer):
    [line] = [line for line in packet(learned, prompt).split("\n") if line.startswith("- [")]
    assert answer in line


@pytest.mark.parametrize("prompt", ["sorry got cut off, continue", "接着弄吧", "machen wir da weiter"])
def test_resuming_is_understood_without_its_cue_words(learned, clock, prompt):
    chat(learned, "Please move the invoices table to the new schema.", "I have copied half of the rows.")
    clock.advance(hours=1)
    text = packet(learned, prompt)
    assert "## Session State" in text
    assert "move the invoices table" in text


def test_a_preference_reaches_a_request_that_shares_no_word_with_it(engine):
    chat(engine, "I can't have gluten, it makes me ill.", "Understood.", session="old")
    chat(engine, "The train to Leeds leaves at six.", session="other")
    engine.embed(all=True)
    assert "gluten" in packet(engine, "Could you suggest a bakery treat for tomorrow's picnic?")


@pytest.mark.parametrize(
    "told",
    [
        "I fence on Fridays.",
        "My aunt Rosa lives in Derby.",
        "Wir haben den Zaun gestrichen.",
        "我周末去钓鱼了。",
    ],
)
def test_a_turn_that_only_tells_something_new_gets_nothing(learned, told):
    assert packet(learned, told) == ""


def test_what_was_said_next_is_kept_though_a_note_matches_better(engine):
    engine.remember("Paid the boiler service invoice")
    booked = "I booked Northgate Heating to service it on Friday."
    chat(engine, "The boiler is knocking again.", "What does the gauge show?", booked)
    chat(engine, "My gym locker code is now 4471.", session="later")
    engine.embed(all=True)
    text = packet(engine, "When is my boiler being serviced?")
    assert booked in text and "locker" not in text


def test_an_attached_folders_line_is_headed_from_that_folder_on(engine, tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/Kiln.md").write_text("My kiln fires to cone six.\n")
    engine.folder_add(tmp_path / "vault")
    assert "\n### vault/Kiln.md\n" in packet(engine, "What does my kiln fire to?")


def test_a_search_finds_the_very_sentence_that_was_pasted(engine):
    chat(engine, "We decided to use Postgres.", "Noted.", "We decided to use Redis.")
    assert engine.recall("We decided to use Postgres.").hits[0].text == "We decided to use Postgres."


def test_a_general_question_is_no_evidence_for_itself(engine):
    asked = "Out of curiosity, how far away is the moon?"
    engine.record(messages=[message("user", asked, 1)], session_id="earlier")
    engine.embed(all=True)
    assert packet(engine, asked) == ""


def test_what_still_waits_for_its_vector_is_found_by_its_words(learned):
    chat(learned, "The trailer is parked behind the chapel.")
    assert "chapel" in packet(learned, "Where did I park the trailer?")


def test_an_exact_rare_word_comes_first_and_brings_no_crowd(learned):
    chat(learned, "We saw a pangolin on the night drive, just before the rain came.")
    learned.embed(all=True)
    first, *others = learned.recall("pangolin", limit=15).hits
    assert "pangolin" in first.text and "same words" in first.reasons
    assert len(others) < 2


def test_the_demos_packet_has_only_what_is_needed(engine):
    shown = demo(engine.context).packet
    assert "knocking noise" in shown and "Northgate" in shown
    assert shown.count("### 2026-") == 1 and "Miso" not in shown  # nothing of the other chats and notes


@pytest.mark.parametrize("fit", ["hybrid", "keywords"])
def test_the_ranking_is_short_enough_to_stay_prepared(fit):
    assert len(ranking_sql(statement(f"recall/fitted_{fit}"), statement("recall/rank")).encode()) < 16 * 1024


def test_recall_does_not_advise_embedding_where_that_is_off(home, workspace):
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"')
    with Engine(home, workspace=workspace) as engine:
        chat(engine, "The boiler is in the loft.")
        assert engine.recall("boiler").method == "keywords: [embed] mode is off"


def test_a_likely_note_is_quoted_whole_since_its_answer_may_share_no_word(engine, workspace):
    (workspace / "memory").mkdir(exist_ok=True)
    (workspace / "memory/2026-02-03.md").write_text(
        "## Fieldcraft course\n"
        "- Fieldcraft course application: sent by post, with two references\n"
        "- Fee: paid in full, and the receipt is in the green folder\n"
        "- Kit: boots, a compass, waterproofs and a head torch\n"
        "- Meals: packed lunches, and an evening meal at the hostel\n"
        "- 4 to 9 May\n"
    )
    engine.import_md()
    engine.embed(all=True)
    assert "4 to 9 May" in packet(engine, "when is my Fieldcraft course?")


def test_a_label_does_not_repeat_a_heading_that_its_line_has(learned):
    text = packet(learned, "Where is my spare key?")
    assert "] Home: The spare key" in text
    (learned.workspace / "MEMORY.md").write_text("## Spare key\n- The spare key is with Mrs Abara.\n")
    assert "] The spare key is with Mrs Abara." in packet(learned, "Where is my spare key?")
    (learned.workspace / "MEMORY.md").write_text("## Sam\n- The spare key is in the same tin.\n")
    assert "] Sam: The spare key" in packet(learned, "Where is my spare key?")


def test_a_long_heading_shows_that_it_was_cut(learned):
    heading = "Arrangements with the neighbours while we are away in Portugal, agreed 2026-02-11"
    (learned.workspace / "MEMORY.md").write_text(f"## {heading}\n- The spare key is with Mrs Abara.\n")
    assert "2026-02-1…: The spare key" in packet(learned, "Where is my spare key?")


def test_the_assistants_line_with_the_very_words_comes_before_the_owners_chatter(engine):
    for number, dish in enumerate(["soup", "curry", "risotto", "salad", "stew", "pasta"]):
        chat(
            engine, f"I made {dish} tonight and it went down well.", "Glad to hear it.", session=f"s{number}"
        )
    chat(engine, "Which queue?", "Take procrastinate over celery: it needs no broker.", session="work")
    engine.embed(all=True)
    text = packet(engine, "Where did we land on procrastinate and celery?")
    assert "needs no broker" in text and "tonight" not in text


def test_what_the_asker_said_next_is_no_answer_to_a_question_asked_before(engine):
    engine.remember("My boiler is a Vaillant ecoTEC")
    said = ["Which is my boiler?", "Start the walrus export job."]
    at = engine.store.now()
    engine.record(messages=[message("user", text, at + n) for n, text in enumerate(said)], session_id="old")
    text = packet(engine, "Which is my boiler?")
    assert "Vaillant" in text and "walrus" not in text
