"""The manual is held to the program."""

import re
import shlex
import subprocess
import sys
import tomllib
from functools import cache

import pytest
import typer.main

from engine.commands.registry import all_commands
from engine.common.resources import DOCS
from engine.frontends.terminal.app import build_app
from engine.settings import Settings
from tests import reference
from tests.support import chat, run

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def engine_commands(page):
    """The words after `engine` in each shell example."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        for part in line.split(" && "):
            words = shlex.split(part, comments=True)
            if words and words[0].rpartition("/")[2] == "engine":
                yield words[1:]


@cache
def program():
    return typer.main.get_command(build_app())


def assert_parses(words):
    command = program()
    while name := next((word for word in words if word in getattr(command, "commands", ())), None):
        command, words = command.commands[name], words[words.index(name) + 1 :]
    command.make_context(name, words)


@pytest.mark.parametrize(
    ("path", "text"), list(reference.pages()), ids=lambda each: getattr(each, "name", "")
)
def test_the_references_are_current(path, text):
    assert path.read_text("utf-8") == text, "run: python -m tests.reference"


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@each_page
def test_links_to_a_heading_find_it(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8"))
    assert [link for link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


@each_page
def test_shell_examples_use_real_commands_and_flags(page):
    for words in engine_commands(page):
        assert_parses(words)


def test_examples_in_help_use_real_flags():
    for command in all_commands():
        for example in command.examples:
            assert_parses(shlex.split(example))


@each_page
def test_sql_and_toml_examples_work(page, engine, home):
    chat(engine, "My cat is called Miso.")
    for query in blocks(page, "sql"):
        assert engine.sql(query).ok
    for settings in blocks(page, "toml"):
        if "mcp_servers" not in tomllib.loads(settings):
            (home / "moon.toml").write_text(settings, "utf-8")
            assert Settings.load(home)


@each_page
def test_python_examples_run(page, tmp_path):
    for program in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_the_readmes_commands_run_and_its_packet_is_real():
    """Installing is left to tests/host, which has a host to install into."""
    outputs = {
        words[0]: run(*words) for words in engine_commands(PAGES[0]) if words[0] not in ("install", "verify")
    }
    assert {name: finished.stderr for name, finished in outputs.items() if finished.returncode} == {}
    assert outputs["demo"].stdout.strip() == blocks(PAGES[0], "text")[0].strip()
