"""Maintenance: its cycle, who runs it, and when."""
