"""The default model, fetched and converted as it is for a user."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from engine.index.quantize import cosine
from engine.models.classifier import EXAMPLES
from engine.models.embedding.byte_pairs import BytePairTokenizer
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import load_model
from engine.models.embedding.model_files import TOKENIZER_FILE, ModelCache
from tests.support import chat, found

ROOT = Path(__file__).parents[2]
# The example on the model's card (IBM, Apache 2.0), and the cosines that it prints.
CARD_QUERIES = [
    "What is the tallest mountain in Japan?",
    "Wer hat das Lied Achy Breaky Heart geschrieben?",
    "ドイツの首都はどこですか？",
]
CARD_PASSAGES = [
    "富士山は、静岡県と山梨県にまたがる活火山で、標高3776.12 mで日本最高峰の独立峰である。",
    "Achy Breaky Heart is a country song written by Don Von Tress. Originally titled Don't Tell My Heart "
    "and performed by The Marcy Brothers in 1991.",
    "Berlin ist die Hauptstadt und ein Land der Bundesrepublik Deutschland. Die Stadt ist mit rund "
    "3,7 Millionen Einwohnern die bevölkerungsreichste Kommune Deutschlands.",
]
CARD_COSINES = [[0.8869, 0.6658, 0.7213], [0.6792, 0.9577, 0.6420], [0.7534, 0.6771, 0.9112]]

# A command line whose model takes a second longer to load, all of it spent in native code.
SLOW_MACHINE = """
import time
from engine.cli import main
from engine.models.embedding.model import EmbeddingModel

load = EmbeddingModel.__init__

def load_slowly(model, *arguments):
    load(model, *arguments)
    until = time.monotonic() + 1
    while time.monotonic() < until:
        model._session.run(None, {"input_ids": [list(range(50))]})

EmbeddingModel.__init__ = load_slowly
"""


@pytest.fixture(scope="module")
def model():
    return load_model(MULTILINGUAL, download=True)


@pytest.fixture(scope="module")
def both_tokenizers(model):
    cache = ModelCache()
    published = tokenizers.Tokenizer.from_file(str(cache.download(MULTILINGUAL, TOKENIZER_FILE))).compile()
    ours = BytePairTokenizer(cache.locate(MULTILINGUAL).tokenizer)
    return lambda text: (ours.encode(text, 10_000), published.encode(text, encode_special_tokens=True).ids)


def test_the_cosines_are_those_on_the_models_card(model):
    queries, passages = (
        np.array([model.encode_both(text)[0] for text in texts]) for texts in (CARD_QUERIES, CARD_PASSAGES)
    )
    lengths = np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(passages, axis=1))
    assert queries @ passages.T / lengths == pytest.approx(np.array(CARD_COSINES), abs=0.015)


def test_the_tokens_are_the_publishers_in_many_languages_and_in_code(both_tokenizers):
    files = [*EXAMPLES.glob("*.tsv"), *(ROOT / "sql" / "recall").glob("*.sql")]
    texts = [line for file in files for line in file.read_text(encoding="utf-8").splitlines(keepends=True)]
    for text in [*texts, *CARD_PASSAGES, "", "<|return|> I'LL \r\n\r\n  x\t1234567 👩‍👩‍👧 e\u0301"]:
        ours, published = both_tokenizers(text)
        assert ours == published, text


@given(text=st.text(st.characters(max_codepoint=0x52F) | st.sampled_from(" \n'sT7猫の한😀"), max_size=60))
def test_the_tokens_are_the_publishers_for_any_text(both_tokenizers, text):
    ours, published = both_tokenizers(text)
    assert ours == published


@pytest.mark.parametrize("text", ["", "a" * 1_000_000, "\ud800 lone surrogate"], ids=["empty", "huge", "bad"])
def test_any_text_gets_a_vector(model, text):
    assert len(model.embed_query(text).values) == 384


def test_no_pair_of_weights_overflows_16_bits_on_an_older_processor(model):
    graph = onnx.load(ModelCache().locate(MULTILINGUAL).graph).graph
    names = {node.input[1] for node in graph.node if node.op_type == "DynamicQuantizeMatMul"}
    weights = [
        onnx.numpy_helper.to_array(each).astype(int) for each in graph.initializer if each.name in names
    ]
    assert 255 * max(np.abs(weight[::2] + weight[1::2]).max() for weight in weights) < 2**15


def test_the_end_of_a_full_chinese_passage_is_read(model):
    start = ("今天开会讨论了下个季度的预算和人员安排，大家意见不太一致。" * 20)[:480]
    cat, tax = (model.embed_passage(start + end) for end in ("我家的小猫生病了。", "年底要交个人所得税。"))
    asked = model.embed_query("猫怎么了？")
    assert cosine(asked.values, cat.values) > cosine(asked.values, tax.values)


def test_unrelated_texts_share_about_half_of_their_sign_bits(model):
    first, second = (np.frombuffer(model.embed_query(text).code, np.uint8) for text in CARD_QUERIES[:2])
    assert np.unpackbits(first ^ second).mean() == pytest.approx(0.5, abs=0.08)


def test_a_new_home_finds_a_memory_from_another_language(engine):
    facts = ["I am allergic to peanuts.", "Das Auto braucht neue Reifen.", "我的猫叫小白。"]
    for fact in facts:
        chat(engine, fact, session=fact)
    engine.embed(all=True)
    questions = ["На что у меня аллергия?", "¿Qué le hace falta al coche?", "What is my cat called?"]
    assert [found(engine, question)[0] for question in questions] == facts
    assert f"vectors from {MULTILINGUAL.model}" in str(engine.status().details)


@pytest.mark.parametrize(
    ("program", "method"),
    [
        ("main()", "hybrid"),
        ("import engine; print(engine.Engine().assemble('Does my car need tyres?').method)", "stalled"),
    ],
    ids=["a command waits", "a turn does not"],
)
def test_a_process_ends_cleanly_when_loading_outlasts_the_timeout(engine, home, program, method):
    chat(engine, "My car needs new tyres.")
    engine.embed(all=True)
    (home / "moon.toml").write_text("[embed]\nquery_timeout_secs = 0.9\n")
    command = [sys.executable, "-c", SLOW_MACHINE + program, "recall", "--query", "tyres", "--json"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert method in ended.stdout
