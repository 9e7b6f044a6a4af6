"""A fit as text to take away: equations, code, tables and the report."""
