"""Variance functions (Carroll and Ruppert 1988): how the size of the noise follows the signal, or an input."""

from __future__ import annotations

import math
from abc import abstractmethod

import numpy as np

from core.arrays import Floats
from core.records import Record, replace
from core.solver.noise.likelihood import CLEAR, PER_PARAMETER, Candidates
from core.solver.sample import Inputs

_POWERS = np.array([1, 0.5, 0.75])  # of the signal, in the SD: proportional noise, counting noise, and between
_POWER_HANDICAPS = np.array([0, 0, 0.5])  # few points cannot tell powers apart, and the first two have causes
_BACKGROUNDS = 14  # how many are tried, from half of the least signal to twice the greatest
_WIDEST_RATIO = 1e8  # of two SDs, so that weights keep half of their digits
_DECADES = 5  # the signal's top decile over its median, above which its levels rise by factors: even steps give 2
# Few instruments keep one SD over decades, so there less evidence will do. Each is a handicap, and a doubt.
_OVER_DECADES, _WITHIN_A_DECADE = (CLEAR - 1.3, 6.0), (CLEAR, 1.0)
_KNOT_COUNTS = (2, 3, 5, 9, 17)
_POINTS_PER_KNOT = 6
_MARGIN = 0.6  # knots; a sudden change of size lies anywhere between two
_SCORING_STEPS = 3
_LONGEST_STEP = 2.0  # in the logarithm of a variance; Fisher scoring overshoots from below


class VarianceFunction(Record, eq=False, kw_only=True):
    """Known up to a factor. `signal` is the size of the curve at each point."""

    handicap: float  # the log-likelihood that it has to gain over equal variances, for the evidence to be clear
    doubt: float = 0.0  # so far short of that, it is still the safer one to judge points by
    parameters: int = 0

    def cautious(self) -> VarianceFunction:
        """For judging points: the larger variance wherever it is unsure where the size changes."""
        return self

    @abstractmethod
    def at(self, x: Inputs, signal: Floats) -> Floats: ...

    @abstractmethod
    def fitted(self, x: Inputs, signal: Floats, squares: Floats, slack: Floats) -> VarianceFunction:
        """The likeliest of its kind, for squared residuals with so many degrees of freedom each."""

    @abstractmethod
    def gradients(self, x: Inputs, signal: Floats) -> Floats:
        """Of the variances' logarithms in the factor and the parameters, (points, 1 + parameters)."""


class _Constant(VarianceFunction):
    def at(self, x: Inputs, signal: Floats) -> Floats:
        return np.ones(len(signal))

    def fitted(self, x: Inputs, signal: Floats, squares: Floats, slack: Floats) -> VarianceFunction:
        return self

    def gradients(self, x: Inputs, signal: Floats) -> Floats:
        return np.ones((len(signal), 1))


class _Poisson(_Constant):
    def at(self, x: Inputs, signal: Floats) -> Floats:
        return signal


CONSTANT, POISSON = _Constant(handicap=0), _Poisson(handicap=0)


class PowerOfSignal(VarianceFunction, eq=False):
    """1 + (signal/background)^(2·power): a constant part, and a part that grows with the signal."""

    background: float
    power: float = 1.0

    def at(self, x: Inputs, signal: Floats) -> Floats:
        return np.asarray(1 + (signal / self.background) ** (2 * self.power))

    def fitted(self, x: Inputs, signal: Floats, squares: Floats, slack: Floats) -> PowerOfSignal:
        if not 0 < _least_background(signal) < math.inf:
            return self
        backgrounds = np.geomspace(_least_background(signal), 2 * signal.max(), _BACKGROUNDS)
        variances = 1 + np.exp(2 * _POWERS[:, None, None] * np.log(signal / backgrounds[:, None]))
        scores = Candidates.of(variances).log_likelihoods(squares, slack) - _POWER_HANDICAPS[:, None]
        power, background = np.unravel_index(np.argmax(scores), scores.shape)
        return replace(self, background=float(backgrounds[background]), power=float(_POWERS[power]))

    def gradients(self, x: Inputs, signal: Floats) -> Floats:
        return np.stack([np.ones(len(signal)), np.log(self.at(x, signal))], axis=1)


def _least_background(signal: Floats) -> float:
    return float(max(signal.min() / 2, signal.max() / _WIDEST_RATIO))


class AlongInput(VarianceFunction, eq=False):
    """Its logarithm is a broken line in the rank of one input, and level beyond the data."""

    input: int
    places: Floats  # the distinct values of that input
    ranks: Floats  # of each place, from 0 at the first knot to one less than their number at the last
    logs: Floats  # at the knots
    margin: float = 0.0  # each point takes the largest variance within so many knots of it

    def cautious(self) -> AlongInput:
        return replace(self, margin=_MARGIN) if self.parameters > 1 else self

    def at(self, x: Inputs, signal: Floats) -> Floats:
        ranks, knots = self._ranks_of(x), np.arange(len(self.logs))
        shifts = {-self.margin, 0.0, self.margin}
        return np.asarray(np.exp(np.max([np.interp(ranks + shift, knots, self.logs) for shift in shifts], axis=0)))

    def fitted(self, x: Inputs, signal: Floats, squares: Floats, slack: Floats) -> AlongInput:
        hats, logs = self.gradients(x, signal), self.logs
        information = hats.T @ (hats * slack[:, None]) + 1e-6 * np.eye(len(logs))
        for _ in range(_SCORING_STEPS):
            scaled = squares * np.exp(-hats @ logs)
            step = np.linalg.solve(information, hats.T @ (scaled * (slack.sum() / scaled.sum()) - slack))
            logs = logs + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
        return replace(self, logs=np.maximum(logs - logs.max(), -2 * math.log(_WIDEST_RATIO)))

    def gradients(self, x: Inputs, signal: Floats) -> Floats:
        return np.asarray(np.maximum(1 - np.abs(self._ranks_of(x)[:, None] - np.arange(len(self.logs))), 0))

    def _ranks_of(self, x: Inputs) -> Floats:
        return np.asarray(np.interp(x[self.input], self.places, self.ranks))


def uneven_candidates(x: Inputs, readings: Floats, dof: float) -> list[list[VarianceFunction]]:
    """A start for each kind that so many degrees of freedom can support, in runs of rising flexibility."""
    runs: list[list[VarianceFunction]] = []
    choice = math.log(len(x))  # several inputs give luck more chances
    if (signal := np.abs(readings)).max() > 0:
        middle, high = np.quantile(signal, [0.5, 0.9])
        one_sign = min(np.mean(readings > middle), np.mean(readings < -middle)) == 0
        handicap, doubt = _OVER_DECADES if one_sign and high > _DECADES * middle else _WITHIN_A_DECADE
        start = PowerOfSignal(
            _least_background(signal), handicap=handicap + choice, doubt=max(doubt - choice, 0), parameters=1
        )
        runs.append([start])
    for index, values in enumerate(x):
        places, counts = np.unique(values, return_counts=True)
        ranks = np.cumsum(counts) - counts / 2
        shares = (ranks - ranks[0]) / (np.ptp(ranks) or 1)
        # The SD may rise or fall along it, and among several inputs the points are sparse in every direction.
        runs.append([])
        for knots in _KNOT_COUNTS:
            if knots <= min(dof / _POINTS_PER_KNOT, len(places)):
                handicap = CLEAR + 2 * choice + math.log(2) + PER_PARAMETER * (knots - 1)
                positions = shares * (knots - 1)
                runs[-1].append(
                    AlongInput(index, places, positions, np.zeros(knots), handicap=handicap, parameters=knots - 1)
                )
    return runs
