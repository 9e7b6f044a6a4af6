"""Numbers, equations and results as text."""
