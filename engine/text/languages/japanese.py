"""Japanese."""

STOP_CHARACTERS = "は が の を に で と か す ま た"
