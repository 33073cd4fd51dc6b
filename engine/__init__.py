"""A memory and context engine for OpenClaw agents."""
