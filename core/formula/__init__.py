"""Formulas: their trees, and how they are read and written."""
