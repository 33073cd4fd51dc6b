"""Finding credentials in text: by a known format, or by weighing each value that stands near a label."""
