"""Which points are unusual: their influence, and the outlier test."""
