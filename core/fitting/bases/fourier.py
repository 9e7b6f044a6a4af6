"""A Fourier series over a polynomial trend. Phases are counted from the middle of the data, to keep their digits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.fitting.bases.polynomial import Polynomial
from core.solver.basis import Basis, Span
from core.solver.sample import Inputs

_MOST_KNOTS = 200_000


@dataclass(frozen=True)
class Fourier(Basis):
    spans: tuple[Span, ...]
    harmonics: int
    period: float
    trend_degree: int
    searched: bool = False  # adds the columns u·cos and u·sin, which span the derivative in the period

    @cached_property
    def trend(self) -> Polynomial:
        return Polynomial(self.spans, self.trend_degree)

    @property
    def waves(self) -> slice:
        return slice(self.trend_degree + 1, self.terms)

    @property
    def terms(self) -> int:
        return self.trend_degree + 1 + 2 * self.harmonics

    @property
    def size(self) -> int:
        return self.terms + 2 * self.harmonics * self.searched

    def names(self, symbols: Sequence[str]) -> list[str]:
        angles = [f"{2 * k}π{symbols[0]}/P" for k in range(1, self.harmonics + 1)]
        return self.trend.names(symbols) + [f"{wave}({angle})" for angle in angles for wave in ("cos", "sin")]

    def fill(self, x: Inputs, out: Floats) -> None:
        self.trend.fill(x, out[: self.waves.start])
        turns = (x[0] - self.spans[0].middle) / self.period
        angle = (turns - np.rint(turns)) * math.tau
        waves = out[self.waves]
        cos, sin = np.cos(angle, out=waves[0]), np.sin(angle, out=waves[1])
        for k in range(2, len(waves), 2):
            waves[k] = waves[k - 2] * cos - waves[k - 1] * sin
            waves[k + 1] = waves[k - 1] * cos + waves[k - 2] * sin
        if self.searched:
            np.multiply(waves, self.spans[0].unit(x[0]), out=out[self.terms :])

    @property
    def _rates(self) -> Floats:
        """Each wave's angular frequency in u."""
        return np.repeat(np.arange(1.0, self.harmonics + 1), 2) * (math.tau * self.spans[0].half / self.period)

    def second_derivative(self, x: Floats) -> Floats:
        return np.vstack(
            [self.trend.second_derivative(x), -(self._rates[:, None] ** 2) * self.design((x,)).T[self.waves]]
        )

    @cached_property
    def to_user(self) -> Floats:
        span, first = self.spans[0], self.waves.start
        matrix = np.zeros((self.terms, self.size))
        matrix[:first, :first] = self.trend.to_user
        start = math.tau * math.remainder(span.middle, self.period) / self.period
        for k, at in enumerate(range(first, self.terms, 2), 1):
            cos, sin = math.cos(k * start), math.sin(k * start)
            matrix[at : at + 2, at : at + 2] = [[cos, -sin], [sin, cos]]
        if self.searched:
            # A change of period that holds the phase in the middle turns the phase at x = 0.
            matrix[:, self.terms :] = matrix[:, self.waves] * (-span.middle / span.half)
        return matrix

    @property
    def from_scaled(self) -> Floats:
        # Turning a harmonic's phase does not change its length, so the working waves can be penalised as they are.
        matrix = np.eye(self.terms)
        matrix[: self.waves.start, : self.waves.start] = self.trend.from_scaled
        return matrix

    @property
    def knots(self) -> Floats:
        span = self.spans[0]
        turns = min(4 * self.harmonics * span.half / self.period, _MOST_KNOTS)
        return np.linspace(span.low, span.high, 2 * self.terms + 1 + int(turns))

    def sensitivity(self, coefficients: Floats) -> Floats | None:
        if not self.searched:
            return None
        cos, sin = coefficients[self.waves].reshape(-1, 2).T
        turned = np.stack([-sin, cos], axis=1).ravel() * self._rates / self.period
        return np.concatenate([np.zeros(self.terms), turned])
