"""Gauss–Legendre quadrature."""

from functools import cache

import numpy as np

from core.arrays import Floats


def gauss_legendre(edges: Floats, order: int) -> tuple[Floats, Floats]:
    """The places and weights of a rule with so many nodes between each edge and the next."""
    nodes, weights = _rule(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


@cache
def _rule(order: int) -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(order)
