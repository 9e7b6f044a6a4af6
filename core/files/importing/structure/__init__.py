"""Where the tables are in a text: its separator, their lines and their headers."""
