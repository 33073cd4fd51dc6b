"""Off the record, as people type it."""

from pathlib import Path

import pytest

from engine.text.off_record import is_off_the_record

LINES = Path(__file__).with_name("off_record.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize(("mark", "is_asked"), [("+", True), ("-", False)], ids=["requests", "lookalikes"])
def test_a_request_is_told_from_the_same_words_about_something_else(mark, is_asked):
    prompts = [line[2:].replace("\\n", "\n") for line in LINES if line[0] == mark]
    assert [prompt for prompt in prompts if is_off_the_record(prompt) != is_asked] == []
