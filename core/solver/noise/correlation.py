"""Noise that runs together along x, fitted by REML to the cosine transform of the residuals (Whittle's method).

The transform makes stationary noise all but independent, with its spectrum for variances.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from core.arrays import Floats
from core.records import Record
from core.solver.noise.likelihood import CLEAR, PER_PARAMETER, Candidates, WeightedFit

_CORNERS = 40  # how many are tried for AR(1); a third as many with white noise added
_HIGHEST_CORNER = 5.0  # that of a correlation of 0.04 between neighbours
_CROSSOVERS = 8  # how many frequencies are tried at which white noise takes over
_MOST_ROUNDS = 6


def cosine_transform(values: Floats) -> Floats:
    """The orthonormal DCT-II, down the first axis."""
    count = len(values)
    turns = np.exp(-0.5j * np.pi * np.arange(count) / count) / np.sqrt(2 * count)
    turns[0] /= np.sqrt(2)
    mirrored = np.fft.rfft(np.concatenate([values, values[::-1]]), axis=0)[:count]
    return np.asarray((mirrored.T * turns).real.T)


class NoiseSpectrum(Record, eq=False):
    variances: Floats  # at each frequency of the transform
    gradients: Floats  # of their logarithms in the parameters
    slack: Floats  # the share of each frequency that the curve leaves to the residuals
    score: float  # the log-likelihood gained over white noise, less the handicap
    white: WeightedFit


def fit_spectrum(design: Floats, residuals: Floats) -> NoiseSpectrum:
    """The likeliest of (corner² + ω²)^−order + white: AR(1), or that or a smoother drift under white noise."""
    count = len(residuals)
    transformed = cosine_transform(np.column_stack([design, residuals]))
    design, residuals = transformed[:, :-1], transformed[:, -1]
    squared = (2 * np.sin(np.pi / 2 * np.arange(count) / count)) ** 2
    corner, order, white = _candidates(count).T[:, :, None]
    spectra = np.reciprocal(corner**2 + squared)
    np.square(spectra, out=spectra, where=order == 2)
    spectra += white
    handicaps = CLEAR + PER_PARAMETER * (2 * (white > 0) + (order > 1))[:, 0]

    fit = plain = WeightedFit.of(design, residuals, np.ones(count))
    chosen, candidates = -1, Candidates.of(spectra)
    for _ in range(_MOST_ROUNDS):
        best = int(np.argmax(candidates.log_likelihoods(fit.residuals**2, fit.slack) - handicaps))
        if best == chosen:
            break
        chosen, fit = best, WeightedFit.of(design, residuals, spectra[best])
    share = (corner[chosen] ** 2 + squared) ** -order[chosen] / spectra[chosen]
    gradients = np.stack([share, 1 - share, share * corner[chosen] ** 2 / (corner[chosen] ** 2 + squared)], axis=1)
    score = fit.log_likelihood - plain.log_likelihood - handicaps[chosen]
    return NoiseSpectrum(fit.factor * spectra[chosen], gradients, fit.slack, float(score), plain)


@lru_cache(maxsize=16)
def _candidates(count: int) -> Floats:
    """Rows of corner, order and white. The lowest corner is that of noise that wanders over the whole range."""
    corners = np.geomspace(2 / count, _HIGHEST_CORNER, _CORNERS)
    crossovers = np.geomspace(2 * np.pi / count, 2, _CROSSOVERS)
    rows = [(corner, order, 0.0) for corner in corners for order in (1, 2) if order == 1 or corner < 1]
    rows += [
        (corner, order, (corner**2 + crossover**2) ** -order)
        for corner in corners[::3]
        for order in (1, 2)
        for crossover in crossovers[crossovers > corner]
    ]
    return np.array(rows)
