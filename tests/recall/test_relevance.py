import pytest

from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranking
from engine.recall.relevance import share_earned
from tests.support import chat

GENERAL, PERSONAL, PAST = "how are boilers serviced?", "is my boiler serviced?", "remember the boiler?"


@pytest.fixture
def share(engine):
    """The share of a packet that one candidate of a given strength earns."""
    chat(engine, "The boiler is serviced in March.")
    [found] = engine.ranker.rank(engine.viewer(), Query.parse(GENERAL, engine.store), Filter(), 1).candidates

    def earned(prompt, strength, rivals=1):
        candidate = found._replace(similarity=strength, coverage=0, rivals=rivals)
        return share_earned(Query.parse(prompt, engine.store), Ranking([candidate], HYBRID))

    return earned


def test_the_more_personal_a_prompt_the_weaker_a_match_will_do(share):
    assert share(PAST, 0.5) > share(PERSONAL, 0.5) > share(GENERAL, 0.5) == 0


def test_a_packet_grows_with_the_evidence(share):
    assert 0 == share(GENERAL, 0.6) < share(GENERAL, 0.7) < share(GENERAL, 0.9) < share(GENERAL, 1.2) == 1


def test_a_match_among_many_passages_must_be_stronger(share):
    assert share(GENERAL, 0.8, rivals=50) > share(GENERAL, 0.8, rivals=50_000) == 0
    assert share(GENERAL, 1.4, rivals=50_000) > 0


def test_a_candidate_competes_with_its_own_scope_only(engine, workspace):
    (workspace / "MEMORY.md").write_text("- The boiler is in the loft.\n")
    engine.import_md()
    for number in range(3):
        chat(engine, f"Boiler reading {number} was normal.", session=f"s{number}")
    ranking = engine.ranker.rank(engine.viewer(), Query.parse("boiler", engine.store), Filter(), 10)
    assert {found.shelf: found.rivals for found in ranking.candidates} == {"notes": 1, "chat": 3}
