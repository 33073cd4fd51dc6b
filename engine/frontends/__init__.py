"""The ways in. Each passes a request to `invoke`, and none has logic of its own."""
