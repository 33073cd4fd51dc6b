"""The OAuth code flow with PKCE, through the browser or by a pasted address."""

import base64
import hashlib
import secrets
import sys
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from engine.errors import InputError, ProviderError
from engine.models.llm.codex_auth import CodexAuth, Tokens
from engine.models.llm.model import Deadline

SCOPE = "openid profile email offline_access api.connectors.read api.connectors.invoke"
REDIRECT_URI = "http://localhost:1455/auth/callback"
BROWSER_WAIT_SECS = 300
EXCHANGE_SECS = 45


class Attempt:
    """One try at logging in, with the two secrets that tie the answer to it."""

    def __init__(self, auth: CodexAuth) -> None:
        self.auth = auth
        self.verifier = secrets.token_urlsafe(32)
        self.state = secrets.token_urlsafe(24)
        self.redirect_uri = auth.env.get("MOON_OPENAI_OAUTH_REDIRECT_URI") or REDIRECT_URI

    @property
    def url(self) -> str:
        digest = hashlib.sha256(self.verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self.auth.client_id,
            "redirect_uri": self.redirect_uri,
            "scope": SCOPE,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": self.state,
            "id_token_add_organizations": "true",
            "codex_cli_simplified_flow": "true",
        }
        return f"{self.auth.issuer}/oauth/authorize?{urlencode(query)}"

    def is_answered_by(self, answer: dict[str, str]) -> bool:
        return secrets.compare_digest(answer.get("state", "").encode(), self.state.encode())

    def finish(self, answer: dict[str, str]) -> Tokens:
        if not self.is_answered_by(answer):
            raise InputError("the state is missing or is another login's; paste this one's whole address")
        if not answer.get("code"):
            raise ProviderError(f"the login was declined ({answer.get('error', 'no code')[:40]!r})")
        return self.auth.redeem(answer["code"], self.verifier, self.redirect_uri, Deadline(EXCHANGE_SECS))


def log_in(auth: CodexAuth, headless: bool) -> Tokens:
    """Lead a person through the login, talking on stderr, and store the tokens."""
    attempt = Attempt(auth)
    listener = None if headless else _listen(attempt)
    _say(f"Open this address to log in:\n\n{attempt.url}\n")
    if listener is None:
        _say("Then paste the address your browser ends up at (the page itself will not load):")
        return attempt.finish(_parameters(sys.stdin.readline()))
    with listener:
        webbrowser.open(attempt.url)
        return attempt.finish(listener.wait(Deadline(BROWSER_WAIT_SECS)))


class Listener(HTTPServer):
    def __init__(self, address: tuple[str, int], attempt: Attempt) -> None:
        super().__init__(address, Callback)
        self.attempt = attempt
        self.answer: dict[str, str] = {}

    def wait(self, deadline: Deadline) -> dict[str, str]:
        while not self.answer:
            self.timeout = deadline.remaining
            if not self.timeout:
                raise ProviderError("the browser did not come back in time; try --headless")
            self.handle_request()
        return self.answer


class Callback(BaseHTTPRequestHandler):
    server: Listener
    timeout = 5  # browsers open spare connections and send nothing on them

    def do_GET(self) -> None:
        answer = _parameters(self.path)
        if not self.server.attempt.is_answered_by(answer):
            self.send_error(HTTPStatus.BAD_REQUEST, "This is not the login in progress")
            return
        self.server.answer = answer
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this tab and go back to the terminal.\n")

    def log_message(self, format: str, *args: object) -> None:
        """Stay silent: the request line holds the code."""


def _listen(attempt: Attempt) -> Listener | None:
    address = attempt.auth.env.get("MOON_OPENAI_OAUTH_CALLBACK_BIND_ADDR") or "127.0.0.1:1455"
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal():
        raise InputError(f"MOON_OPENAI_OAUTH_CALLBACK_BIND_ADDR is {address!r}; write it as HOST:PORT")
    try:
        return Listener((host, int(port)), attempt)
    except OSError as error:
        _say(f"Cannot listen on {address}: {error.strerror}.")
        return None


def _parameters(address: str) -> dict[str, str]:
    """Of a redirect address, or of its query string alone."""
    address = address.strip().strip("'\"")
    return dict(parse_qsl(urlsplit(address).query or address))


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
