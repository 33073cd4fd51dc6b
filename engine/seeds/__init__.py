"""What exists only for those who come from Moon or Mars."""
