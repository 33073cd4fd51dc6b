"""What a prompt asks for: read off its phrasing by probes where there is a model, and told by cue words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from engine.index.probes import Probe
from engine.text.prompts import asks_about_assistant, asks_to_resume

# Probes weigh both answers alike, so one for a rare label must be this sure, in log-odds.
_SURE = 1.5
_LEAST_ADVICE = 0.05  # below it, tastes are not worth measuring


@dataclass(frozen=True)
class Intent:
    needs_memory: float | None = None  # in log-odds; None without a model
    wants_advice: float = 0  # the chance that the speaker's tastes should shape the answer
    resumes_work: bool = False
    asks_about_assistant: bool = False
    about_owner: bool = False  # "what do you know about me?"


def read_intent(prompt: str, phrasing: bytes | None, probes: Mapping[str, Probe]) -> Intent:
    """`probes` are those of index/examples/prompts.tsv."""
    resumes, about_assistant = asks_to_resume(prompt), asks_about_assistant(prompt)
    if not (phrasing and probes):
        return Intent(resumes_work=resumes, asks_about_assistant=about_assistant)
    log_odds = {label: probe.log_odds(phrasing) for label, probe in probes.items()}
    advice = 1 / (1 + math.exp(-log_odds["advice"]))
    return Intent(
        needs_memory=log_odds["memory"],
        wants_advice=advice if advice >= _LEAST_ADVICE else 0,
        resumes_work=resumes or log_odds["resume"] > _SURE,
        asks_about_assistant=about_assistant or log_odds["assistant"] > _SURE,
        about_owner=log_odds.get("about_owner", 0) > _SURE,
    )
