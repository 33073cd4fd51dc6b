"""The maintenance lane: its cycle, who runs it, and when."""
