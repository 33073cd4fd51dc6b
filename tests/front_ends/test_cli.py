import json
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from engine.commands.registry import all_commands
from engine.common.resources import DOCS
from engine.frontends.terminal.app import build_app
from engine.version import VERSION
from tests.support import chat, report, run


def printed(*words):
    """Runs the command line in this process, which is quicker."""
    return CliRunner().invoke(build_app(words), words).output


def test_json_may_stand_before_or_after_the_command(engine):
    chat(engine, "My cat is called Miso.")
    before = report("recall", "-query", "cat")
    assert list(before) == ["command", "ok", "details", "issues", "data"]
    assert before["data"]["hits"][0]["ref"] == "m1"
    assert json.loads(run("recall", "--query", "cat", "--json").stdout) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["recall", "--query", " "], "the query is empty"),
        (["recall", "--query", "x", "--limit", "none"], "limit must be a whole number"),
        (["record", "--source", "missing.jsonl"], "cannot read missing.jsonl"),
        (["sql", "SELEC"], "syntax error"),
        (["why"], "no packet"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(words, cause):
    finished = run(*words)
    assert finished.returncode == 2
    assert cause in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_runtime_error_exits_1_and_still_gives_a_report(home):
    home.mkdir()
    (home / "memory.db").write_bytes(b"not a database" * 100)
    finished = run("--json", "recall", "--query", "x")
    assert finished.returncode == 1
    assert "damaged" in json.loads(finished.stdout)["issues"][0]


def test_any_script_is_printed_in_any_locale(engine, monkeypatch):
    chat(engine, "Zoë 喜欢 tea")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Zoë 喜欢 tea" in run("recall", "--query", "tea").stdout


def test_version():
    assert run("-V").stdout == f"moon-engine {VERSION}\n"


def test_help_fits_a_screen_and_the_rest_is_one_step_away():
    first, rest = run("--help").stdout, run("help").stdout
    assert len(first.splitlines()) <= 24 and max(map(len, first.splitlines())) <= 80
    assert [name for name in re.findall(r"^  (\w+)", first, re.MULTILINE) if f"  {name} " not in rest] == []
    assert [c.name for c in all_commands() if c.only != "rpc" and c.subject and c.name not in rest] == []
    explained = printed("help", "janitor")
    assert "--dry-run" in explained and "bool" not in explained.lower()


def test_no_help_shows_a_python_type():
    app, names = build_app(), [command.name for command in all_commands() if command.only != "rpc"]
    for name in [*names, "help", "hook", "mcp", "serve"]:
        explained = CliRunner().invoke(app, [*name.split(), "--help"]).output
        assert "Options:" in explained and not re.search(r"<(str|list|bool|int|path)|\{[A-Z]", explained), (
            name
        )


def test_a_query_may_be_given_as_plain_words(engine):
    chat(engine, "My cat is called Miso.")
    assert "Miso" in printed("recall", "my", "cat")
    assert "recall needs query" in printed("recall")
    assert "either as words or" in printed("recall", "cat", "--query", "dog")


def test_search_is_recall_and_words_need_no_quotes(engine):
    assert run("remember", "The", "-", "file", "is", "in", "the", "loft").returncode == 0
    assert "search" in printed("serch", "loft")
    assert report("search", "loft")["data"]["hits"][0]["raw_excerpt"] == "The - file is in the loft"


def test_moons_single_dash_is_a_flag_only_where_a_flag_may_stand(engine):
    chat(engine, "Pass -file to the tool.")
    assert report("forget", "--query", "-file")["data"]["excerpts"]


def test_a_terminal_gets_words_and_json_the_details(engine):
    for command in (["rebuild"], ["embed", "--dry-run"], ["distill"], ["distill", "--mode", "syns"]):
        assert not re.search(r"\w=\w", printed(*command))
    chat(engine, "My cat is called Miso.")
    for command in (["project"], ["context-engine"], ["context-engine", "--sync-only"]):
        assert re.fullmatch(r"[^=]+\n", printed(*command))
    assert "context_engine.packet_ref=none" in json.loads(printed("context-engine", "--json"))["details"]
    assert "rebuild.files=0" in json.loads(printed("rebuild", "--json"))["details"]


def test_the_sql_shell_reads_its_input(engine):
    chat(engine, "hello there")
    assert "hello there" in run("sql", stdin="SELECT text FROM conversation;\n").stdout


def test_offline_the_demo_asks_in_the_language_of_its_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    shown = run("demo").stdout
    assert "my boiler" in shown and "NH-4471" in shown and "(keywords" in shown


def test_the_demo_prints_a_packet_and_leaves_the_users_home_alone(home):
    shown = run("demo").stdout
    assert "mi caldera?" in shown and "NH-4471" in shown
    assert not home.exists()


def test_heavy_modules_load_only_when_a_command_needs_them():
    heavy = {"numpy", "onnxruntime", "httpx", "huggingface_hub", "rich", "mcp", "asyncio", "filelock"}
    heavy |= {"engine.recall.packet", "engine.chats.compaction.compactor", "engine.notes.sync.syncing"}
    code = "import sys, engine.frontends.terminal.app; print(*sys.modules)"
    assert heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split()) == set()


def test_nothing_imports_a_module_that_windows_lacks():
    code = """if True:
        import filelock, subprocess, sys  # these two look before they use one
        sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "termios", "resource"]))
        from engine.commands.registry import all_commands
        import engine.frontends.mcp, engine.frontends.terminal.app
        all_commands()
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_earlier_names_work_and_are_not_shown(engine):
    chat(engine, "My cat is called Miso.")
    assert "Remembered" in printed("remember", "Deploys go out on Friday", "--guild", "ops")
    assert "Deploys" in printed("facts", "--guild", "ops") and not engine.facts(guild="other").facts
    assert printed("distill", "-mode", "syns", "--dry-run") == printed("distill", "--mode=facts", "--dry-run")
    assert "Embedded 0" in printed("--allow-out-of-bounds", "embed", "--watcher-trigger", "--dry-run")
    assert engine.context_engine(force_cleanse=True, replay_has_compaction_summary=True).ok

    listed = [each.name.split() for each in all_commands() if each.subject and each.only != "rpc"]
    shown = [printed("help"), *(printed(*words, "--help") for words in listed)]
    shown += [page.read_text("utf-8") for page in DOCS.glob("*.md") if page.name != "switching.md"]
    assert re.findall(r"(?i)guild|syns|\bnorm\b|cleanse|\blane|wisdom", "\n".join(shown)) == []
