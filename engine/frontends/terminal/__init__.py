"""The command line, generated from the commands' own declarations."""
