"""The settings in force, as they may be shown: keys are masked."""

import re
from dataclasses import asdict

from engine.settings import SECTIONS, Settings
from engine.text.redact import redact

_OURS = re.compile(r"(?:MOON|OPENCLAW|OPENAI|ANTHROPIC|GEMINI|GOOGLE_API|DEEPSEEK|AI|LLM|CODEX|HF|QMD)_")
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_SHOWN_CHARS = 4
_SHORTEST_HINTED = 20  # the end of a shorter secret would give too much of it away


def values(settings: Settings) -> dict[str, object]:
    return {
        f"{section}.{key}": value
        for section in SECTIONS
        for key, value in asdict(getattr(settings, section)).items()
    }


def variables(settings: Settings) -> dict[str, str]:
    names = sorted(filter(_OURS.match, settings.env))
    return {
        name: _masked(settings.env[name]) if is_secret(name) else redact(settings.env[name]) for name in names
    }


def keys(settings: Settings) -> dict[str, str]:
    return {name: value for name, value in variables(settings).items() if is_secret(name)}


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name))


def _masked(secret: str) -> str:
    return "****" + (secret[-_SHOWN_CHARS:] if len(secret) >= _SHORTEST_HINTED else "")
