"""All of a fit's residuals in bins along x: whether they go together, and the noise model that allows for it."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Mask
from core.records import Record, replace
from core.solver.binning import Bins, binned_twice
from core.solver.noise.correlation import NoiseSpectrum, fit_spectrum
from core.solver.noise.likelihood import CLEAR, FEWEST_DOF, PER_PARAMETER, excess_gain, leading_directions
from core.solver.noise.model import PLAIN_NOISE, Covariance, NoiseLevel, NoiseModel
from core.solver.noise.variance import CONSTANT
from core.solver.robust.mm_estimate import scaled_residuals
from core.solver.sample import Sample

_MOST_BINS = 2048
_FAINT = 0.5  # SD of one point; if no bin is off by more, single points are as good as independent
_OUTLYING = 3.5  # SD; points beyond are left out of the search for correlation, which a run of them would fake


class Correlation(NamedTuple):
    score: float = -math.inf
    between_neighbours: float = 0.0
    faint: bool = False


class BinnedResiduals(Record, eq=False):
    """About the level's curve, each with the inverse of its variance for a weight."""

    sample: Sample
    level: NoiseLevel
    directions: Floats  # along which the curve can move, as working coefficients
    assessed: int  # how many points the level was fitted to

    def correlation(self, trimmed: bool) -> Correlation:
        """The evidence that neighbours are alike, or that points at one x or in one bin share an error."""
        if len(self.sample.x) > 1:
            return Correlation()
        inner, whole = self._bins
        bins, squares, count = chosen = inner if trimmed else whole
        if not count or not (found := self._whole_spectrum if chosen is whole else self._spectrum(bins)):
            return Correlation()
        spectrum, misses = found
        if spectrum.white.factor * np.median(self.level.at(bins.x)) ** 2 <= self.level.floor**2:
            return Correlation()
        within = float(squares - bins.w @ bins.y**2)
        gain = excess_gain(spectrum.white.sse, spectrum.white.dof, within, count - len(bins))
        shared = spectrum.white.residuals**2 @ np.cos(np.pi * np.arange(len(bins)) / len(bins))
        score = max(spectrum.score, gain - CLEAR - PER_PARAMETER)
        faint = np.max(misses**2) * len(bins) / count < _FAINT**2
        return Correlation(score, float(shared / spectrum.white.sse), bool(faint))

    def correlated(self) -> NoiseModel:
        """With every point, since an excursion is part of such noise."""
        if not self._whole_spectrum:
            return PLAIN_NOISE
        level, spectrum, (bins, squares, count) = self.level, self._whole_spectrum[0], self._bins[1]
        sd, signal = level.at(bins.x), np.abs(level.basis.design_along(bins.x, level.coefficients))
        gradients = level.function.gradients(bins.x, np.maximum(signal, level.least_signal))
        slack = np.full(len(bins), self.assessed / len(bins))
        covariance = Covariance(bins.reweighted(sd**2), sd, gradients, slack, spectrum)
        # The curve has taken up the slowest part of the noise, which a new point will have too.
        variance = (squares + spectrum.variances @ (1 - spectrum.slack)) / count
        level = replace(level, factor=float(level.factor * variance), floor=level.floor * math.sqrt(variance))
        return NoiseModel(level, covariance, level.function is not CONSTANT)

    @cached_property
    def _bins(self) -> tuple[Bins, Bins]:
        """Without the outlying points, and with them."""
        level = self.level

        def standardised(points: Sample) -> tuple[Sample, Mask]:
            residuals = scaled_residuals(level.basis, level.coefficients, points)
            sd = level.at(tuple(x[:1] for x in points.x) if level.function is CONSTANT else points.x)
            outlying = ~(np.abs(residuals) < _OUTLYING * sd)
            return Sample(points.x, residuals / np.sqrt(points.w), points.w / sd**2), outlying

        return binned_twice(self.sample, _MOST_BINS, standardised)

    @cached_property
    def _whole_spectrum(self) -> tuple[NoiseSpectrum, Floats] | None:
        return self._spectrum(self._bins[1].means)

    def _spectrum(self, bins: Sample) -> tuple[NoiseSpectrum, Floats] | None:
        """And √w times each bin's distance from the curve that fits the bins best."""
        root = np.sqrt(bins.w)
        design = self.level.basis.design_along(bins.x, self.directions) * root[:, None]
        design = leading_directions(design, 1e-9 * float(np.linalg.norm(design)))[0]
        if len(bins) - design.shape[1] < FEWEST_DOF:
            return None
        values = root * bins.y
        return fit_spectrum(design, values), values - design @ (design.T @ values)
