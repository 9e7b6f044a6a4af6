"""Several series in one table. Each is an ordinary document with an ordinary result."""
