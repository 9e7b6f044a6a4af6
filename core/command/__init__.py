"""The `tugfit fit` command, and the options that it shares with the window."""
