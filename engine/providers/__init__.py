"""Language models over HTTP, and logging in to them."""
