"""Finding credentials in text: by a known format, or by a label beside a value that could be one."""
