"""Noise as laboratories produce it, each of unit SD."""

import numpy as np
from scipy import signal

STANDARDS = np.array([1.0, 2, 5, 10, 20, 50, 100, 200, 500, 1000])


def white(random, count):
    return random.standard_normal(count)


def autoregressive(random, count, correlation):
    """AR(1), long after its start."""
    shocks = random.standard_normal(count + 300)
    return signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], shocks)[300:]


def drifting(random, count):
    """A slow drift under as much white noise."""
    return (autoregressive(random, count, 0.95) + random.standard_normal(count)) / np.sqrt(2)
