"""The memory browser: one more front end over the commands, with no logic of its own."""
