"""A credential that goes in by any door is stored nowhere."""

import pytest

from engine.text.redact import redact
from tests.support import chat, message, stored_bytes
from tests.trust.helpers import holds, texts, turn

COMMIT, UUID = "9fceb02d0ae598e95dc970b74767f19372d61af8", "5d1f8dbd-ac93-445f-a09c-601b1f7b9e1f"
# All made up. Each is (the text, the part that must not be kept).
SECRETS = {
    "key": ("sk-" + "proj-Zq81madeupXv7Lm20Tt9Rr4Kk", "Zq81madeup"),
    "pem": (
        "-----BEGIN " + "PRIVATE KEY-----\nMIIEmadeupQw7Zx0AbCdEf\n-----END PRIVATE KEY-----",
        "MIIEmadeup",
    ),
    "url": ("postgres://sam:Tr0madeup9@db.example/app", "Tr0madeup9"),
    "said": ("my password is Hx4madeup2", "Hx4madeup2"),
}


@pytest.mark.parametrize("kind", SECRETS)
def test_it_is_in_no_file_that_the_engine_writes(engine, tmp_path, caplog, kind):
    secret, telltale = SECRETS[kind]
    text = f"For the deploy of {COMMIT} and {UUID}, always use {secret}"
    turn(engine, text, ("exec", {"command": text}, text), text)
    engine.trim("read", [f"{text}\n" * 400], tool_call_id="c1")
    engine.remember(text, key="deploy", reason=text)
    engine.remember(f"{text}\nfrom now on", key="deploy", title="Deploy")
    engine.lesson_add(text, category="deploy", severity="high")
    engine.state(focus=text, note=[text])
    engine.daily_log(error=text)
    engine.recall(text)
    engine.forget(query=text)
    packet = engine.context_engine(session_id="s2", query=text, window=[], instructions=text).packet
    engine.cleanse(session_id="s1")
    engine.distill(mode="norm")
    engine.distill(mode="syns")
    engine.export_md(to=tmp_path / "export", all=True)
    engine.backup()
    engine.store.flush()

    assert not holds(tmp_path, telltale)
    assert telltale not in packet + caplog.text
    assert COMMIT in packet and UUID in packet


@pytest.mark.parametrize("kind", SECRETS)
def test_one_in_a_persons_file_stays_there_and_is_never_served(engine, workspace, kind):
    secret, telltale = SECRETS[kind]
    indented = secret.replace("\n", "\n  ")
    files = {
        "MEMORY.md": f"- For the deploy use {indented}\n",
        "LESSONS.md": f"- [2026-03-01][high][deploy] Use {indented}\n",
        "SESSION-STATE.md": f"## Current Focus\n- Deploy with {indented}\n",
    }
    for name, content in files.items():
        (workspace / name).write_text(content)

    served = [
        engine.assemble("What do I use for the deploy?"),
        engine.recall("deploy"),
        engine.facts(),
        engine.tool("memory_get", {"path": "MEMORY.md"}),
        engine.tool("memory_state", {"note": ["Checked"]}),
        engine.forget("f1"),
    ]

    assert "deploy" in served[0].packet
    assert [answer for answer in served if telltale in repr(answer)] == []
    assert (workspace / "MEMORY.md").read_text() == files["MEMORY.md"]


def test_a_secret_that_the_turn_repeats_is_gone_there_too(engine, home):
    chat(engine, "The wifi password is Otter-55x", "Got it: Otter-55x.")
    call = {"type": "toolCall", "name": "exec", "arguments": {"command": "join Otter-55x"}}
    engine.record(session_id="s1", messages=[message("assistant", [call], engine.store.now() + 1)])
    assert b"Otter-55x" not in stored_bytes(home)
    assert (
        len(engine.sql("SELECT 1 FROM messages WHERE text || coalesce(blocks, '') LIKE '%[redacted]%'").rows)
        == 3
    )


def test_a_fact_that_loses_something_says_so(engine):
    assert "[redacted]" in " ".join(engine.remember("The NAS password is Otter-55x").details)
    assert "[redacted]" not in str(engine.remember("The low-pass: 200Hz setting suits the sub").details)


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("STRIPE_SK=%s", False),
        ('export JWT_SIGNING="%s"', False),
        ("dsn = https://%s@o450.ingest.sentry.example/550", False),
        ("GIT_COMMIT=%s", True),
        ("OAUTH_CLIENT_ID=%s", True),
    ],
)
@pytest.mark.parametrize("value", ["Zq81mAd3upXv7Lm20Tt9Rr4K", "4f1c9be07a2d48e3b65a90cd17e2f8a4"])
def test_a_random_value_of_any_variable_is_a_secret_unless_its_name_says_not(text, value, is_kept):
    assert (value in redact(text % value)) is is_kept


@pytest.mark.parametrize(
    "text",
    [
        "export HMAC={}",
        "jwt_signing: {}",
        'stripe_sk = "{}"',
        "Use: APP_PEPPER=#{}",
        "glsa_{}_5b58",
        "1//0g{}",
    ],
)
def test_a_key_is_known_by_a_name_or_a_prefix_of_its_own(engine, text):
    turn(engine, text.format("q8Zr2LmX9vKp4TnW" + "7bYcAa19"))
    assert "[redacted]" in texts(engine)[0] and "q8Zr" not in texts(engine)[0]
