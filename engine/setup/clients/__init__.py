"""Wiring the engine into Claude Code and Codex."""
