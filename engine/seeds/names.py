"""The earlier systems' names, which go on working and are kept out of the way."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from engine.common.declared import flag_of
from engine.errors import NotFound
from engine.store.database import Store
from engine.store.models import Session

# These parameters work under their earlier names, and as Moon's flags with one dash.
_RENAMED = {"guild": "circle", "force_cleanse": "compact", "cleanse_wait_secs": "compact_wait_secs"}
_MODES = {"norm": "daily", "syns": "facts"}
_SINGLE_DASH = ("mode", "file", "query")
IDLE_FLAGS = ("--allow-out-of-bounds", "--replay-has-compaction-summary", "--watcher-trigger")  # no effect
UNLISTED = ("circle", "name", "tier")  # the parameters that help and the reference leave out

# Moon's scripts read what these commands did from key=value lines.
_WITH_KEYS = re.compile("assemble|cleanse|context-engine|distill|embed|login|project|rebuild|record")
_VALUE_CHARS = 240

# Moon's collections, which here are filters over passages.
LIBRARY = "history_lib"
_HOT = "history_hot_"


def as_named_now(arguments: Mapping[str, object]) -> dict[str, object]:
    now = {_RENAMED.get(name, name): it for name, it in arguments.items() if flag_of(name) not in IDLE_FLAGS}
    if mode := _MODES.get(str(now.get("mode")).strip().lower()):
        now["mode"] = mode
    return now


def earlier_flags(parameter: str) -> list[str]:
    renamed = [flag_of(earlier) for earlier, now in _RENAMED.items() if now == parameter]
    return [f"-{parameter}"] if parameter in _SINGLE_DASH else renamed


def with_moons_details(report: dict[str, Any]) -> dict[str, Any]:
    """Adds the key=value lines to a report's details."""
    pairs = _pairs(report["command"], report["data"]) if report["data"] else ()
    lines = (f"{key}={' '.join(str(value).split())[:_VALUE_CHARS]}" for key, value in pairs)
    return report | {"details": [*report["details"], *(it for it in lines if it not in report["details"])]}


def _pairs(command: str, data: dict[str, Any]) -> Iterator[tuple[str, object]]:
    if command == "recall":
        yield from {"recall.method": data["method"], "recall.result_count": len(data["hits"])}.items()
        for number, hit in enumerate(data["hits"], 1):
            shown = {"score": hit["score"], "source": hit["ref"], "text": hit["raw_excerpt"]}
            yield from ((f"hit[{number}].{name}", value) for name, value in shown.items())
    elif command == "watch":
        yield from ((step["name"], step["detail"] or "nothing to do") for step in data["steps"] if step["ok"])
    elif _WITH_KEYS.fullmatch(command):
        for name, value in _as_moon_has_it(command, data).items():
            if value not in (None, "") and not isinstance(value, dict | bool):
                yield f"{command.replace('-', '_')}.{name}", len(value) if isinstance(value, list) else value


def _as_moon_has_it(command: str, data: dict[str, Any]) -> dict[str, Any]:
    if command == "context-engine":
        return {
            "cleanse_reason": data["compaction"]["reason"],
            "packet_ref": data["ref"] if data["packet"] else "none",
            "packet_candidate_count": data["packet"].count("\n- ["),
        }
    if command == "assemble":
        return {"method": data["method"], "packet_chars": len(data["packet"])}
    return {"auth_store" if name == "path" else name: it for name, it in data.items() if name != "summary"}


def hot_collection(session_name: str) -> str:
    return _HOT + re.sub(r"[^\w-]", "-", session_name.lower())


def session_exported_as(file: Path) -> str:
    """The file is mlib/<session>.md or mds/<its collection>/session.md."""
    return file.parent.name.removeprefix(_HOT) if file.stem == "session" else file.stem


def threads_in(store: Store, agent: str, collection: str | None) -> list[int] | None:
    """None stands for everything, notes included."""
    if collection is None:
        return None
    with store.reading():
        sessions = Session.select().filter(agent=agent)
        named = [each.id for each in sessions if hot_collection(each.name) == collection.lower()]
    if not named and collection != LIBRARY:
        raise NotFound(f"no collection is named {collection!r}; use {LIBRARY} or {_HOT}<session id>")
    return [row[0] for row in store.query("index/collection", agent=agent, session_ids=named or None)]
