"""Changing a workspace's files, all through `changes.change`."""
