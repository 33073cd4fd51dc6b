"""Wiring the engine into OpenClaw, and taking it out again."""
