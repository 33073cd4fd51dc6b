"""Keeping the database in step with a workspace's files."""
