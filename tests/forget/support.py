"""What the tests of forgetting share."""

import json

from engine.store.models import ServedPacket

CODE = "XK4471902"
FACT = f"My passport number is {CODE}"


def write(workspace, path, text):
    file = workspace / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def carry(engine, ref, text, *, session, **others):
    """Logs a packet that carried some lines to a session, whatever ranking would have chosen."""
    lines = {ref: text, **others}
    with engine.store.writing():
        ServedPacket.create(
            ref=f"p{ServedPacket.select().count():010x}",
            agent="main",
            audience="owner",
            session=session,
            at=engine.store.now(),
            method="hybrid",
            elapsed_ms=1,
            query="",
            refs=json.dumps([f"{each}#1f" for each in lines]),
            text="\n".join(f"- [{each}] {line}" for each, line in lines.items()),
            candidates="[]",
        )


def listed(preview, words):
    """The refs of what a preview lists that shows these words."""
    return [each.ref for each in preview.related if words in each.text]
