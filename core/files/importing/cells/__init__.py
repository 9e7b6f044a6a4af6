"""What one cell says: numbers, units, dates and times."""
