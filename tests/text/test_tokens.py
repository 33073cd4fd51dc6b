from engine.text.tokens import estimate_tokens


def test_english_costs_the_larger_of_its_length_and_its_words():
    assert estimate_tokens("") == 0
    assert estimate_tokens("x" * 400) == 100
    assert estimate_tokens("a " * 100) == 133


def test_one_chinese_word_does_not_reprice_the_english_around_it():
    assert estimate_tokens("x" * 400 + "你好") == 102


def test_other_scripts_cost_more_than_ascii():
    assert estimate_tokens("字" * 100) > estimate_tokens("я" * 100) > estimate_tokens("x" * 100)
