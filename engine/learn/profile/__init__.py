"""What holds about the owner: their own lasting statements, found by meaning."""
