"""From conversations to daily files and lasting facts."""
