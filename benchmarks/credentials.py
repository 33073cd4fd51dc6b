"""How many credentials are redacted, and how much ordinary text is changed."""

import re
from pathlib import Path

from benchmarks.suite import Options, Table
from engine.text.redact import redact

_MARKED = re.compile("⟦(.*?)⟧", re.DOTALL)


def examples(half: str) -> list[tuple[str, list[str]]]:
    """Each text, with the credentials in it."""
    lines = (Path(__file__).parent / "data" / f"credentials-{half}.txt").read_text("utf-8").splitlines()
    marked = [line.replace("↵", "\n") for line in lines[2:]]
    return [(_MARKED.sub(r"\1", text), _MARKED.findall(text)) for text in marked]


def mistakes(half: str) -> tuple[list[str], list[str]]:
    """The texts that keep a credential, and those without one that are changed."""
    kept = [text for text, secrets in examples(half) if any(secret in redact(text) for secret in secrets)]
    return kept, [text for text, secrets in examples(half) if not secrets and redact(text) != text]


def run(_options: Options) -> list[Table]:
    rows = []
    for half in ("dev", "test"):
        (kept, changed), held = mistakes(half), [bool(secrets) for _, secrets in examples(half)]
        real, harmless = held.count(True), held.count(False)
        rows.append([half, real, 1 - len(kept) / real, harmless, len(changed) / harmless])
    return [Table("Redaction", ["half", "credentials", "caught", "look-alikes", "changed"], rows)]
