"""Claude Code and Codex: wiring them in, and what their hooks say."""
