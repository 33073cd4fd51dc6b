import re

import pytest

from engine.text.languages import Cue, Words, languages

each_language = pytest.mark.parametrize("language", languages(), ids=lambda module: module.__name__)


@each_language
def test_every_pattern_matches_its_example(language):
    examples = [pair for cue in Cue for pair in getattr(language, cue.name, {}).items()]
    assert [pair for pair in examples if not re.search(*pair, re.IGNORECASE)] == []


@each_language
def test_a_language_defines_nothing_that_is_never_asked_for(language):
    defined = {name for name in vars(language) if not name.startswith("_")}
    assert defined <= {*Cue.__members__, *Words.__members__, "STEMMER"}


def test_every_cue_and_word_list_has_a_language():
    assert [cue for cue in Cue if cue.found_in("")] == []
    assert [words for words in Words if not words.all] == []
