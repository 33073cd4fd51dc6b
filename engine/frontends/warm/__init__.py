"""One engine per home stays up behind a local socket, so that hooks, MCP and searches need not load one."""
