"""Search in any script, with no embedder."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.recall.query import Query
from tests.support import chat, found

TEXTS = {
    "cat": "我的猫叫小白，很喜欢吃鱼。",
    "store": "我们决定用SQLite存储所有数据。",
    "tokyo": "来週は東京で会議があります。",
    "seoul": "우리는 서울에서 만났습니다.",
    "dog": "Вчера я гулял с собакой в парке.",
    "version": "We upgraded to v2026.9.6 on the server.",
    "older": "The laptop still runs v2026.6.9.",
    "locker": "The locker is blue-116.",
    "paint": "We need 116 tins of blue paint.",
    "dont": "I don't eat shellfish.",
    "cpp": "The renderer is written in C++.",
    "c": "Vitamin C helps.",
    "cafe": "Treffen im Café an der Straße.",
    "bought": "I bought a kayak.",
    "hindi": "मुझे किताब पसंद है",
    "thai": "ฉันชอบกินข้าวผัด",
}


@pytest.fixture
def engine(engine):
    for name, text in TEXTS.items():
        chat(engine, text, session=name)
    return engine


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("猫", "cat"),
        ("小白", "cat"),
        ("我的猫叫什么？", "cat"),
        ("用SQLite存储", "store"),
        ("sqlite", "store"),
        ("ＳＱＬｉｔｅ", "store"),
        ("存储", "store"),
        ("東京", "tokyo"),
        ("서울", "seoul"),
        ("서울은", "seoul"),
        ("собака", "dog"),
        ("v2026.9.6", "version"),
        ("blue-116", "locker"),
        ("don't", "dont"),
        ("don’t", "dont"),
        ("C++", "cpp"),
        ("cafe strasse", "cafe"),
        ("buy", "bought"),
        ("किताब", "hindi"),
        ("ข้าวผัด", "thai"),
    ],
)
def test_it_is_found_first(engine, query, name):
    assert found(engine, query)[0] == TEXTS[name]


def test_the_report_says_that_only_keywords_were_used(engine):
    assert engine.recall("kayak").method.startswith("keywords: ")


def test_a_chinese_question_gets_a_packet(engine):
    assert TEXTS["cat"] in engine.assemble("我的猫叫什么名字？").packet


SYNTAX = st.lists(
    st.sampled_from(["AND", "NOT", "NEAR(", '"', "'", "*", "-", ":", "^", "\0", " ", "a", "9999-99-99"])
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.text(min_size=1) | SYNTAX.map("".join))
def test_no_query_text_raises(engine, query):
    assert engine.assemble(query, dry_run=True).ok
    assert not query.strip() or engine.recall(query).ok


def test_a_pasted_log_is_searched_by_its_ends(engine):
    prompt = "log line\n" * 100_000 + "where is my kayak?"
    assert len(Query.parse(prompt, engine.store).text) < 2100
    assert TEXTS["bought"] in found(engine, prompt)
