"""A floor under packets, on model-labelled prompts. The ranking was fitted on them, among many others."""

from statistics import fmean

import pytest

from benchmarks.homes import environment
from benchmarks.invented_sets import history
from engine import Engine


@pytest.mark.parametrize(
    ("setting", "least_recall", "least_silence", "most_chars"),
    [
        ('model = "multilingual"', 0.92, 0.87, 1000),
        ('mode = "off"', 0.72, 0.84, 1000),
    ],
)
def test_needed_evidence_comes_and_needless_packets_do_not(
    home, setting, least_recall, least_silence, most_chars
):
    memory = history()
    home.mkdir()
    (home / "moon.toml").write_text(f"[embed]\n{setting}\n")
    with Engine(home, environ=environment(home), clock=lambda: memory.asked_at) as engine:
        memory.record(engine)
        engine.embed(all=True)
        asked = [(each, engine.assemble(each.text, dry_run=True).packet) for each in memory.prompts]
    assert fmean(each.recall(packet) for each, packet in asked if each.evidence) >= least_recall
    assert fmean(not packet for each, packet in asked if not each.evidence) >= least_silence
    assert fmean(len(packet) for each, packet in asked if each.evidence) <= most_chars
