"""Passages, their keywords and their vectors."""
