"""The strongest tones in unevenly spaced points, by a fast Fourier transform of their residuals on a fine grid.

Frequencies are counted in cycles over the range of x.
"""

from __future__ import annotations

import math

import numpy as np

from core.arrays import Floats, Rows
from core.records import Record, replace
from core.solver.basis import Span
from core.solver.chebyshev import Chebyshev
from core.solver.problem import least_squares
from core.solver.robust.noise_floor import interquartile_range
from core.solver.sample import Sample

_MOST_CYCLES = 2**19  # bounds the transform's memory
_FINE_UP_TO = 20_000  # cycles; beyond them the grid and the padding are coarser, for the same reason
_LATTICE_JITTER = 0.15  # of a step; times that keep within it are taken as evenly spaced
_MOST_GAPS = 5000  # enough to recognise a lattice
_TREND_POINTS = 20_000  # enough to fix a trend of a few terms
_WILD = 10  # interquartile ranges from the median; points beyond cannot be left in even the first trend
_WEAKEST_PEAK = 1 / 20  # of the strongest power
_FEW_POINTS = 100  # with fewer, aliases are as strong as the true tone, and more peaks have to be tried
_PEAKS_AMONG_FEW, _PEAKS = 24, 8
_PROMINENT, _PROMINENCE = 3, 10  # so many more are tried if they are so many times the median power of their octave
_FIRST_OCTAVE = 4  # cycles; slower octaves hold too few frequencies for a median
_WINSORISING_ROUNDS = 3


def resolvable_cycles(sample: Sample, length: float) -> tuple[int, float]:
    """The number of distinct x, and the most cycles over their range that they can tell from fewer."""
    gaps = np.diff(np.sort(sample.used().x[0]))
    gaps = gaps[gaps > length * 1e-12]
    if not gaps.size:
        return 1, 1.0
    some = gaps[:: len(gaps) // _MOST_GAPS + 1]
    steps = some / some.min()
    # On a lattice nothing beyond its Nyquist frequency can be seen. Uneven times see further.
    on_lattice = np.abs(steps - np.rint(steps)).max() < _LATTICE_JITTER
    uneven = max(length / np.median(some) / 2, 2 * len(gaps), min(10 * len(gaps), 1000))
    lattice = length / float(np.median(some / np.rint(steps))) / 2
    return len(gaps) + 1, min(lattice if on_lattice else np.inf, float(uneven), _MOST_CYCLES)


class WinsorisedTrend(Record, eq=False):
    """A polynomial trend, and a limit on the distance from it, so that wild points do not add power everywhere."""

    basis: Chebyshev
    coefficients: Floats
    limit: float

    @classmethod
    def of(cls, sample: Sample, span: Span, degree: int, width: float) -> WinsorisedTrend:
        """The limit is `width` times the distance that three quarters of the points keep within."""
        basis, few = Chebyshev((span,), degree), sample.subset(_TREND_POINTS)
        middle, far = np.median(few.y), _WILD * interquartile_range(few.y) or np.inf
        clipped = replace(few, y=np.clip(few.y, middle - far, middle + far))
        for _ in range(_WINSORISING_ROUNDS):
            coefficients = least_squares(basis, clipped).coefficients
            distances = np.abs(few.y - basis.combined(few.x, coefficients))
            trend = cls(basis, coefficients, float(width * np.quantile(distances, 0.75, method="lower")) or np.inf)
            clipped = trend.winsorise(few)
        return trend

    def winsorise(self, points: Sample) -> Sample:
        level = self.basis.combined(points.x, self.coefficients)
        return replace(points, y=np.clip(points.y, level - self.limit, level + self.limit))

    def residuals(self, points: Sample) -> Floats:
        return np.asarray(np.clip(points.y - self.basis.combined(points.x, self.coefficients), -self.limit, self.limit))


def strongest_tones(sample: Sample, trend: WinsorisedTrend, fastest: float) -> tuple[list[float], float]:
    """The periodogram's highest and most prominent peaks, and the share of the variance that the first explains."""
    span = trend.basis.spans[0]
    padding, cells_per_cycle = (8, 8) if fastest < _FINE_UP_TO else (2, 4)
    length = 2 ** math.ceil(math.log2(fastest * padding * cells_per_cycle))
    series, weight, squares = np.zeros(length // padding + 1), 0.0, 0.0
    for block in sample.used_blocks():
        residual = trend.residuals(block)
        cells = np.rint((span.unit(block.x[0]) + 1) * (length / padding / 2)).astype(np.intp)
        np.add.at(series, cells, block.w * residual)
        weight, squares = weight + block.w.sum(), squares + float(block.w @ residual**2)
    series = (series * (length / (math.sqrt(weight * squares) or 1))).astype(np.float32)
    # With no `norm` NumPy would go through double precision, and take twice as long.
    power = 2 * np.abs(np.fft.rfft(series, length, norm="forward")[: int(fastest * padding) + 2]) ** 2
    inner = power[1:-1]
    tops = np.flatnonzero((inner >= power[:-2]) & (inner > power[2:])) + 1
    count = _PEAKS_AMONG_FEW if sample.count < _FEW_POINTS else _PEAKS
    strong = tops[power[tops] > power.max() * _WEAKEST_PEAK]
    strongest = strong[np.argsort(-power[strong], kind="stable")[:count]]
    prominent = _prominent(power, tops, _FIRST_OCTAVE * padding)
    strongest = np.r_[strongest, prominent[~np.isin(prominent, strongest)]]
    return np.clip(strongest / padding, 0.5, fastest).tolist(), max(float(power.max()), 1e-9)


def _prominent(power: Floats, tops: Rows, first: int) -> Rows:
    """Under drifting noise a fast tone may be far weaker than the slow peaks, and yet stand out where it is."""
    background, low = np.full(len(power), np.inf), first
    while low < len(power):
        background[low : 2 * low], low = np.median(power[low : 2 * low : low // _MOST_GAPS + 1]), 2 * low
    heights = power[tops] / background[tops]
    tops, heights = tops[heights > _PROMINENCE], heights[heights > _PROMINENCE]
    return np.asarray(tops[np.argsort(-heights, kind="stable")[:_PROMINENT]])
