import pytest

from engine.index import vectors
from engine.index.probe_fitting import fit_probes
from engine.index.probes import load_probes
from engine.store.state import write_state
from tests.support import chat

FOOD = ["I baked bread", "The soup needs salt", "We had noodles for lunch", "Roast the potatoes first"]
CODE = ["The compiler crashed", "Merge the branch", "This function returns null", "Restart the web server"]


@pytest.fixture
def model(engine, tmp_path):
    rows = [*(f"food\t{text}" for text in FOOD), *(f"-\t{text}" for text in CODE)]
    (tmp_path / "subjects.tsv").write_text("\n".join(["# What a text is about", *rows]))
    loaded = engine.runtime.embedder.model(download=True)
    vectors.adopt(engine.store, loaded)
    fit_probes(engine.store, loaded, tmp_path)
    return loaded


def test_a_probe_judges_texts_that_it_has_not_seen(engine, model):
    food = load_probes(engine.store, "subjects")["food"]
    pasta, bug = (model.embed_passage(text).values for text in ("Cook pasta for dinner", "Debug the script"))
    assert food.log_odds(pasta) > 0 > food.log_odds(bug)


def test_sql_gives_the_same_log_odds_from_a_stored_vector(engine, model):
    chat(engine, "Cook pasta for dinner")
    list(vectors.embed_backlog(engine.store, model, None, None))
    food = load_probes(engine.store, "subjects")["food"]
    cosine = f"1 - vec_distance_cosine(vec_int8(x'{food.direction.hex()}'), vec_int8(vector))"
    [(vector, in_sql)] = engine.sql(
        f"SELECT vector, {food.bias} + {food.scale} * ({cosine}) FROM vectors"
    ).rows
    assert in_sql == pytest.approx(food.log_odds(vector), abs=1e-3)


def test_the_probes_of_another_model_are_not_used(engine, model):
    write_state(engine.store, "embedding_model", "another")
    assert load_probes(engine.store, "subjects") == {}
