"""Keeping a long session within its window, without loss."""
