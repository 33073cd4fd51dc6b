import base64
import hashlib
import json
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from engine.errors import InputError, ProviderError
from engine.models.llm import Deadline, login
from engine.models.llm.codex_auth import CodexAuth
from tests.providers.service import Reply, Service
from tests.support import PROGRAM, chat, report


def base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def token(lifetime):
    claims = {"exp": time.time() + lifetime, "https://api.openai.com/auth": {"chatgpt_account_id": "acct-1"}}
    return f"e30.{base64url(json.dumps(claims).encode())}.unsigned"


def save(path, access_token):
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"tokens": {"access_token": access_token, "refresh_token": "refresh-0"}}))


def query(url):
    return dict(parse_qsl(urlsplit(url).query))


@pytest.fixture
def issuer():
    with Service(Reply({"access_token": token(3600), "refresh_token": "refresh-1"})) as service:
        yield service


@pytest.fixture
def auth(issuer, tmp_path):
    env = {"MOON_OPENAI_OAUTH_BASE_URL": issuer.url, "CODEX_HOME": str(tmp_path / "codex")}
    return CodexAuth(env, tmp_path / "moon")


@pytest.fixture
def paste(monkeypatch, capsys):
    """Answer the prompt with a template filled in from the address shown, whose query is returned."""

    def paste(template):
        shown = {}

        def readline():
            shown.update(query(next(word for word in capsys.readouterr().err.split() if "://" in word)))
            return template.format(**shown)

        monkeypatch.setattr("sys.stdin", SimpleNamespace(readline=readline))
        return shown

    return paste


@pytest.mark.parametrize("pasted", ["{redirect_uri}?code=c1&state={state}\r\n", " code=c1&state={state} "])
def test_a_headless_login_proves_the_verifier_and_stores_privately(auth, issuer, paste, pasted):
    shown = paste(pasted)
    login.log_in(auth, headless=True)

    form = issuer.requests[0].form
    assert (form["grant_type"], form["code"]) == ("authorization_code", "c1")
    assert base64url(hashlib.sha256(form["code_verifier"].encode()).digest()) == shown["code_challenge"]
    assert json.loads(auth.path.read_text())["tokens"]["account_id"] == "acct-1"
    assert stat.S_IMODE(auth.path.stat().st_mode) == 0o600
    assert stat.S_IMODE(auth.path.parent.stat().st_mode) == 0o700


@pytest.mark.parametrize("pasted", ["{redirect_uri}?code=c1&state=another", "c1", ""])
def test_an_answer_without_our_state_is_refused(auth, issuer, paste, pasted):
    paste(pasted)
    with pytest.raises(InputError, match="state"):
        login.log_in(auth, headless=True)
    assert not issuer.requests


def test_a_declined_login_says_so(auth, paste):
    paste("error=access_denied&state={state}")
    with pytest.raises(ProviderError, match="access_denied"):
        login.log_in(auth, headless=True)


def test_the_listener_waits_for_the_callback_with_our_state(auth):
    attempt = login.Attempt(auth)
    with login.Listener(("127.0.0.1", 0), attempt) as listener, ThreadPoolExecutor() as pool:
        answer = pool.submit(listener.wait, Deadline(20))
        callback = f"http://127.0.0.1:{listener.server_port}/auth/callback"
        assert httpx.get(f"{callback}?code=stale&state=another").status_code == 400
        assert httpx.get(f"{callback}?code=c1&state={attempt.state}").status_code == 200
        assert answer.result()["code"] == "c1"


def test_a_busy_port_falls_back_to_pasting(auth, paste):
    paste("code=c1&state={state}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        auth.env["MOON_OPENAI_OAUTH_CALLBACK_BIND_ADDR"] = f"127.0.0.1:{taken.getsockname()[1]}"
        assert login.log_in(auth, headless=False).refresh_token == "refresh-1"


def test_many_callers_renew_an_expiring_token_once(auth, issuer):
    save(auth.path, token(30))
    with ThreadPoolExecutor(4) as pool:
        renewed = list(pool.map(lambda _: auth.current(Deadline(20)), range(4)))
    assert all(tokens.fresh for tokens in renewed)
    assert [request.form["refresh_token"] for request in issuer.requests] == ["refresh-0"]


def test_the_refresh_token_is_kept_when_no_new_one_comes(auth, issuer):
    save(auth.path, token(-1))
    issuer.replies = [Reply({"access_token": "opaque", "expires_in": 600})]
    auth.current(Deadline(20))
    tokens = auth.current(Deadline(20))
    assert (tokens.access_token, tokens.refresh_token, tokens.account_id) == ("opaque", "refresh-0", "acct-1")
    assert len(issuer.requests) == 1


def test_a_failed_renewal_leaves_the_file_alone(auth, issuer):
    save(auth.path, token(-1))
    before = auth.path.read_bytes()
    issuer.replies = [Reply({"error": "invalid_grant"}, 400)]
    with pytest.raises(ProviderError, match="engine login"):
        auth.current(Deadline(20))
    assert auth.path.read_bytes() == before


def test_the_codex_clis_token_is_borrowed(auth, tmp_path):
    save(tmp_path / "codex/auth.json", borrowed := token(3600))
    assert auth.current(Deadline(20)).access_token == borrowed


def test_the_codex_clis_token_is_never_renewed(auth, issuer, tmp_path):
    save(tmp_path / "codex/auth.json", token(-1))
    with pytest.raises(ProviderError, match="not logged in"):
        auth.current(Deadline(20))
    assert not issuer.requests


def test_a_user_logs_in_from_the_shell_and_cleanses_with_codex(issuer, engine, monkeypatch):
    summary = "## Current Goal\n- Paint\n## Decisions\n- Green\n## Open Tasks\n- Buy brushes"
    events = [{"type": "response.output_text.delta", "delta": summary}, {"type": "response.completed"}]
    issuer.replies.append(Reply("".join(f"data: {json.dumps(event)}\n\n" for event in events)))
    monkeypatch.setenv("MOON_OPENAI_OAUTH_BASE_URL", issuer.url)
    monkeypatch.setenv("OPENAI_CODEX_BASE_URL", issuer.url)
    monkeypatch.setenv("MOON_CLEANSE_PROVIDER", "openai-codex")
    chat(engine, "Help me paint the fence.")

    with Popen([*PROGRAM, "login", "--headless"], stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as program:
        address = next(line for line in program.stderr if "://" in line)
        program.communicate(f"code=c1&state={query(address.strip())['state']}\n", timeout=60)

    assert program.returncode == 0
    assert report("cleanse")["data"]["method"] == "openai-codex:gpt-6-luna"
    assert issuer.requests[-1].headers["chatgpt-account-id"] == "acct-1"
