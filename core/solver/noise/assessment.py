"""Choosing, by one likelihood, among the accounts of a fit's residuals: uneven, correlated, bent, or outlying."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from core.arrays import EPSILON, Floats
from core.records import Record, replace
from core.solver.basis import Basis
from core.solver.binning import binned, order_along_x
from core.solver.chebyshev import Chebyshev
from core.solver.noise.binned_residuals import BinnedResiduals
from core.solver.noise.likelihood import CLEAR, FEWEST_DOF, excess_gain, leading_directions
from core.solver.noise.mixture import Mixture, Residuals, even_mixture, local_mixture, plain, uneven_mixture
from core.solver.noise.model import PLAIN_NOISE, Covariance, NoiseLevel, NoiseModel
from core.solver.noise.variance import CONSTANT
from core.solver.robust.mm_estimate import scaled_residuals
from core.solver.robust.s_estimate import Start
from core.solver.sample import Sample

SUSPECT = 2.5  # SD from a resistant fit (Rousseeuw and Leroy 1987)
_MOST_POINTS = 1000  # they fix an SD to 2%
_MOST_REFITTED = 40  # directions; a curve with more follows each region on its own, whatever the weights elsewhere
_DECIDED = 0.3  # a direction that the data decide less than this, squared, is left to the penalty
_UNSEEN = 1e-4  # of that size: such a direction changes no other, and under a penalty they may be hundreds
_PATTERNED = 0.5  # the correlation of neighbouring residuals at which a pattern is plain to see
_WIDEST_GAP = 4  # mean spacings; random x leave a wider gap once in 50
_MORE_POWERS = 5
_MOST_POWERS = 60
_MOST_BENDABLE = 12  # directions; a curve with more has more freedom than a few powers would add


def assess_noise(
    basis: Basis, coefficients: Floats, root: Floats, sample: Sample, start: Start, sized: bool
) -> NoiseModel:
    """For a least-squares curve whose textbook covariance is noise²·root·rootᵀ. If `sized`, the weights are trusted."""
    fit = _Linearised(basis, coefficients, root, sample, start.floor)
    points = fit.residuals
    if len(points.values) - fit.directions[0].shape[1] < FEWEST_DOF or not np.isfinite(points.values).all():
        return PLAIN_NOISE
    distances = scaled_residuals(start.basis, start.coefficients, fit.few) / start.scale
    even = even_mixture(points, distances * (np.abs(distances) > SUSPECT))
    if even.fit.factor <= start.floor**2 and not sized and not even.outlying.any():
        return PLAIN_NOISE  # nothing but rounding is left
    uneven = (None if sized else uneven_mixture(even)) or even
    likeliest = uneven if uneven.score > even.score - uneven.function.doubt else even
    level, best = fit.level(likeliest), max(even.score, uneven.score)
    alone = plain(points)
    accounts = [alone, even, uneven] if _may_be_a_bend(even) else [even, uneven]
    bends = {mixture: mixture.score + fit.bend_score(mixture) - best for mixture in accounts}
    closest = max(bends, key=bends.__getitem__)
    bent = bends[closest] > 0

    along = fit.binned(level)
    found = along.correlation(trimmed=not bent or bool(closest.outlying.any()))
    if sample.count <= _MOST_POINTS and (best > even.score or alone in accounts):
        # Among few points, a variance function or a run of outliers can take up a whole pattern.
        rival = fit.binned(fit.level(alone)).correlation(trimmed=False)
        if (score := alone.score - best + rival.score) > max(found.score, 0):
            found = rival._replace(score=score)
        elif best > even.score:
            found = found._replace(between_neighbours=max(found.between_neighbours, rival.between_neighbours))
    if found.score > 0:
        patterned = found.between_neighbours > _PATTERNED
        if not found.faint:
            along = fit.binned(fit.level_of_steps(sized) if patterned else fit.level_of_means(sized))
        elif (clear := uneven if uneven.score > even.score else even) is not likeliest:
            along = fit.binned(fit.level(clear))
        return replace(along.correlated(), bent=bends[closest] > found.score, patterned=patterned, faint=found.faint)

    if bent and closest is not uneven:
        return NoiseModel(fit.level(even), bent=True)
    # Points that are no outliers only because the noise is uneven are evidence of that as well.
    absolved = likeliest.outlying.sum() < even.outlying.sum() and likeliest.score > alone.score
    if uneven.score <= even.score and not absolved:
        return NoiseModel(level, bent=bent)
    # An outlier is in the fit, so its own miss goes into the errors.
    sd = np.where(uneven.outlying, np.abs(uneven.fit.residuals), level.at(points.x))
    gradients = uneven.function.gradients(points.x, uneven.signal)
    return NoiseModel(level, Covariance(fit.few, sd, gradients, uneven.fit.slack), True, bent)


def assess_pattern(basis: Basis, coefficients: Floats, root: Floats, sample: Sample, floor: float) -> NoiseModel | None:
    """The same in a tenth of the time, for points known to be evenly noisy and free of outliers.

    None where the residuals go together only slightly, since their outliers are then judged in another way.
    """
    fit = _Linearised(basis, coefficients, root, sample, floor)
    alone = plain(fit.residuals)
    along = fit.binned(fit.level(alone))
    found, bend = along.correlation(trimmed=False), fit.bend_score(alone)
    bent, patterned = bend > max(found.score, 0), found.between_neighbours > _PATTERNED
    if found.score <= 0:
        return NoiseModel(along.level, bent=bent)
    return replace(along.correlated(), bent=bent, patterned=patterned) if bent or patterned else None


def _may_be_a_bend(even: Mixture) -> bool:
    """Whether the outliers adjoin the other points. Powers of x would reach any that lie across a gap."""
    x, *others = even.points.x
    if others or not even.outlying.any():
        return False
    clean, outlying = x[~even.outlying], x[even.outlying]
    spacing = np.ptp(clean) / len(np.unique(clean))
    beyond = np.r_[clean[0] - outlying[outlying < clean[0]][-1:], outlying[outlying > clean[-1]][:1] - clean[-1]]
    return bool(np.all(beyond < _WIDEST_GAP * spacing))


class _Linearised(Record, eq=False):
    basis: Basis
    coefficients: Floats
    root: Floats
    sample: Sample
    floor: float

    @cached_property
    def few(self) -> Sample:
        few = self.sample.subset(_MOST_POINTS)
        return few[order_along_x(few)]

    @cached_property
    def directions(self) -> tuple[Floats, Floats]:
        """Along which the curve can move: at the few points, and as working coefficients."""
        design = self.basis.design_along(self.few.x, self.root) * np.sqrt(self.few.w)[:, None]
        least = _DECIDED * math.sqrt(len(self.few) / self.sample.count)
        seen = ~(np.linalg.norm(design, axis=0) < _UNSEEN * least)
        columns, turn = leading_directions(design[:, seen], least)
        return columns, self.root[:, seen] @ turn

    @cached_property
    def residuals(self) -> Residuals:
        few, design = self.few, self.directions[0]
        curve = self.basis.design_along(few.x, self.coefficients)
        values = np.sqrt(few.w) * (few.y - curve)
        if design.shape[1] > _MOST_REFITTED:
            leverage = np.einsum("ij,ij->i", design, design) * len(few) / self.sample.count
            values, design = values / np.sqrt(np.maximum(1 - leverage, 1e-3)), design[:, :0]
        return Residuals(few.x, values, design, curve, np.sqrt(few.w), self.floor)

    def level(self, mixture: Mixture) -> NoiseLevel:
        shift = mixture.fit.coefficients
        coefficients = self.coefficients + self.directions[1][:, : len(shift)] @ shift
        return NoiseLevel(
            mixture.function, mixture.fit.factor, self.basis, coefficients, mixture.signal.min(), self.floor
        )

    def bend_score(self, mixture: Mixture) -> float:
        """What the next few powers of x add to a mixture's score."""
        points, fit, inputs = self.residuals, mixture.fit, len(self.few.x)
        size, best = self.directions[0].shape[1], -math.inf
        if size > _MOST_BENDABLE or fit.factor * mixture.variances.max() <= self.floor**2:
            return best
        root = fit.variances**-0.5 * ~mixture.outlying
        own = leading_directions(points.design * (root / root.max())[:, None], 1e-12)[0]
        residuals = fit.residuals * root - own @ (own.T @ (fit.residuals * root))
        sse, dof = float(residuals @ residuals), fit.dof - int(mixture.outlying.sum())
        lowest = next(degree for degree in range(size + 1) if math.comb(inputs + degree, degree) > size)
        for degree in range(lowest, lowest + _MORE_POWERS):
            if math.comb(inputs + degree, degree) > _MOST_POWERS:
                break
            powers = Chebyshev(self.basis.spans, degree).design(points.x) * (points.root_weights * root)[:, None]
            powers /= np.linalg.norm(powers)
            extra = leading_directions(powers - own @ (own.T @ powers), 1e-8)[0]
            explained, spare = float(np.sum((extra.T @ residuals) ** 2)), dof - extra.shape[1]
            if spare >= FEWEST_DOF - 1:
                gain = excess_gain(explained, extra.shape[1], max(sse - explained, EPSILON * sse), spare)
                best = max(best, gain - CLEAR - math.log(1 + degree - lowest))
        return best

    def binned(self, level: NoiseLevel) -> BinnedResiduals:
        return BinnedResiduals(self.sample, level, self.directions[1], len(self.few))

    def level_of_steps(self, sized: bool) -> NoiseLevel:
        """A pattern looks uneven, so the size of the noise is judged by the steps between neighbours."""
        points = self.residuals
        steps = local_mixture((points.x[0][1:],), np.diff(points.values), points.curve[1:], self.floor)
        function = CONSTANT if sized else steps.function
        return NoiseLevel(function, steps.fit.factor, self.basis, self.coefficients, steps.signal.min(), self.floor)

    def level_of_means(self, sized: bool) -> NoiseLevel:
        """Points that share an error would pass for a quiet stretch, or for outliers, so each x counts once."""
        means = replace(self, sample=binned(self.sample, _MOST_POINTS))
        even = plain(means.residuals).settled()
        uneven = (None if sized else uneven_mixture(even)) or even
        return means.level(uneven if uneven.score > even.score else even)
