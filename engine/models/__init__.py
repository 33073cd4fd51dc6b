"""The models that the engine runs or calls."""
