import json

import pytest

from engine import Engine
from engine.errors import NotAllowed, NotFound
from engine.learn.profile.entries import standing_orders
from tests.support import GROUP, GUEST, chat, run
from tests.trust.helpers import holds, turn

LIFE = {
    "My name is Noor.": "identity",
    "My daughter is called Ada.": "people",
    "I live in Leeds.": "home",
    "I work as a nurse.": "work",
    "I'm allergic to peanuts.": "health",
    "I prefer window seats.": "preference",
    "From now on always answer in metric units.": "order",
}


def texts(engine):
    return [entry.text for entry in engine.profile().entries]


def test_it_builds_itself_cited_and_dated_and_writes_no_file(either, workspace):
    for text in [*reversed(LIFE), "What is the capital of Peru?"]:
        chat(either, text, "I live in a computer.")

    entries = either.profile().entries
    assert [(entry.text, entry.subject) for entry in entries] == list(LIFE.items())
    assert {(entry.origin, entry.source, str(entry.date)) for entry in entries} == {
        ("chat", "s1", "2026-03-04")
    }
    assert all(either.expand(entry.ref).text == entry.text for entry in entries)
    assert [entry.text for entry in either.profile(subject="home").entries] == ["I live in Leeds."]
    assert list(workspace.iterdir()) == []


def test_it_reads_well_in_a_terminal_and_as_json(keywords_only, workspace):
    chat(keywords_only, "I live in Leeds.")
    assert "Places\n  2026-03-04  m1:1  I live in Leeds.\n" in run("--workspace", workspace, "profile").stdout
    data = json.loads(run("--json", "--workspace", workspace, "profile").stdout)["data"]
    assert data["headings"][data["entries"][0]["subject"]] == "Places"


def test_the_newest_comes_first_a_repeat_is_one_entry_and_a_withdrawal_retires(engine, model, clock):
    for text in ["I live in Leeds.", "I'm vegetarian", "I live in York.", "I live in York"]:
        chat(engine, text)
        clock.advance(days=1)
    chat(engine, "I'm not vegetarian any more")

    assert texts(engine) == ["I live in York", "I live in Leeds.", "I'm not vegetarian any more"]


def test_facts_are_in_it_and_a_distilled_sentence_shares_its_facts_fate(keywords_only, workspace):
    engine = keywords_only
    engine.remember("My name is Noor")
    engine.remember("The build takes nine minutes")
    chat(engine, "I prefer window seats.")
    engine.distill(mode="syns")
    assert [(entry.ref, entry.origin) for entry in engine.profile().entries] == [
        ("f1", "notes"),
        ("f3", "notes"),
    ]

    memory = workspace / "MEMORY.md"
    kept = [line for line in memory.read_text().splitlines() if "window seats" not in line]
    memory.write_text("\n".join(kept))
    engine.remember("My name is Nora", replaces="f1")
    assert texts(engine) == ["My name is Nora"]


def test_a_corrected_message_gives_way_to_its_correction(keywords_only):
    chat(keywords_only, "I live in Leeds.")
    keywords_only.remember("I live in York", replaces="m1")
    assert texts(keywords_only) == ["I live in York"]


def test_what_is_forgotten_leaves_no_byte_in_it(keywords_only, home):
    chat(keywords_only, "I live in Zennorvale.")
    chat(keywords_only, "I work as a nurse.", session="s2")
    assert len(texts(keywords_only)) == 2
    keywords_only.forget(query="Zennorvale", yes=True)

    assert not holds(home, "Zennorvale")
    assert texts(keywords_only) == ["I work as a nurse."]


def test_it_holds_only_the_owners_private_words_to_this_agent(keywords_only):
    engine = keywords_only
    chat(engine, "I live in Hull.", session="guest", sender=GUEST)
    chat(engine, "I live in Bath.", session="club", key=GROUP)
    chat(engine, "I live in Ely.", session="work", key="agent:work:main")
    engine.as_caller(agent="work").remember("My name is Zed", scope="private")
    turn(engine, "I live in Rye.", ("memory_forget", {"query": "Rye"}, "1 match"), session="forgetting")

    assert texts(engine) == []
    assert texts(engine.as_caller(agent="work")) == ["My name is Zed", "I live in Ely."]
    with pytest.raises(NotAllowed):
        engine.as_caller(session_key=GROUP).profile()


def test_the_model_reads_again_what_was_read_without_it(keywords_only, model, home, workspace, clock):
    chat(keywords_only, "I live in Leeds.", "Noted.", "Toco el violonchelo en una orquesta profesional.")
    assert texts(keywords_only) == ["I live in Leeds."]

    (home / "moon.toml").unlink()
    with Engine(home, workspace=workspace, clock=clock) as engine:
        assert texts(engine) == ["I live in Leeds.", "Toco el violonchelo en una orquesta profesional."]


def test_a_cycle_reads_each_message_once(keywords_only):
    chat(keywords_only, "I live in Leeds.")
    details = [{step.name: step.detail for step in keywords_only.watch().steps}["profile"] for _ in range(2)]
    assert details == ["1 messages and facts read, 0 pending", ""]


def test_an_entry_reaches_memory_md_only_when_it_is_accepted(keywords_only, workspace):
    engine = keywords_only
    chat(engine, "I prefer window seats.", "Noted.", "What is the capital of Peru?")
    accepted = engine.profile_accept("m1")

    assert (
        "I prefer window seats. <!-- moon on=2026-03-04 category=preference from=m1-"
        in (workspace / "MEMORY.md").read_text()
    )
    assert [(entry.ref, entry.origin) for entry in engine.profile().entries] == [(accepted.ref, "notes")]
    for ref in ("m3", accepted.ref, "nonsense"):
        with pytest.raises(NotFound):
            engine.profile_accept(ref)
    engine.undo(accepted.audit)
    assert [entry.ref for entry in engine.profile().entries] == ["m1:1"]


def test_standing_orders_hold_where_they_were_given(either, clock):
    shop, blog = "agent:main:client:codex:shop-1a2b3c", "agent:main:client:codex:blog-4d5e6f"
    for text in ("Call me Sam.", "From now on always answer in metric units.", "Call me Jo."):
        clock.advance(minutes=10)
        chat(either, text)
    chat(either, "From now on use ruff format.", "Will do.", "I live in Hull.", session="c", key=shop)

    assert "Hull" not in str(texts(either)) and "ruff" not in str(texts(either))
    callers = {
        key: either.as_caller(session_key=key).context for key in ("agent:main:main", shop, blog, GROUP)
    }
    assert [[order.text for order in standing_orders(context)] for context in callers.values()] == [
        ["From now on always answer in metric units.", "Call me Jo."],
        ["From now on use ruff format."],
        [],
        [],
    ]


def test_an_entry_that_quotes_its_whole_message_still_names_one_statement(engine, model):
    whole = "Hi! I am vegetarian. What's for dinner?"
    chat(engine, "I am vegetarian.", "Noted.", whole)
    [entry] = [each for each in engine.profile().entries if each.text == whole]
    assert [place.ref for place in engine.remove(entry.ref).places] == ["m3:2", "m1:1"]
    assert engine.profile().entries == []


RUFF = "From now on always format the code with ruff."


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("Stop formatting the code with ruff.", False),
        ("Drop the ruff rule", False),
        ("Forget what I said about ruff", False),
        ("Use black instead of ruff from now on", False),
        ("ruff is not installed, install it", True),
        ("don't run ruff this time", True),
        ("We no longer use Jenkins for the code.", True),
    ],
)
def test_an_order_stands_until_it_is_ended_where_it_was_given(either, clock, later, stands):
    keys = [f"agent:main:client:codex:{name}-aaaaaa" for name in ("shop", "blog")]
    for key in keys:
        chat(either, RUFF, session=key, key=key)
    clock.advance(days=1)
    chat(either, later, session="later", key=keys[0])
    either.profile()
    orders = [standing_orders(either.as_caller(session_key=key).context) for key in keys]
    assert [RUFF in [order.text for order in each] for each in orders] == [stands, True]


def packet(engine, prompt, **caller):
    return engine.context_engine(session_id="new", query=prompt, **caller).packet


def test_asking_what_it_knows_brings_the_profile_to_the_owner_alone(either):
    for text in LIFE:
        chat(either, text, "I don't know.")
    question = "Who am I and what do you know about me?"

    served = packet(either, question)
    assert "## About the User\n- [m1:1] 2026-03-04 identity: My name is Noor.\n" in served
    assert all(served.count(text) == 1 for text in LIFE) and "I don't know" not in served
    assert "Noor" not in packet(either, question, session_key=GROUP)
    assert "About the User" not in packet(either, "What do you know about Leeds?")


def test_the_question_is_understood_in_other_languages(engine, model):
    chat(engine, "Wohne seit Jahren in Kassel.", "Gut.", "Ich arbeite als Gärtnerin.")
    engine.embed(all=True)
    assert "work: Ich arbeite als Gärtnerin." in packet(engine, "Was hast du dir alles über mich gemerkt?")


def test_a_large_profile_gives_every_subject_its_share_of_the_packet(keywords_only):
    chat(keywords_only, "I live in Leeds.")
    for number in range(150):
        chat(keywords_only, f"From now on always copy Client{number} on their invoices.")
    keywords_only.profile()
    served = packet(keywords_only, "What do you know about me?")
    assert "I live in Leeds." in served and 5_800 < len(served) <= 6_000


def test_it_is_judged_again_only_after_a_write_or_an_expiry(keywords_only, clock, monkeypatch):
    chat(keywords_only, "I live in Leeds.")
    keywords_only.remember("I prefer window seats", priority="P2")
    assert texts(keywords_only) == ["I live in Leeds.", "I prefer window seats"]
    clock.advance(days=40)
    assert texts(keywords_only) == ["I live in Leeds."]
    with monkeypatch.context() as patched:
        patched.delattr("engine.learn.profile.entries.profile_entries")
        assert texts(keywords_only) == ["I live in Leeds."]
    assert run("forget", "m1", "--yes").returncode == 0  # in another process
    assert texts(keywords_only) == []


def test_the_model_gives_a_fact_its_category_in_any_language_unless_one_was_given(engine, model):
    for text in (
        "Me llamo Ana y vivo en Madrid",
        "Mam na imię Ola i mieszkam w Łodzi",
        "J'adore le café noir",
    ):
        engine.remember(text)
    engine.remember("Je m'appelle Inès", category="entity")
    engine.facts()
    engine.rebuild()
    assert [fact.category for fact in engine.facts().facts] == ["profile", "profile", "preference", "entity"]
