import pytest

from engine.index import vectors
from engine.models.classifier import EXAMPLES, Classifier, classifier_for, classifier_names, digest_of, fitted
from engine.models.classifier.fitting import fit
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import load_model
from tests.support import chat

FOOD = ["I baked bread", "The soup needs salt", "We had noodles for lunch", "Roast the potatoes first"]
CODE = ["The compiler crashed", "Merge the branch", "This function returns null", "Restart the web server"]


@pytest.fixture(scope="module")
def model():
    return load_model(MULTILINGUAL, download=True)


def fitted_to(model, folder, how, other="-"):
    rows = [f"#: {how}", *(f"food\t{text}" for text in FOOD), *(f"{other}\t{text}" for text in CODE)]
    (folder / "subjects.tsv").write_text("\n".join(rows))
    return fit(model, folder / "subjects.tsv")


@pytest.mark.parametrize("how", ["passages meaning", "prompts phrasing", "passages meaning phrasing casual"])
def test_it_judges_texts_that_it_has_not_seen(model, tmp_path, how):
    classifier = fitted_to(model, tmp_path, how)
    pasta, bug = (classifier.classify(model, text) for text in ("Cook pasta for dinner", "Debug the script"))
    assert pasta["food"] > 0.5 > bug["food"]


def test_exclusive_labels_share_one_probability_and_survive_saving(model, tmp_path):
    classifier = fitted_to(model, tmp_path, "passages meaning exclusive", other="code")
    chances = classifier.classify(model, "Debug the script")
    assert chances["code"] > chances["food"]
    assert sum(chances.values()) == pytest.approx(1)
    classifier.save(tmp_path / "subjects.json")
    assert Classifier.load(tmp_path / "subjects.json") == classifier


def test_sql_gives_the_same_log_odds_from_a_stored_vector(engine, model, tmp_path):
    chat(engine, "Cook pasta for dinner")
    vectors.adopt(engine.store, model)
    list(vectors.embed_backlog(engine.store, model, None, None))
    food = fitted_to(model, tmp_path, "passages meaning").by_meaning["food"]
    cosine = f"1 - vec_distance_cosine(vec_int8(x'{food.direction.hex()}'), vec_int8(vector))"
    [(vector, odds)] = engine.sql(f"SELECT vector, {food.bias} + {food.scale} * ({cosine}) FROM vectors").rows
    assert odds == pytest.approx(food.log_odds(vector), abs=1e-3)


def test_a_fit_is_not_used_for_another_model():
    assert classifier_for("another", "prompts") is None
    assert classifier_for(None, "prompts") is None


@pytest.mark.parametrize("name", classifier_names())
def test_the_shipped_weights_are_those_of_todays_examples(model, name):
    expected = digest_of(model.identity, EXAMPLES / f"{name}.tsv")
    assert classifier_for(model.identity, name).digest == expected, "run `python -m engine.models.classifier`"


def test_with_no_model_the_wording_is_read(model, tmp_path):
    classifier = fitted_to(model, tmp_path, "passages meaning wording exclusive", other="code")
    assert classifier.classify(None, "Reboot the")["code"] > classifier.classify(None, "Toast")["code"]


def test_another_model_gets_a_fit_of_its_own_once(model, tmp_path, monkeypatch):
    class Other:
        identity, spec, calls = "another model", None, 0

        def embed_statement(self, text):
            self.calls += 1
            return model.embed_statement(text)

    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    first, second = Other(), Other()
    assert (
        fitted(first, "headings") == fitted(second, "headings") == classifier_for("another model", "headings")
    )
    assert first.calls > 0 == second.calls
