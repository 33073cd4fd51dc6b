"""What the trust tests share."""

import json

from tests.support import OWNER, message, stored_bytes


def holds(folder, word):
    """Whether any byte under a folder spells the word, in any letter case."""
    return word.lower().encode() in stored_bytes(folder).lower()


def turn(engine, prompt, *replies, session="s1", key=None, sender=OWNER):
    """Records one turn a second after the last. A reply is text, or (tool, arguments, result)."""
    engine.runtime.clock.advance(seconds=1)
    at = engine.store.now()
    messages = [message("user", prompt, at, **{"__openclaw": sender})]
    for reply in replies:
        at += 2
        if isinstance(reply, str):
            messages.append(message("assistant", reply, at))
            continue
        tool, arguments, result = reply
        call = {"type": "toolCall", "id": f"c{at}", "name": tool, "arguments": arguments}
        messages.append(message("assistant", [call], at))
        messages.append(message("toolResult", result, at + 1, toolCallId=f"c{at}", toolName=tool))
    assert engine.record(messages=messages, session_id=session, session_key=key).ok
    return messages


def texts(engine):
    return [text for (text,) in rows(engine, "SELECT text FROM messages WHERE NOT forgotten ORDER BY id")]


def rows(engine, query):
    engine.store.flush()
    return engine.store.connection.execute(query).fetchall()


def transcript(path, messages):
    path.write_text("".join(json.dumps({"type": "message", "message": each}) + "\n" for each in messages))
    return path
