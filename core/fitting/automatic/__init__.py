"""Settings found from the data: λ, the Bayesian widths, the period, and the centres and their width."""
