"""The Bayesian evidence for the prior Γβ ~ N(0, S²I) and noise N, which act as λ = N²/S² (MacKay 1992).

Directions that Γ leaves free have a flat prior of unit density.
"""

import math

import numpy as np

from core.arrays import EPSILON, Floats
from core.solver.problem import Problem
from core.solver.ridge import ridge_range
from core.solver.search import rounded, scan

_PRECISE_DATA = 1e-24  # widens the range of λ to noise of 12 digits less
_ALL_NOISE = 100  # times the sum of y²: a noise variance that no data call for
_DIGITS = 5


def log_evidence(problem: Problem, ridges: Floats, variances: Floats) -> Floats:
    """For each λ and noise variance, both for the weights as given."""
    spectrum, triangle = problem.spectrum, problem.triangle
    misfit = spectrum.penalised_sse(ridges)
    occam = -np.log(spectrum.lost(ridges)).sum(axis=0) + 2 * spectrum.free_log_size
    points = (triangle.count - spectrum.free) * np.log(math.tau * variances) - triangle.log_weight
    return np.asarray(-(points + occam + misfit / variances) / 2)


def likeliest_variances(problem: Problem, ridges: Floats) -> Floats:
    """Of the noise, for each λ."""
    spectrum = problem.spectrum
    misfit = spectrum.penalised_sse(ridges)
    least = (EPSILON * _size_of_y(problem)) ** 2
    return np.asarray(np.maximum(misfit / max(problem.triangle.count - spectrum.free, 1), least))


def _size_of_y(problem: Problem) -> float:
    return float(np.hypot.reduce(problem.triangle.r[:, -1])) or abs(problem.triangle.offset) or 1.0


def best_widths(problem: Problem, prior: float | None, noise: float | None) -> tuple[float, float, str]:
    """The prior SD and noise SD, each as given or of greatest evidence, and a note if they call for one."""
    spectrum, unit = problem.spectrum, problem.weight_unit
    if prior and noise:
        return prior, noise, ""

    def variances(ridges: Floats) -> Floats:
        if noise:
            return np.full(len(ridges), noise**2 * unit)
        if prior:
            return ridges * prior**2
        return likeliest_variances(problem, ridges)

    low, high = ridge_range(problem)
    # Precise data call for a λ far below any that would matter to the curve, unless the model can interpolate.
    low *= _PRECISE_DATA if problem.rank < problem.triangle.count else 1
    if prior:
        size, triangle = _size_of_y(problem), problem.triangle
        low = (EPSILON * size) ** 2 / prior**2
        high = _ALL_NOISE * (size**2 + triangle.weight * triangle.offset**2) / prior**2
    ridge, at_end = scan(lambda r: -log_evidence(problem, r, variances(r)), low, high, steps=200, zooms=4)
    variance = float(variances(np.array([ridge]))[0])
    note = "The evidence is greatest at the end of its range, so the data say little about the widths."
    return (
        prior or rounded(math.sqrt(variance / ridge), _DIGITS),
        noise or rounded(math.sqrt(variance / unit), _DIGITS),
        note if at_end and spectrum.sizes.size else "",
    )
