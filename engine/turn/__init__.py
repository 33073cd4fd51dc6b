"""One turn: compact if it is due, build the packet, and place it in the window."""
