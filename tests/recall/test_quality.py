"""A floor under packets, on the model-labelled prompts that the `precision` benchmark asks."""

from statistics import fmean

import pytest

from benchmarks.precision import ask_all


@pytest.mark.parametrize(
    ("model", "least_recall", "least_silence"),
    [("multilingual", 0.94, 0.87), ("english", 0.88, 0.91), (None, 0.77, 0.92)],
)
def test_needed_evidence_comes_and_needless_packets_do_not(tmp_path, model, least_recall, least_silence):
    answers = ask_all(0, tmp_path, model=model)
    assert fmean(answer.recall for answer in answers if answer.evidence) >= least_recall
    assert fmean(not answer.packet for answer in answers if not answer.evidence) >= least_silence
