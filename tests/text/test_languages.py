import re
from datetime import date

import pytest

from engine.text.dates import periods
from engine.text.languages import Cue, Words, languages

DATE_NAMES = ("DATE_WORDS", "DATE_FORMS", "NOT_DATES", "HOMOGRAPHS")
VALUES = {"month": 12, "weekday": 7, "near": 5, "direction": 3, "unit": 3}

each_language = pytest.mark.parametrize("language", languages(), ids=lambda module: module.__name__)


@each_language
def test_every_pattern_matches_its_example(language):
    examples = [pair for cue in Cue for pair in getattr(language, cue.name, {}).items()]
    assert [pair for pair in examples if not re.search(*pair, re.IGNORECASE)] == []


@each_language
def test_a_language_defines_nothing_that_is_never_asked_for(language):
    defined = {name for name in vars(language) if not name.startswith("_")}
    assert defined <= {*Cue.__members__, *Words.__members__, "STEMMER", *DATE_NAMES}


@each_language
def test_every_date_example_is_read_as_it_should_be(language):
    def count(text):
        return len(periods(text, date(2026, 3, 11), looking_back=True))

    assert [text for text in getattr(language, "DATE_FORMS", {}).values() if count(text) != 1] == []
    assert [text for text in getattr(language, "NOT_DATES", {}).values() if count(text)] == []
    for kind, values in getattr(language, "DATE_WORDS", {}).items():
        assert len(values.split(",")) == VALUES[kind]


def test_every_cue_and_word_list_has_a_language():
    assert [cue for cue in Cue if cue.found_in("")] == []
    assert [words for words in Words if not words.all] == []
