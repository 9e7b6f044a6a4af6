"""One model of the noise: its size along x, its correlation, and its outliers."""
