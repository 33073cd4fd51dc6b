"""Forgetting. What is certain is erased, and what is only alike is listed for the owner."""
