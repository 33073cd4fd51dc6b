"""Markdown in and out: documents, facts, lessons, session state, daily log, janitor."""
