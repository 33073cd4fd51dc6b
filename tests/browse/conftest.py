"""The real program, serving the bundled example by keyword alone."""

import os
import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from engine import Engine
from engine.frontends.browser.example import StoryClock, play_story
from tests.gateway.programs import require_client
from tests.support import PROGRAM

QUIET = ["background-networking", "component-update", "sync", "quic"]


class Served:
    def __init__(self, address, process, engine=None):
        parts = urlsplit(address)
        self.address, self.process, self.engine = address, process, engine
        self.origin, self.port, self.token = f"http://{parts.netloc}", parts.port, parts.query

    def url(self, path):
        return f"{self.origin}{path}{'&' if '?' in path else '?'}{self.token}"


@contextmanager
def serving(*words, env=None, engine=None):
    command = [*PROGRAM, *map(str, words), "--no-open"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Served(process.stdout.readline().strip(), process, engine)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A module's tests share it, so each changes only what no other reads."""
    home = tmp_path_factory.mktemp("example")
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n')
    env, clock = {"HOME": str(home), "MOON_HOME": str(home), "PATH": os.environ["PATH"]}, StoryClock()
    with closing(Engine(home, workspace=home / "workspace", environ=env, clock=clock)) as engine:
        play_story(engine.context, clock)
        engine.store.flush()
        with serving("--workspace", home / "workspace", "ui", env=env, engine=engine) as served:
            yield served


@pytest.fixture(scope="module")
def browser():
    require_client("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a page. It fails a test in which a script fails, or anything is asked of another server."""
    faults = []

    def open_page(served):
        page = pages.enter_context(browser.new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith(served.origin) or faults.append(asked.url))
        page.goto(served.address)
        return page

    with ExitStack() as pages:
        yield open_page
    assert faults == []
