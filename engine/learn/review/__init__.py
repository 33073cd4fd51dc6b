"""Tidying notes: topics, findings and skills."""
