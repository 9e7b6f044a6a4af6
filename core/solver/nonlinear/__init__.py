"""Least squares for formulas that are not linear in their parameters, with no starting values."""
