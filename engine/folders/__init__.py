"""Folders of notes that are searched and never written: a vault, a docs folder, the host's extra paths."""
