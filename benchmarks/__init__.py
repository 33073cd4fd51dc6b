"""Measurements of recall, speed and size. Run them with `python -m benchmarks`."""
