"""What touches OpenClaw's configuration or the operating system."""
