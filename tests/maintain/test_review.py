import json
import os
import shutil
import subprocess

import pytest

from engine.common.resources import PLUGIN
from engine.errors import NotFound
from engine.learn.topics import discover_topics
from tests.maintain.support import TRANSCRIPTS, edit, files_in, write
from tests.support import chat, found

PRESSURE = "- The pressure dropped to 0.8 bar overnight and had to be topped up."
VALVE = "- The engineer replaced the relief valve and bled every radiator."


@pytest.fixture
def notes(workspace):
    once = "## Concert\nA string quartet played Ravel in the old chapel by the river.\n"
    write(workspace / "memory/2026-03-02.md", f"# Monday\n\n## Boiler pressure\n{PRESSURE}\n\n{once}")
    write(workspace / "memory/2026-03-03.md", f"\ufeff## 🔧 boiler repair\r\n{VALVE}\r\n")


def test_what_recurs_is_filed_in_mars_form_once_and_not_indexed_twice(engine, workspace, notes):
    result = engine.review()
    assert [filed.target for filed in result.filed] == ["memory/topics/boiler.md"] * 2
    topic = (workspace / "memory/topics/boiler.md").read_text()
    assert (
        f"### [Boiler pressure] (confidence: 0.85)\n\n{PRESSURE}\n\n*source: memory/2026-03-02.md*\n" in topic
    )
    assert len(found(engine, "relief valve")) == 1
    before = files_in(workspace)
    assert result.report_file in before
    assert engine.review().filed == []
    assert files_in(workspace) == before


def test_a_section_that_grows_has_only_the_new_part_filed(engine, workspace, notes):
    engine.review()
    edit(workspace / "memory/2026-03-03.md", VALVE, f"{VALVE}\r\n- It cost 180 euros.")
    engine.review()
    topic = (workspace / "memory/topics/boiler.md").read_text()
    assert (topic.count(VALVE), topic.count("180 euros")) == (1, 1)


def test_an_existing_topic_takes_a_single_mention_and_keeps_its_own_text(engine, workspace, notes):
    topic = write(workspace / "memory/topics/Concerts.md", "# Concerts\n\nMy own list")
    engine.review()
    assert topic.read_text().startswith("# Concerts\n\nMy own list\n")
    assert "Ravel" in topic.read_text()


def test_a_dry_run_writes_nothing(engine, workspace, notes):
    before = files_in(workspace)
    assert len(engine.review(dry_run=True).filed) == 2
    assert files_in(workspace) == before
    assert engine.history().changes == []


def test_session_blocks_and_the_daily_template_are_not_material(configured, clock):
    engine = configured(TRANSCRIPTS)
    for _ in range(3):
        chat(engine, "Tell me about the boiler and all that is wrong with the boiler.", "It is old.")
        engine.daily_log()
        engine.watch()
        clock.advance(days=1)
    assert engine.review().filed == []


def test_duplicates_conflicts_and_expiry_are_reported_and_nothing_is_removed(engine, workspace):
    text = """\
- The spare key is under the blue pot
- Spare key: under the blue pot.
- The staging server listens on port 8080
- The staging server listens on port 9090
- Allergic to peanuts
- Allergic to shellfish
- [P2][2026-02-05] Parking permit pending
- [P2][2026-03-01] Shed being painted
"""
    memory = write(workspace / "MEMORY.md", text)
    result = engine.review()
    assert [pair.refs for pair in result.duplicates] == [("f1", "f2")]
    assert [pair.refs for pair in result.conflicts] == [("f3", "f4")]
    assert [(fact.ref, str(fact.last_day)) for fact in result.expiring] == [("f7", "2026-03-07")]
    assert memory.read_text() == text
    assert "permit" not in (workspace / result.report_file).read_text()


DEPLOYS = """\
# Deploys

The cluster runs in two regions.

1. Tag the release
2. Run the pipeline

- Always check the dashboard first.
- Never deploy on Friday.
- [P2][2025-01-01] Freeze is on <!-- moon on=2025-01-01 -->
- Private remark <!-- moon agent=other scope=private -->

```toml
replicas = 3
```
"""


@pytest.fixture
def deploys(workspace):
    log = "".join(f"\n## 2026-02-{day:02}\n\n{f'Release {day} went out. ' * 28}\n" for day in range(1, 21))
    return write(workspace / "memory/topics/deploys.md", DEPLOYS + log)


def test_only_a_mature_topic_becomes_a_skill_unless_it_is_named(engine, workspace, deploys):
    write(workspace / "memory/topics/花园.md", "- 应该每周浇水 (confidence: 0.4)\n")
    assert [(skill.path, skill.status) for skill in engine.skill_generate().skills] == [
        ("skills/deploys/SKILL.md", "active")
    ]
    [garden] = engine.skill_generate(topic="花园").skills
    assert garden.path.isascii()
    assert "disable-model-invocation: true" in (workspace / garden.path).read_text()
    with pytest.raises(NotFound):
        engine.skill_generate(topic="../../MEMORY")


def test_a_skill_sorts_the_notes_and_leaves_out_expired_and_private_ones(engine, workspace, deploys):
    engine.skill_generate()
    skill = (workspace / "skills/deploys/SKILL.md").read_text()
    assert "## Workflows\n\n1. Tag the release\n2. Run the pipeline\n" in skill
    assert "## Best Practices\n\n- Always check the dashboard first.\n" in skill
    assert "## Pitfalls\n\n- Never deploy on Friday.\n" in skill
    assert "```toml\nreplicas = 3\n```" in skill
    assert "Freeze" not in skill
    assert "Private" not in skill


def test_a_skill_follows_its_topic_until_a_person_edits_it(engine, workspace, deploys):
    def outcome():
        return engine.skill_generate().skills[0].outcome

    assert [outcome(), outcome()] == ["written", "unchanged"]
    edit(deploys, "Friday", "Sunday")
    assert outcome() == "written"
    edit(workspace / "skills/deploys/SKILL.md", "Sunday", "holidays")
    assert outcome() == "kept"
    assert "holidays" in (workspace / "skills/deploys/SKILL.md").read_text()


@pytest.mark.hosts
@pytest.mark.skipif(not shutil.which("openclaw"), reason="needs the openclaw command")
def test_openclaw_loads_a_generated_skill_and_our_own(engine, workspace, deploys, tmp_path):
    engine.skill_generate()
    config = {
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "models": {"catalogRefresh": {"enabled": False}},
        "agents": {"defaults": {"workspace": str(workspace)}},
        "skills": {"load": {"extraDirs": [str(PLUGIN / "skills")]}},
    }
    state = write(tmp_path / "state/openclaw.json", json.dumps(config)).parent
    quiet = {"OPENCLAW_OFFLINE": "1", "OPENCLAW_NO_AUTO_UPDATE": "1", "DO_NOT_TRACK": "1"}
    env = os.environ | quiet | {"OPENCLAW_STATE_DIR": str(state)}
    listed = subprocess.run(
        ["openclaw", "skills", "list", "--json"], env=env, capture_output=True, timeout=120
    )
    eligible = {skill["name"] for skill in json.loads(listed.stdout)["skills"] if skill["eligible"]}
    assert {"deploys", "moon-admin", "moon-subagent"} <= eligible


def test_topics_are_the_most_frequent_words_and_a_tag_counts_three():
    texts = [
        "Thanks! The boilers and the boiler, see https://example.org/boiler #heating",
        "花园很大，整理花园",
    ]
    assert discover_topics(texts, limit=3) == ["heating", "boilers", "花园"]
