"""What each recent preview was asked, so that its token alone can confirm it. Any forget deletes them all."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from engine.common.files import write_atomically
from engine.forget.find.target import ForgetRequest

_FOLDER = "previews"
_LIFETIME_SECS = 24 * 3600


def save_preview(home: Path, token: str, request: ForgetRequest) -> None:
    """On a full disk nothing is saved, and the token then needs its target named again."""
    with suppress(OSError):
        (home / _FOLDER).mkdir(mode=0o700, exist_ok=True)
        for file in (home / _FOLDER).iterdir():
            if time.time() - file.stat().st_mtime > _LIFETIME_SECS:
                file.unlink()
        write_atomically(home / _FOLDER / token, msgspec.json.encode(request))


def previewed(home: Path, token: str) -> ForgetRequest | None:
    file = home / _FOLDER / token
    if not re.fullmatch("[0-9a-f]{12}", token) or not file.is_file():
        return None
    return msgspec.json.decode(file.read_bytes(), type=ForgetRequest)


def clear_previews(home: Path) -> None:
    shutil.rmtree(home / _FOLDER, ignore_errors=True)
