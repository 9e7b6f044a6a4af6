"""Reading the curve: y from x, and x from y."""
