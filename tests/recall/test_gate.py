"""Which prompts get a packet: with the learned gate, and by cue words where there is no model."""

import pytest

from engine import Engine
from engine.recall.gate import judge
from engine.recall.query import Query
from engine.recall.ranking import Filter, Ranker, Ranking
from tests.support import chat, message

GENERAL, PERSONAL, PAST = "how are boilers serviced?", "is my boiler serviced?", "remember the boiler?"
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


def test_with_no_model_only_a_general_question_goes_without_the_session_state(briefed):
    assert packet(briefed, "What is the tallest mountain in Peru?") == ""
    assert "new schema" in packet(briefed, "Deploy the fix")
    assert "new schema" in packet(briefed, "What should I do about the rest?")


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


@pytest.fixture
def share(engine):
    """The share of a packet that one keyword match of a given strength earns."""
    chat(engine, "The boiler is serviced in March.")
    [found] = (
        Ranker(engine.store, engine.context.embedder)
        .rank(engine.context.viewer, Query.parse(GENERAL, engine.store), Filter(), 1)
        .candidates
    )

    def earned(prompt, strength, scope_size=1):
        candidate = found._replace(coverage=strength, scope_size=scope_size)
        return judge(
            Query.parse(prompt, engine.store), Ranking([candidate], "keywords", terms=["boiler"])
        ).share

    return earned


def test_by_cues_the_more_personal_a_prompt_the_weaker_a_match_will_do(share):
    assert share(PAST, 0.2) > share(PERSONAL, 0.2) > share(GENERAL, 0.2) == 0


def test_by_cues_a_packet_grows_with_the_evidence(share):
    assert 0 == share(GENERAL, 0.5) < share(GENERAL, 0.55) < share(GENERAL, 0.7) < share(GENERAL, 0.9) == 1


def test_a_match_among_many_passages_must_be_stronger(share):
    assert share(GENERAL, 0.6, scope_size=50) > share(GENERAL, 0.6, scope_size=50_000) == 0
    assert share(GENERAL, 1, scope_size=50_000) > 0


def test_a_candidate_competes_with_its_own_scope_only(engine, workspace):
    (workspace / "MEMORY.md").write_text("- The boiler is in the loft.\n")
    engine.import_md()
    for number in range(3):
        chat(engine, f"Boiler reading {number} was normal.", session=f"s{number}")
    ranking = Ranker(engine.store, engine.context.embedder).rank(
        engine.context.viewer, Query.parse("boiler", engine.store), Filter(), 10
    )
    assert {found.shelf: found.scope_size for found in ranking.candidates} == {"notes": 1, "chat": 3}


def test_a_general_question_is_no_evidence_for_itself(engine):
    asked = "Out of curiosity, how far away is the moon?"
    engine.record(messages=[message("user", asked, 1)], session_id="earlier")
    engine.embed(all=True)
    query = Query.parse(asked, engine.store)
    assert not judge(
        query, Ranker(engine.store, engine.context.embedder).rank(engine.context.viewer, query, Filter(), 20)
    ).memory


def test_recall_does_not_advise_embedding_where_that_is_off(home, workspace):
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"')
    with Engine(home, workspace=workspace) as engine:
        chat(engine, "The boiler is in the loft.")
        assert engine.recall("boiler").method == "keywords: [embed] mode is off"
