"""The real model: meaning, a stall, and a change of model."""

import shutil
import threading

import pytest

from engine import Engine
from engine.index.catalog import ENGLISH
from engine.index.model import EmbeddingModel, fetch
from engine.index.model_files import ModelCache
from engine.settings import EmbedSettings
from tests.support import chat, found

FACTS = ["I am allergic to peanuts.", "The car needs new tyres.", "我的猫叫小白。", "我在杭州上班。"]
PARAPHRASE = "Which foods must I avoid?"


@pytest.fixture(scope="module", autouse=True)
def _downloaded():
    fetch(EmbedSettings())


@pytest.fixture
def engine(engine):
    for fact in FACTS:
        chat(engine, fact, session=fact)
    assert engine.embed(all=True).pending == 0
    return engine


def reopened(home, **embed):
    (home / "moon.toml").write_text(
        "[embed]\n" + "".join(f"{key} = {value!r}\n" for key, value in embed.items())
    )
    return Engine(home)


@pytest.fixture
def folder(tmp_path):
    """The default model, as a folder of the user's own."""
    path = tmp_path / "my model"
    (path / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", ENGLISH.model_file):
        shutil.copy(ModelCache().download(ENGLISH, name), path / name)
    return path


@pytest.fixture
def narrow_folder(folder):
    """The same model, cut to 128 dimensions."""
    import onnx
    from onnx.helper import make_node, make_tensor, make_tensor_value_info

    path = folder / EmbedSettings().model_file
    model = onnx.load(path)
    for name, value in [("from", 0), ("to", 128), ("axis", 2)]:
        model.graph.initializer.append(make_tensor(name, onnx.TensorProto.INT64, [1], [value]))
    model.graph.node.append(
        make_node("Slice", [model.graph.output.pop().name, "from", "to", "axis"], ["narrow"])
    )
    model.graph.output.append(make_tensor_value_info("narrow", onnx.TensorProto.FLOAT, None))
    onnx.save(model, path)
    return folder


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
        monkeypatch.setattr(EmbeddingModel, "embed_query", lambda *_: released.wait())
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
        else {"model": str(request.getfixturevalue("narrow_folder"))}
    )
    with reopened(home, **other) as switched:
        assert "another model's" in switched.recall("tyres").method
        interrupted = switched.embed_until(lambda: True)
        assert (interrupted.embedded, interrupted.pending) == (1, 3)
        assert [found(switched, word)[0] for word in ("peanuts", "tyres")] == FACTS[:2]
        assert "another model's" in engine.recall("tyres").method
    with Engine(home) as resumed:
        assert resumed.embed(all=True).embedded == 3
        assert found(resumed, PARAPHRASE)[0] == FACTS[0]


def test_a_corrupt_model_leaves_keywords_working_and_says_why(engine, home, folder):
    (folder / EmbedSettings().model_file).write_bytes(b"not a model")
    with reopened(home, model=str(folder)) as broken:
        assert "is unusable" in broken.embed(all=True).keywords_only
        assert found(broken, "tyres") == [FACTS[1]]


def test_max_docs_bounds_the_work(engine):
    for name in "abc":
        chat(engine, f"note {name}", "and its reply " + name, session=name)
    result = engine.embed(max_docs=2)
    assert (result.embedded, result.pending) == (4, 2)
