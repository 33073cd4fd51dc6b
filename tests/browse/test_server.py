"""Who the memory browser answers, and how it starts and ends."""

import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.support import run

VIEWS = ["/", "/about", "/about/facts", "/about/conflicts", "/about/changes"]
VIEWS += ["/agenda", "/projects", "/timeline", "/packets", "/forget", "/health"]


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=60, follow_redirects=True) as client:
        yield client


def test_the_first_line_is_an_address_on_loopback_with_a_token(example):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", example.address)


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=é"])
def test_every_request_needs_the_token(example, http, query):
    assert http.get(example.address).status_code == 200
    for path in [*VIEWS, "/static/browser.js", "/open/m1", "/no-such-page"]:
        reply = http.get(example.origin + path + query)
        assert (reply.status_code, "engine ui" in reply.text) == (403, True)
        assert example.token not in reply.text


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(example, http, header):
    reply = http.post(example.url("/about/remember"), data={"text": "A stranger wrote this"}, headers=header)
    assert reply.status_code == 403
    assert example.engine.facts(query="stranger").facts == []


def test_pages_are_not_cached_and_may_load_nothing_from_outside(example, http):
    for path in VIEWS:
        reply = http.get(example.url(path))
        assert (reply.status_code, reply.headers["Cache-Control"]) == (200, "no-store")
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/?q=boiler&since=soon", 200, "must be a date"),
        ("/?q=boiler&page=0", 200, "must be a whole number"),
        ("/?q=boiler&since=0002-01-01&until=9999-12-31", 200, "best first"),
        ("/?q=%22%27+OR+*", 200, "Nothing matches"),
        ("/timeline?month=0001-01-01", 200, "Nothing was recorded"),
        ("/timeline?day=9999-12-31", 200, "Nothing was recorded"),
        ("/?q=boiler&since=2026-03-04&until=2026-03-01", 200, "Clear the filters"),
        ("/?since=2001-01-01&until=2001-01-02", 200, "Nothing matches"),
        ("/?q=boiler&page=99", 200, "best first"),
        ("/timeline?day=soon", 400, "Start this page again"),
        ("/forget/preview/gone", 200, "Nothing goes until"),
        ("/packets?page=999999999999", 200, "Recent turns"),
        ("/open/m999", 404, "Search for it"),
        ("/open/nonsense", 404, "Search for it"),
        ("/about/facts/f999", 404, "Search for it"),
        ("/packets/p0", 404, "Search for it"),
    ],
)
def test_an_odd_address_gets_a_page_that_says_what_to_do(example, http, path, status, said):
    reply = http.get(example.url(path))
    assert (reply.status_code, said in reply.text) == (status, True)


def test_an_empty_home_opens_says_what_to_do_and_closes_on_ctrl_c(serve, http, home):
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n')
    with serve("ui") as served:
        replies = [http.get(served.url(path)) for path in VIEWS]
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(60) == 0
    assert {reply.status_code for reply in replies} == {200}
    assert all('class="empty"' in reply.text for reply in replies[:-1])


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = run("ui", "--no-open", "--port", taken.getsockname()[1])
    assert (finished.returncode, "leave out --port" in finished.stderr) == (1, True)


def test_the_demo_has_something_for_every_view_and_leaves_nothing_behind(
    serve, http, home, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with serve("demo", "--ui") as served:
        pages = {path: http.get(served.url(path)).text for path in [*VIEWS, "/?q=quién cuida al gato"]}
    assert [path for path, page in pages.items() if 'class="empty"' in page] == ["/forget"]
    assert "Miso" in pages["/?q=quién cuida al gato"]
    assert not (home / "memory.db").exists() and not list(scratch.glob("*/memory.db"))


def test_no_other_command_waits_for_the_web_framework():
    program = "import sys, engine.commands.registry as r; r.all_commands(); sys.exit('flask' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
