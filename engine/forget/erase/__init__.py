"""Carrying a forget out, and seeing that it stays so."""
