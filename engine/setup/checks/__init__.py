"""Whether the home, the hosts and the workspaces are in order."""
