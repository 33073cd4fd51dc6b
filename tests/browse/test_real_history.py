"""The memory browser, over a history that a real gateway made."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browse.pages import follow
from tests.gateway.harness import USER_TIMEZONE, Host
from tests.gateway.loopback import eventually
from tests.gateway.model import ScriptedModel
from tests.gateway.programs import require

pytestmark = pytest.mark.hosts

SAID = "My boiler is a Vaillant, and its service contract is number NH-4471."
ASKED = "Which number has my boiler's service contract?"
REPORT = "Overnight, the greenhouse fell to four degrees."
RAMBLE = " ".join(f"Step {step} of bleeding a radiator is to open its valve a little." for step in range(300))


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A chat that was compacted and then reset, which leaves a snapshot; a question; a scheduled job."""
    require("node", "openclaw")
    with ScriptedModel(64_000) as model:
        host = Host(tmp_path_factory.mktemp("history"), model)
        host.config["cron"]["enabled"] = True
        host.config["hooks"] = {
            "internal": {"enabled": True, "entries": {"session-memory": {"enabled": True}}}
        }
        host.config["agents"]["defaults"]["userTimezone"] = USER_TIMEZONE
        host.moon_home.mkdir()
        (host.moon_home / "moon.toml").write_text('[embed]\nmode = "off"\n')
        host.load_plugin()
        try:
            host.start()
            host.say(SAID, "main", "Noted.")
            for turn in range(3):
                host.say(f"How do I bleed radiator {turn}?", "main", RAMBLE)
            host.openclaw("sessions", "compact", "agent:main:main")
            host.openclaw("agent", "--session-key", "agent:main:main", "-m", "/new")
            eventually(lambda: any(host.workspace.glob("memory/*.md")))
            host.settle()
            host.say(ASKED, "asking", "It is NH-4471.")
            host.packet = model.last.packets[-1]
            model.script.append(REPORT)
            adding = ["0 7 * * *", "Report on the night.", "--name", "night", "--no-deliver", "--json"]
            job = json.loads(host.openclaw("automations", "add", *adding))
            host.openclaw("automations", "run", job["id"], "--wait")
            eventually(lambda: host.times_stored(REPORT))
        finally:
            host.stop()
    return host


@pytest.fixture(scope="module")
def served(host, serve):
    with serve("ui", env=host.env) as running:
        yield running


@pytest.fixture
def page(visit, served):
    return visit(served)


def test_today_holds_the_chats_the_job_the_snapshot_and_the_summary(page):
    follow(page, "Timeline")
    today = datetime.now(ZoneInfo(USER_TIMEZONE))
    expect(page.locator(".day h2")).to_contain_text(f"{today.day} {today:%b %Y}")
    for shown in ("Main chat", "Scheduled job", "memory/"):
        expect(page.locator(".episode", has_text=shown).first).to_be_visible()
    follow(page, "Summary")
    expect(page.locator(".thread")).to_contain_text(SAID)


def test_a_turn_shows_what_the_model_got_at_the_time_that_its_chat_shows(page, host):
    page.fill("#search", "which number")
    follow(page, "Which number has")
    said_at = page.locator("[aria-current=true] .meta span").first.inner_text()
    page.locator("[aria-current=true]").get_by_role("link", name="What the model saw").click()
    assert page.locator(".night pre").text_content().strip() in host.packet
    expect(page.locator("#kept")).to_contain_text("NH-4471")
    built_at = page.locator(".head .meta span").first.inner_text()[-5:]
    assert (minutes(built_at) - minutes(said_at) + 2) % (24 * 60) <= 4


def minutes(clock):
    hour, minute = clock.split(":")
    return 60 * int(hour) + int(minute)


def test_health_counts_the_messages_that_the_timeline_lists(page, host):
    listed = sum(each["size"] for each in host.engine("timeline")["episodes"] if each["kind"] == "chat")
    follow(page, "Health")
    expect(page.locator(".stats div", has_text="Messages").locator("dd")).to_have_text(str(listed))


def test_a_jobs_report_is_found_under_its_own_name(page):
    page.fill("#search", "greenhouse")
    expect(page.locator(".hits li", has_text="four degrees")).to_contain_text("Scheduled job")
