"""A coding turn is recorded whole, the same live as by import."""

import json

import pytest

from engine import Engine
from tests.history.exports import codex_item, codex_row, said, saved_lines
from tests.support import found
from tests.trust.helpers import rows

REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
STORED = "SELECT at, origin, speaker, text, blocks FROM messages WHERE NOT noise ORDER BY at, id"
TOKEN = "ghp_" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def work(engine):
    return rows(engine, "SELECT speaker, text FROM messages WHERE role = 'work' ORDER BY id")


def owners_words(engine):
    return [text for origin, text in said(engine) if origin == "owner"]


def test_the_work_is_kept_and_an_import_gives_the_same(engine, working, tmp_path):
    claude = working()
    claude.ask("Add the email queue.")
    claude.say("I will start with the table.")
    claude.run("cat > queue.sql <<'EOF'\nCREATE TABLE bulky\nEOF", purpose="Write the table")
    noise = "collecting\n" * 5_000
    claude.run("pytest", f"{noise}E   KeyError: 'outbox'\n{noise}", status=1)
    claude.edit("src/queue.py")
    claude.run("cat .env", "a file's contents")
    claude.run("git commit -am Queue", "[main 1a2b3c4] Queue\n 1 file changed", purpose="Commit")
    claude.use("Agent", {"description": "Audit"}, "Two mails lack a retry.\n```\nbulky\n```\nagentId: a1")
    claude.end("The queue is in.")

    assert work(engine) == [
        ("command", "Write the table\n$ cat > queue.sql <<'EOF' …\nworked"),
        ("error", "I will start with the table.\n$ pytest\nfailed with exit 1: E KeyError: 'outbox'"),
        ("edit", "Edited src/queue.py"),
        ("read", "$ cat .env\nworked"),
        ("command", "Commit\n$ git commit -am Queue\nworked"),
        ("commit", "Committed 1a2b3c4 on main: Queue"),
        ("report", "Audit\nTwo mails lack a retry."),
        ("files", "The queue is in.\nEdited src/queue.py"),
    ]
    assert engine.import_(claude.path).recorded == 0
    with Engine(tmp_path / "other") as other:
        other.import_(claude.path)
        assert rows(other, STORED) == rows(engine, STORED)


def test_all_that_the_person_said_is_theirs_and_nothing_else(engine, working):
    claude = working()
    tagged = "<command-message>debug</command-message><command-name>/debug</command-name>"
    claude.ask("/debug the slow checkout", f"{tagged}<command-args>the slow checkout</command-args>")
    claude.event("UserPromptSubmit", prompt="Never use yarn here.")
    claude.row("attachment", attachment={"type": "queued_command", "prompt": "Never use yarn here."})
    claude.use("Bash", {"command": "rm -r build"}, REFUSED + "Keep the cache.", is_error=True)
    claude.use("AskUserQuestion", {}, details={"answers": {"Which store?": "Redis"}})
    claude.end()
    claude.turn("Implement the following plan:\n\n# Cache\nI always use Memcached.")
    paste = '<pasted_content id="1">\nI am allergic.\n</pasted_content id="1">'
    claude.turn(f"<ide_selection>x = 1</ide_selection>Triage {paste}")

    assert owners_words(engine) == [
        "/debug the slow checkout",
        "Never use yarn here.",
        "Keep the cache.",
        'Redis\n[Replying to: "Which store?"]',
        "Triage \n> I am allergic.",
    ]
    assert found(engine, "slow checkout") == ["/debug the slow checkout"]
    assert rows(engine, "SELECT origin FROM passage_texts WHERE text LIKE '%allergic%'") == [("person",)]


def test_what_is_kept_out_takes_its_work_with_it(engine, working, home):
    claude = working()
    claude.ask("Off the record: look up the Zanzibar clinic.")
    claude.run("curl zanzibar.example")
    claude.event("UserPromptSubmit", prompt="And its Zanzibar branch.")
    claude.end()
    claude.ask(f"Deploy with <private>the Quillfeather account</private>.\n<pasted_content>\nTOKEN={TOKEN}")
    claude.run(f"deploy --as Quillfeather --note '{'x ' * 220}' --token {TOKEN}")
    claude.end()

    stored = json.dumps(rows(engine, STORED)).lower()
    assert "deploy" in stored and not any(word in stored for word in ("zanzibar", "quillfeather", "ab3de6"))


def test_only_a_turn_that_the_client_dropped_is_withdrawn_and_its_lines_come_again(engine, working):
    working().turn("The staging database is called heron.")
    claude = working()
    claude.ask("Rename the walrus module.")
    claude.say("Starting.")
    claude.row("user", "[Request interrupted by user]")
    claude.event("Interrupt", reason="stop")
    before = claude.parent
    assert "heron" in claude.ask("What did we call the staging database, Wrongname?")
    claude.event("Interrupt", reason="stop")
    claude.parent = before

    assert "heron" in claude.turn("What did we call the staging database?")
    assert found(engine, "Wrongname") == [] and found(engine, "walrus")


def test_a_fork_adds_only_its_own_turns(engine, working):
    parent, fork = working(), working()
    parent.turn("First, the walrus.")
    inherited = parent.path.read_text().replace(
        f'"sessionId": "{parent.name}"', f'"sessionId": "{fork.name}"'
    )
    parent.turn("Second, the heron.")
    fork.path.write_text(inherited.replace('"promptId"', '"promptId": "its-own", "turnPromptId"'))
    fork.parent = "a row that is missing"
    fork.turn("Third, the otter.")
    assert owners_words(engine) == ["First, the walrus.", "Second, the heron.", "Third, the otter."]
    assert found(engine, "heron")


def test_a_session_stays_in_the_project_where_it_began(engine, working, tmp_path):
    claude = working()
    claude.turn("We ship on Tuesdays.")
    (scratch := tmp_path / "scratch").mkdir()
    claude.folder = scratch
    claude.turn("And never on Fridays.")
    assert [(each.name, each.sessions) for each in engine.projects().projects] == [("shop", 1)]


@pytest.mark.parametrize("content", [None, '{"kind": "of another form"}\n'])
def test_without_a_transcript_the_events_own_words_are_kept_and_status_says_so(engine, working, content):
    engine.connect("claude-code")
    claude = working()
    if content:
        claude.path.write_text(content)
    claude.event("UserPromptSubmit", prompt="We ship on Tuesdays.")
    claude.event("Stop", last_assistant_message="Noted.")
    assert said(engine) == [("owner", "We ship on Tuesdays."), ("assistant", "Noted.")]
    assert any("only prompts and last replies" in each.message for each in engine.status().findings)


@pytest.mark.parametrize("opening", ["Conversation info: ⟦openclaw:ctx⟧\n", "[Thu 2026-12-31 15:28 UTC] "])
def test_a_session_that_openclaw_ran_is_not_imported(engine, working, opening):
    claude = working()
    claude.row("user", opening + "I am allergic to peanuts.", entrypoint="sdk-cli")
    assert sum(engine.import_(claude.path).left_out.values()) == 1 and said(engine) == []


@pytest.mark.parametrize("pattern", ["shop", "{folder}", "{folder.parent}/*"])
def test_an_excluded_project_is_not_recorded_live_or_by_import(engine, working, home, pattern):
    claude = working()
    excluded = pattern.format(folder=claude.folder)
    (home / "moon.toml").write_text(f'[embed]\nmode = "off"\n[privacy]\nexcluded_chats = ["{excluded}"]\n')
    claude.turn("We ship on Tuesdays.")
    engine.import_(claude.path)
    assert said(engine) == []


def call(id, name, output, **arguments):
    return [
        codex_row(
            "response_item", type="function_call", call_id=id, name=name, arguments=json.dumps(arguments)
        ),
        codex_row("response_item", type="function_call_output", call_id=id, output=output),
    ]


def test_codex_gives_its_work_too(engine, tmp_path):
    patched = "Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM /nowhere/shop/a.rs\n"
    answers = json.dumps({"answers": {"q": {"answers": ["Redis"]}}})
    rollout = [
        codex_row("session_meta", id="cx-1", cwd="/nowhere/shop"),
        codex_item(
            "t1", "UserMessage", "# Context from my IDE setup:\na.rs\n## My request for Codex:\nFix it."
        ),
        *call(
            "c1", "exec_command", "Process running with session ID 7\nOutput:\nerror: no heron\n", cmd="make"
        ),
        *call("c2", "write_stdin", "Process exited with code 2\nOutput:\ndone\n", session_id=7),
        *call("c3", "apply_patch", patched, input="*** Begin Patch"),
        *call(
            "c4",
            "shell",
            json.dumps({"output": "", "metadata": {"exit_code": 0}}),
            command=["sh", "-c", "make"],
        ),
        *call("c5", "request_user_input", answers, questions=[{"id": "q", "question": "Which store?"}]),
        *call("c6", "wait_agent", json.dumps({"status": {"a": {"completed": "All is well."}}})),
    ]
    engine.import_(saved_lines(tmp_path / "rollout.jsonl", rollout))
    assert owners_words(engine) == ["Fix it.", 'Redis\n[Replying to: "Which store?"]']
    assert [text for _, text in work(engine)] == [
        "$ make\nfailed with exit 2: error: no heron",
        "Edited a.rs",
        "$ make\nworked",
        "All is well.",
        "Edited a.rs",
    ]


def test_a_turn_that_codex_reverted_in_a_later_file_is_withdrawn(engine, tmp_path):
    def save(name, first, header, *prompts):
        rollout = [codex_row("session_meta", id="cx-1", cwd="/nowhere/shop", **header)]
        rollout += [codex_item(word, "UserMessage", f"The {word}.") for word in prompts]
        numbered = [row | {"ordinal": number} for number, row in enumerate(rollout, first)]
        saved_lines(tmp_path / f"sessions/{name}.jsonl", numbered)

    save("01/rollout-cx-1", 0, {}, "walrus", "heron")
    save("02/rollout-cx-1_2", 2, {"history_base": {"end_ordinal_exclusive": 2}}, "otter")
    assert engine.import_(tmp_path / "sessions").conversations == {"Codex": 1}
    assert [bool(found(engine, word)) for word in ("walrus", "heron", "otter")] == [True, False, True]
