"""Past conversations, read from where other programs keep them."""
