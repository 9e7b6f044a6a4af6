"""Choosing a model: error against size and against λ, a ranking of the families, and tests between fits."""
