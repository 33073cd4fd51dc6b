from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from engine.context import Context
from engine.providers.codex_auth import CodexAuth
from engine.providers.login import log_in
from engine.registry import command
from engine.report import Result


@dataclass
class LoggedIn(Result):
    provider: str
    path: Path

    def show(self) -> list[str]:
        return [f"Logged in. The login is kept in {self.path}."]


@command("Set-up", "login --provider openai-codex --headless", only="cli")
def login(
    context: Context,
    provider: Annotated[Literal["openai-codex", "codex"], "The service to log in to."] = "openai-codex",
    headless: Annotated[bool, "Print the address and read the answer, with no browser here."] = False,
) -> LoggedIn:
    """Log in to OpenAI Codex, so that summaries and synthesis can use a ChatGPT plan."""
    auth = CodexAuth(context.settings.env, context.settings.home)
    log_in(auth, headless)
    return LoggedIn("openai-codex", auth.path, details=[f"login.auth_store={auth.path}"])
