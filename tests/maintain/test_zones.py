"""Which time zone decides the day, and what a change of it does to the daily jobs."""

import json
import os
from datetime import date

import pytest

from engine import Engine
from engine.learn.distill import pick
from engine.store.filing_days import FilingDays
from tests.support import chat

SETTINGS = '[embed]\nmode = "off"\n[workspace]\ndistilled_facts = true'
LA, TOKYO = "America/Los_Angeles", "Asia/Tokyo"


@pytest.fixture
def set_host_zone(tmp_path):
    file = tmp_path / "openclaw.json"

    def write(zone):
        earlier = file.stat().st_mtime if file.exists() else 0
        file.write_text(json.dumps({"agents": {"defaults": {"userTimezone": zone}}}))
        os.utime(file, (earlier + 1, earlier + 1))

    return write


@pytest.fixture
def open_engine(home, workspace, clock, tmp_path):
    def opened(ours="", **variables):
        home.mkdir(mode=0o700, exist_ok=True)
        (home / "moon.toml").write_text(f'{SETTINGS}\n[distill]\nresidential_timezone = "{ours}"')
        environ = {"HOME": str(tmp_path), "OPENCLAW_STATE_DIR": str(tmp_path), **variables}
        return Engine(home, workspace=workspace, clock=clock, environ=environ)

    return opened


@pytest.mark.parametrize(
    ("ours", "hosts", "machines", "day"),
    [
        ("", LA, TOKYO, 4),
        ("", None, LA, 4),
        ("", "Mars/Olympus", f":{LA}", 4),
        ("UTC", LA, LA, 5),
        (LA, TOKYO, TOKYO, 4),
    ],
)
def test_our_setting_beats_the_hosts_which_beats_the_machines(
    open_engine, set_host_zone, clock, ours, hosts, machines, day
):
    clock.set("2026-03-04T19:30:00-08:00")
    set_host_zone(hosts)
    with open_engine(ours, TZ=machines) as engine:
        chat(engine, "My flight is tomorrow.")
        assert engine.recall("flight").hits[0].day == date(2026, 3, day)


@pytest.mark.parametrize(("before", "after"), [("UTC", LA), (LA, TOKYO), (TOKYO, LA)])
@pytest.mark.parametrize("changes_at_step", [9, 12])
def test_a_change_of_zone_loses_no_hour_and_distils_none_twice(
    open_engine, set_host_zone, clock, monkeypatch, before, after, changes_at_step
):
    distilled = []

    def watched(utterances, *arguments):
        distilled.extend(utterance.text for utterance in utterances)
        return pick(utterances, *arguments)

    monkeypatch.setattr("engine.learn.distill.pick", watched)
    set_host_zone(before)
    told = [f"Reading number {step} was fine." for step in range(20)]
    with open_engine() as engine:
        filed_under = {}
        for step, text in enumerate([*told, *[None] * 8]):
            if step == changes_at_step:
                set_host_zone(after)
            assert engine.watch().ok
            if text:
                chat(engine, text)
                filed_under[engine.store.now()] = FilingDays.of(engine.store).day_of(engine.store.now())
            clock.advance(hours=4)
        assert str(engine.store.zone) == after
        days = FilingDays.of(engine.store)
        assert {at: days.day_of(at) for at in filed_under} == filed_under
    assert distilled == told
