"""Markdown in and out: documents, facts, lessons, session state and the daily log."""
