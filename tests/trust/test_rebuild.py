import pytest

from tests.support import GROUP, GUEST
from tests.trust.helpers import rows, turn

LASTING = ["messages", "facts", "summaries", "access_log", "documents"]
INDEX = "SELECT ref, agent, audience, shelf, origin, context, text FROM passage_texts ORDER BY 1, 7"


@pytest.fixture
def lived_in(engine, clock):
    engine.remember("My editor is Vim", key="editor")
    clock.advance(days=3)
    engine.remember("My editor is Helix", key="editor")
    turn(engine, "The boiler is a Vaillant.", ("read", {"path": "a.txt"}, "Serial 99-A"), "A Vaillant, then.")
    turn(engine, "Bob is bringing the tent.", "A Vaillant, then.", session="g", key=GROUP, sender=GUEST)
    engine.cleanse(session_id="s1")
    engine.recall("editor")
    clock.advance(days=40)
    return engine


def snapshot(engine):
    counts = rows(engine, "SELECT term, sum(passages) FROM keyword_counts GROUP BY 1")
    return [rows(engine, f"SELECT * FROM {table}") for table in LASTING], rows(engine, INDEX), counts


def test_a_lost_index_comes_back_the_same_with_every_age_and_count(lived_in):
    before = snapshot(lived_in)
    with lived_in.store.writing():
        lived_in.store.query("index/clear")

    assert lived_in.rebuild().passages == len(before[1])
    assert snapshot(lived_in) == before


def test_vectors_are_kept_unless_it_is_a_reset(lived_in):
    embedded = lived_in.embed(all=True).embedded
    before = [(hit.ref, hit.score) for hit in lived_in.recall("heating system").hits]

    assert embedded and lived_in.rebuild().pending == 0
    assert [(hit.ref, hit.score) for hit in lived_in.recall("heating system").hits] == before
    assert lived_in.rebuild(reset=True).pending == embedded


def test_a_failed_rebuild_harms_nothing_and_can_be_run_again(lived_in, monkeypatch):
    before = snapshot(lived_in)

    def interrupt(_store):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("engine.maintenance.rebuild.rebuild_index", interrupt)
        lived_in.rebuild()

    assert snapshot(lived_in) == before
    assert lived_in.rebuild().ok
