"""What is known of a fit's noise, and the errors that follow from it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.records import Record, replace
from core.solver.basis import Basis
from core.solver.noise.correlation import NoiseSpectrum, cosine_transform
from core.solver.noise.likelihood import satterthwaite_dof
from core.solver.noise.variance import CONSTANT, VarianceFunction
from core.solver.sample import Inputs, Sample
from core.stretches import over_stretches

_FEWEST_DOF = 2.0  # the approximation fails below it, where t has no variance


class NoiseLevel(Record, eq=False):
    """The SD of a point of weight 1, anywhere."""

    function: VarianceFunction
    factor: float  # of the function's variances
    basis: Basis
    coefficients: Floats  # of the curve under these variances and without outliers, whose size is the signal
    least_signal: float  # the smallest that was seen, or told from 0
    floor: float

    def at(self, x: Inputs) -> Floats:
        variances = np.ones(len(x[0]))

        def fill(rows: slice) -> None:
            part = tuple(values[rows] for values in x)
            signal = np.maximum(np.abs(self.basis.combined(part, self.coefficients)), self.least_signal)
            variances[rows] = self.function.at(part, signal)

        if self.function is not CONSTANT:
            over_stretches(fill, len(variances), self.basis.breadth)
        return np.asarray(np.maximum(np.sqrt(self.factor * variances), self.floor))

    def evened(self, sample: Sample) -> Sample:
        """Weighted so that its noise is 1 throughout."""
        return replace(sample, w=np.where(sample.w > 0, sample.w / self.at(sample.x) ** 2, 0))


class Inflation(NamedTuple):
    matrix: Floats  # by which the textbook's root of the covariance is multiplied on the right
    dof: float  # of the least certain direction


class Covariance(Record, eq=False):
    """Of √w·r at a bounded number of points or bins that stand for all, so that errors cost the same at any size."""

    points: Sample
    sd: Floats
    gradients: Floats  # of the logarithms of sd² in their parameters
    slack: Floats
    spectrum: NoiseSpectrum | None = None  # of the residuals over their `sd`

    @property
    def point_dof(self) -> float:
        """The degrees of freedom of one new point's variance, where they are typical."""
        if spectrum := self.spectrum:
            return _least(satterthwaite_dof(spectrum.variances[:, None], spectrum.gradients, spectrum.slack))
        return _least(self.slack.sum() / self.gradients.shape[1])

    def reweighted(self, factors: Floats) -> Covariance:
        return replace(self, points=self.points.reweighted(factors), sd=self.sd * np.sqrt(factors))

    def inflation(self, basis: Basis, root: Floats, noise: float) -> Inflation | None:
        """The sandwich estimate, for a fit whose textbook covariance is noise²·root·rootᵀ."""
        design = basis.design_along(self.points.x, root) * np.sqrt(self.points.w)[:, None]
        if not (design.size and np.isfinite(design).all() and np.isfinite(self.sd / noise).all()):
            return None  # as when a later model is undefined at these points
        left, sizes, right = np.linalg.svd(design, full_matrices=False)
        spread = left * (self.sd / noise)[:, None]
        seen = sizes > sizes[0] / 3  # the directions that the data decide, and not a penalty
        dof = _least(
            satterthwaite_dof(
                np.square(spread[:, seen] @ right[seen]).sum(axis=1, keepdims=True), self.gradients, self.slack
            )
        )
        if spectrum := self.spectrum:
            spread = cosine_transform(spread) * np.sqrt(spectrum.variances)[:, None]
            shares = np.square(spread[:, seen]).sum(axis=1, keepdims=True)
            dof = min(dof, _least(satterthwaite_dof(shares, spectrum.gradients, spectrum.slack)))
        # The symmetric root, which unlike a factor from QR moves smoothly with the data.
        _, factors, turn = np.linalg.svd(spread @ right, full_matrices=False)
        return Inflation((turn.T * factors) @ turn, dof)


def _least(dof: Floats | float) -> float:
    return max(float(np.min(dof)), _FEWEST_DOF)


class NoiseModel(Record, eq=False):
    level: NoiseLevel | None = None  # the likeliest, even where the evidence for it is not clear
    covariance: Covariance | None = None  # only on clear evidence against equal, independent noise
    uneven: bool = False
    bent: bool = False  # a few more powers of x explain the residuals
    patterned: bool = False  # they are correlated so strongly that it is plain to see
    faint: bool = False  # the pattern shows only in the means of many points

    reference: float = math.nan  # the textbook's noise when this was found; a later fit scales it by its own

    @property
    def correlated(self) -> bool:
        return bool(self.covariance and self.covariance.spectrum)


PLAIN_NOISE = NoiseModel()  # equal and independent
