"""Conversations: recording, projecting and compacting them."""
