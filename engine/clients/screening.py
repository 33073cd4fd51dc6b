"""Which events are worth sending to the engine. It runs before every hook, so it imports little."""

import os

OPENCLAW_VARIABLES = ("OPENCLAW_CLI", "OPENCLAW_MCP_TOKEN")
# Nearly every failure has one of these in its output. A pipe hides the exit status, and Codex gives none.
_TROUBLE: tuple[str, ...] = ("err", "fail", "fatal", "exception", "panic", "not found", "no such", "denied")
_TROUBLE += ("cannot", "can't", "refused", "invalid", "unknown")
_OUTPUT_CHARS = 20_000


def is_run_by_openclaw() -> bool:
    """Whoever speaks then may be a guest, and the plugin already records and recalls for that chat."""
    return any(map(os.environ.get, OPENCLAW_VARIABLES))


def screened(event: dict[str, object]) -> dict[str, object] | None:
    """Gives the event as the engine needs it, or None if there is nothing to do."""
    if is_run_by_openclaw():
        return None
    event = dict(event)
    if began_in := os.environ.get("CLAUDE_PROJECT_DIR"):  # `cwd` follows the model's `cd`
        event["cwd"] = began_in
    if event.get("hook_event_name") in ("PostToolUse", "PostToolUseFailure"):
        given = event.pop("tool_response", "") or event.get("error", "")
        output = f"{given.get('stdout')}\n{given.get('stderr')}" if isinstance(given, dict) else str(given)
        if "error" not in event and not any(map(output.lower().__contains__, _TROUBLE)):
            return None
        is_long = len(output) > 2 * _OUTPUT_CHARS
        event["error"] = f"{output[:_OUTPUT_CHARS]}\n{output[-_OUTPUT_CHARS:]}" if is_long else output
    return event
