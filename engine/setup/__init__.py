"""What touches a host's configuration, the operating system, or the home as a whole."""
