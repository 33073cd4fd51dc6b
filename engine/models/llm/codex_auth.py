"""Codex tokens: where they are found, how they are renewed, and the owner-only file that keeps them."""

import base64
import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx
from filelock import FileLock, Timeout

from engine.common.files import write_atomically
from engine.errors import ProviderError
from engine.models.llm.model import Deadline
from engine.models.llm.transport import post

CLIENT_ID = "app_EMoamEEZ73f0CkXaXp7hrann"  # the Codex CLI's public client
RENEW_EARLY_SECS = 60
DEFAULT_LIFETIME_SECS = 3600
LOGIN_HINT = "run `engine login --provider openai-codex`"


@dataclass(frozen=True, repr=False)
class Tokens:
    access_token: str
    refresh_token: str = ""
    id_token: str = ""
    account_id: str = ""
    expires_at: float = 0.0  # epoch seconds

    @property
    def fresh(self) -> bool:
        return time.time() < self.expires_at - RENEW_EARLY_SECS


class CodexAuth:
    def __init__(self, env: Mapping[str, str], home: Path) -> None:
        self.env = env
        self.path = home / "auth" / "openai-codex.json"
        self.issuer = (env.get("MOON_OPENAI_OAUTH_BASE_URL") or "https://auth.openai.com").rstrip("/")
        self.client_id = env.get("MOON_OPENAI_OAUTH_CLIENT_ID") or CLIENT_ID

    def current(self, deadline: Deadline) -> Tokens:
        """The variable's token, else our own, else the Codex CLI's, which is not ours to renew."""
        if token := self.env.get("OPENAI_OAUTH_TOKEN", "").strip():
            return Tokens(token, account_id=_account_id(token))
        if self.path.exists():
            tokens = _load(self.path)
            return tokens if tokens.fresh else self._renew(deadline)
        borrowed = Path(self.env.get("CODEX_HOME") or "~/.codex").expanduser() / "auth.json"
        if borrowed.exists() and (tokens := _load(borrowed)).fresh:
            return tokens
        raise ProviderError(f"not logged in; {LOGIN_HINT}")

    def redeem(self, code: str, verifier: str, redirect_uri: str, deadline: Deadline) -> Tokens:
        """Exchange an authorization code for tokens, and keep them."""
        grant = {"code": code, "code_verifier": verifier, "redirect_uri": redirect_uri}
        tokens = self._request("authorization_code", grant, deadline)
        with self._lock(deadline):
            return self._save(tokens)

    def _renew(self, deadline: Deadline) -> Tokens:
        # A refresh token works once, so whoever gets the lock second must use the first one's result.
        try:
            with self._lock(deadline):
                old = _load(self.path)
                if old.fresh:
                    return old
                new = self._request("refresh_token", {"refresh_token": old.refresh_token}, deadline)
                return self._save(
                    replace(old, **{name: value for name, value in asdict(new).items() if value})
                )
        except Timeout:
            raise ProviderError("timed out while another process renewed the login") from None
        except (OSError, ProviderError) as error:
            raise ProviderError(f"the login could not be renewed: {error}; {LOGIN_HINT}") from None

    def _request(self, grant_type: str, grant: dict[str, str], deadline: Deadline) -> Tokens:
        form = {"grant_type": grant_type, "client_id": self.client_id, **grant}
        return post(f"{self.issuer}/oauth/token", _read_grant, deadline, data=form)

    def _lock(self, deadline: Deadline) -> FileLock:
        self.path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)  # the home, on a first run
        self.path.parent.mkdir(exist_ok=True)
        self.path.parent.chmod(0o700)
        return FileLock(self.path.with_suffix(".lock"), timeout=deadline.remaining, mode=0o600)

    def _save(self, tokens: Tokens) -> Tokens:
        fields = asdict(tokens)
        document = {
            "auth_mode": "chatgpt",
            "last_refresh": datetime.now(UTC).isoformat(timespec="seconds"),
            "expires_at": fields.pop("expires_at"),
            "tokens": fields,
        }
        write_atomically(self.path, json.dumps(document, indent=2).encode())
        self.path.chmod(0o600)  # even if an earlier file was open to others
        return tokens


def _read_grant(response: httpx.Response) -> Tokens:
    grant = response.json()
    return _tokens(grant, time.time() + float(grant.get("expires_in") or DEFAULT_LIFETIME_SECS))


def _load(path: Path) -> Tokens:
    try:
        document = json.loads(path.read_bytes())
        expires_at = document.get("expires_at") or path.stat().st_mtime + DEFAULT_LIFETIME_SECS
        return _tokens(document["tokens"], expires_at)
    except (AttributeError, LookupError, OSError, TypeError, ValueError):
        raise ProviderError(f"{path} holds no usable login; {LOGIN_HINT}") from None


def _tokens(fields: dict[str, Any], assumed_expiry: float) -> Tokens:
    access, refresh, identity = (
        fields["access_token"],
        fields.get("refresh_token"),
        fields.get("id_token") or "",
    )
    account = fields.get("account_id") or _account_id(access) or _account_id(identity)
    return Tokens(access, refresh or "", identity, account, float(_claims(access).get("exp", assumed_expiry)))


def _account_id(token: str) -> str:
    return str(_claims(token).get("https://api.openai.com/auth", {}).get("chatgpt_account_id", ""))


def _claims(token: str) -> dict[str, Any]:
    """A JWT's payload, unverified: it only tells us when to renew. An opaque token has none."""
    try:
        return dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    except (IndexError, TypeError, ValueError):
        return {}
