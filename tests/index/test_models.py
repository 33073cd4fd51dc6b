"""The English model and models of the user's own: meaning, a stall, and a change of model."""

import shutil
import threading

import onnx
import pytest
from onnx.helper import make_node, make_tensor, make_tensor_value_info

from engine import Engine
from engine.errors import InputError
from engine.index.backlog import embed_pending
from engine.models.embedding.catalog import ENGLISH
from engine.models.embedding.model import EmbeddingModel
from engine.models.embedding.model_files import ModelCache
from tests.support import chat, found

FACTS = ["I am allergic to peanuts.", "The car needs new tyres.", "我的猫叫小白。", "我在杭州上班。"]
PARAPHRASE = "Which foods must I avoid?"


@pytest.fixture(autouse=True)
def _no_probes(monkeypatch):
    """Fitting them for each variant of the model would take most of the time."""
    monkeypatch.setattr("engine.index.backlog.fit_probes", lambda *_: None)


@pytest.fixture
def engine(engine):
    for fact in FACTS:
        chat(engine, fact, session=fact)
    assert engine.embed(model="english").pending == 0
    return engine


def reopened(home, **embed):
    (home / "moon.toml").write_text(
        "[embed]\n" + "".join(f"{key} = {value!r}\n" for key, value in embed.items())
    )
    return Engine(home)


@pytest.fixture
def folder(tmp_path):
    """The English model, as a folder of the user's own."""
    path = tmp_path / "my model"
    (path / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", ENGLISH.model_file):
        shutil.copy(ModelCache().download(ENGLISH, name), path / name)
    return path


def add_narrow_output(folder, width, name="narrow", *, alone=True):
    """Gives the model a first output that is cut to so many dimensions."""
    path = folder / ENGLISH.model_file
    model = onnx.load(path)
    for constant, value in [("from", 0), ("to", width), ("axis", 2)]:
        model.graph.initializer.append(make_tensor(constant, onnx.TensorProto.INT64, [1], [value]))
    source = model.graph.output.pop() if alone else model.graph.output[0]
    model.graph.node.append(make_node("Slice", [source.name, "from", "to", "axis"], [name]))
    model.graph.output.insert(0, make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    onnx.save(model, path)
    return str(folder)


def test_a_paraphrase_is_found_by_meaning(engine):
    result = engine.recall(PARAPHRASE)
    assert (result.method, result.hits[0].raw_excerpt) == ("hybrid", FACTS[0])


def test_an_english_model_is_not_asked_about_chinese(engine):
    result = engine.recall("我的猫叫什么？")
    assert "does not read Chinese" in result.method
    assert [hit.raw_excerpt for hit in result.hits] == [FACTS[2]]


def test_a_stalled_embedder_gives_a_keyword_packet_and_status_says_so(engine, home, monkeypatch):
    released = threading.Event()
    with reopened(home, query_timeout_secs=0.05) as impatient:
        impatient.runtime.embedder.model()
        monkeypatch.setattr(EmbeddingModel, "encode_both", lambda *_: released.wait())
        packets = [impatient.assemble("Does my car need tyres?") for _ in range(2)]
        impatient.store.flush()
        status = impatient.status().details
        released.set()
    assert all(
        FACTS[1] in built.packet and built.method == "keywords: the embedder is stalled" for built in packets
    )
    assert any("stalled" in detail for detail in status)


def test_the_same_model_in_a_folder_keeps_the_vectors(engine, home, folder):
    with reopened(home, model=str(folder)) as moved:
        assert moved.embed(all=True).embedded == 0
        assert found(moved, PARAPHRASE)[0] == FACTS[0]


@pytest.mark.parametrize("width", ["same", "another"])
def test_vectors_of_two_models_are_never_compared_and_the_work_resumes(engine, home, request, width):
    other = (
        {"passage_prefix": "note: "}
        if width == "same"
        else {"model": add_narrow_output(request.getfixturevalue("folder"), 128)}
    )
    with reopened(home, **other) as switched:
        assert "another model's" in switched.recall("tyres").method
        interrupted = embed_pending(switched.store, switched.context.embedder, lambda: True)
        assert (interrupted.embedded, interrupted.pending) == (1, 3)
        assert [found(switched, word)[0] for word in ("peanuts", "tyres")] == FACTS[:2]
    with reopened(home) as unswitched:
        assert "another model's" in unswitched.recall("tyres").method
    with reopened(home, **other) as resumed:
        assert resumed.embed(all=True).embedded == 3
        assert found(resumed, PARAPHRASE)[0] == FACTS[0]


def test_a_corrupt_model_leaves_keywords_working_and_says_why(engine, home, folder):
    (folder / ENGLISH.model_file).write_bytes(b"not a model")
    with reopened(home, model=str(folder)) as broken:
        assert "is unusable" in broken.embed(all=True).keywords_only
        assert found(broken, "tyres") == [FACTS[1]]


@pytest.mark.parametrize(("pooling", "width"), [("mean", 384), ("model", 64)])
def test_an_output_is_chosen_by_its_name(engine, home, folder, pooling, width):
    model = add_narrow_output(folder, 64, "sentence_embedding", alone=False)
    with reopened(home, model=model, pooling=pooling) as own:
        assert len(own.runtime.embedder.model().embed_query("tyres").values) == width


def test_a_width_that_the_index_cannot_hold_is_refused_and_the_vectors_stay(engine, home, folder):
    with reopened(home, model=add_narrow_output(folder, 100)) as odd:
        refused = odd.embed(all=True)
    assert "not a multiple of 8" in refused.keywords_only and refused.pending == 0


def test_max_tokens_cuts_the_text(engine, home):
    with reopened(home, max_tokens=4) as short:
        embed = short.runtime.embedder.model().embed_query
    assert embed("red car door") == embed("red car wheel") != embed("red bus wheel")


@pytest.mark.parametrize("named", [{}, {"model": "english"}, {"model": ENGLISH.model, "revision": "main"}])
def test_a_home_keeps_its_model(engine, home, named):
    with reopened(home, **named) as later:
        assert later.embed(all=True).embedded == 0
        assert found(later, PARAPHRASE)[0] == FACTS[0]
        suggested = "engine embed --model multilingual" in str(later.status().details)
    assert suggested == (not named)


def test_one_command_switches_the_model_even_for_an_engine_that_is_open(engine, home):
    with Engine(home) as other:
        assert other.embed(model="multilingual").embedded == len(FACTS)
    assert engine.embed(all=True).embedded == 0
    assert found(engine, "Wie heißt meine Katze?")[0] == FACTS[2]
    assert "--model" not in str(engine.status().details)


def test_a_switch_is_refused_while_the_settings_name_a_model(engine, home):
    with reopened(home, model="english") as pinned, pytest.raises(InputError, match="names another model"):
        pinned.embed(model="multilingual")


def test_the_newest_passages_are_embedded_first(engine):
    for name, year in [("middle", 2024), ("new", 2025), ("old", 2023)]:
        said = {"role": "user", "content": f"a {name} remark", "timestamp": f"{year}-05-01T00:00:00Z"}
        engine.record(messages=[said], session_id=name)
    engine.embed(max_docs=1)
    waiting = engine.sql("SELECT t.text FROM passages JOIN passage_texts t USING (id) WHERE NOT embedded")
    assert sorted(text for (text,) in waiting.rows) == ["a middle remark", "a old remark"]


def test_max_docs_bounds_the_work(engine):
    for name in "abc":
        chat(engine, f"note {name}", "and its reply " + name, session=name)
    result = engine.embed(max_docs=2)
    assert (result.embedded, result.pending) == (4, 2)
