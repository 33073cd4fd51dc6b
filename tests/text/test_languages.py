import re
from pathlib import Path

import pytest

from engine.text.languages import Cue, Words, languages

_ROWS = Path(__file__).with_name("cue_examples.tsv").read_text("utf-8").splitlines()
EXAMPLES = [row.split("\t") for row in _ROWS]

each_language = pytest.mark.parametrize("language", languages(), ids=lambda module: module.__name__)


@each_language
def test_every_pattern_matches_its_example(language):
    patterns = [(cue.name, pattern) for cue in Cue for pattern in getattr(language, cue.name, ())]
    assert [
        pattern
        for name, pattern in patterns
        if not any(re.search(pattern, text, re.IGNORECASE) for cue, text in EXAMPLES if cue == name)
    ] == []


def test_every_example_has_its_cue():
    assert [text for name, text in EXAMPLES if not Cue[name].found_in(text)] == []


@each_language
def test_a_language_defines_nothing_that_is_never_asked_for(language):
    defined = {name for name in vars(language) if not name.startswith("_")}
    assert defined <= {*Cue.__members__, *Words.__members__, "STEMMER"}


def test_every_cue_and_word_list_has_a_language():
    assert [cue for cue in Cue if cue.found_in("")] == []
    assert [words for words in Words if not words.all] == []
