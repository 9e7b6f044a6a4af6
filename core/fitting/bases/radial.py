"""Radial basis functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.document.settings import MAX_CENTERS
from core.errors import Refusal
from core.solver.basis import Basis, Span
from core.solver.sample import Inputs, Sample

_TINY = np.finfo(float).tiny

# Each kernel φ and its second derivative in r, as functions of s = r².
_KERNELS: dict[str, tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]] = {
    # Beyond s = 200 a Gaussian is nothing, and subnormal numbers would slow every later step.
    "gaussian": (lambda s: np.exp(-np.minimum(s, 200)) * (s < 200), lambda s: (4 * s - 2) * np.exp(-s)),
    "multiquadric": (lambda s: np.sqrt(1 + s), lambda s: (1 + s) ** -1.5),
    "inverse-multiquadric": (lambda s: 1 / np.sqrt(1 + s), lambda s: (2 * s - 1) * (1 + s) ** -2.5),
    "thin-plate": (lambda s: s * np.log(s + _TINY) / 2, lambda s: np.log(s + _TINY) + 3),
    "cubic": (lambda s: s * np.sqrt(s), lambda s: 6 * np.sqrt(s)),
}


@dataclass(frozen=True)
class Radial(Basis):
    spans: tuple[Span, ...]
    centers: tuple[tuple[float, ...], ...]  # (inputs, centres), in the user's units
    width: float  # in the unit of x; with several inputs, in u
    kernel: str

    @property
    def terms(self) -> int:
        return len(self.centers[0]) + 1

    def names(self, symbols: Sequence[str]) -> list[str]:
        points = list(zip(*self.centers, strict=True))
        for digits in range(4, 18):
            names = [f"φ({', '.join(f'{value:.{digits}g}' for value in point)})" for point in points]
            if len(set(names)) == len(set(points)):
                break
        return ["1", *names]

    @property
    def scales(self) -> tuple[float, ...]:
        """The step in each input that counts as r = 1."""
        return tuple(self.width * (span.half if len(self.spans) > 1 else 1) for span in self.spans)

    @cached_property
    def _columns(self) -> Floats:
        return np.array(self.centers)[:, :, None]

    @cached_property
    def _height(self) -> float:
        """Growing kernels are divided by this, so that they do not dwarf the constant."""
        across = sum((2 * span.half / scale) ** 2 for span, scale in zip(self.spans, self.scales, strict=True))
        heights = _KERNELS[self.kernel][0](across * np.array([0, 0.3, 1]))
        return float(np.abs(heights).max())

    def _squares(self, x: Inputs) -> Floats:
        parts = [np.square((v - c) / scale) for v, c, scale in zip(x, self._columns, self.scales, strict=True)]
        return np.asarray(sum(parts[1:], parts[0]))

    def fill(self, x: Inputs, out: Floats) -> None:
        out[0] = 1
        np.multiply(_KERNELS[self.kernel][0](self._squares(x)), 1 / self._height, out=out[1:])

    def second_derivative(self, x: Floats) -> Floats:
        second = _KERNELS[self.kernel][1](self._squares((x,))) * (self.spans[0].half / self.width) ** 2
        return np.vstack([np.zeros(len(x)), second / self._height])

    @cached_property
    def to_user(self) -> Floats:
        return np.diag([1.0] + [1 / self._height] * (self.terms - 1))

    @property
    def from_scaled(self) -> Floats:
        return np.diag(1 / self.to_user.diagonal())

    @property
    def knots(self) -> Floats:
        span = self.spans[0]
        near = self._columns[0] + self.scales[0] * np.array([-3, -1, 0, 1, 3])
        return np.unique(np.clip(np.append(near, super().knots), span.low, span.high))


def place_centers(sample: Sample, spans: tuple[Span, ...], count: int | str) -> tuple[tuple[float, ...], ...]:
    if isinstance(count, str):
        points = _distinct_points(sample)
    elif len(spans) == 1:
        points = np.linspace(spans[0].low, spans[0].high, count)[None] if count > 1 else np.array([[spans[0].middle]])
    else:
        points = _spread_points(sample, spans, count)
    return tuple(map(tuple, points.tolist()))


def _distinct_points(sample: Sample) -> Floats:
    points = np.empty((len(sample.x), 0))
    for block in sample.used_blocks():
        points = np.hstack([points, np.stack(block.x)])
        points = np.unique(points, axis=1) if len(points) > 1 else np.unique(points)[None]
        if points.shape[1] > MAX_CENTERS:
            raise Refusal(
                f"A centre at each point works for up to {MAX_CENTERS:,} distinct x, and there are more. "
                "Use evenly spaced centres instead."
            )
    return points


def _spread_points(sample: Sample, spans: tuple[Span, ...], count: int) -> Floats:
    """Data points, each as far as can be from those before it: even spacing, for several inputs."""
    points = np.stack(sample.subset(4000).x)
    unit = np.stack([span.unit(values) for span, values in zip(spans, points, strict=True)])
    chosen = [int(np.argmin((unit**2).sum(axis=0)))]
    distance = np.full(unit.shape[1], np.inf)
    while len(chosen) < count:
        distance = np.minimum(distance, ((unit - unit[:, chosen[-1:]]) ** 2).sum(axis=0))
        if distance.max() == 0:
            break
        chosen.append(int(np.argmax(distance.round(9))))
    return points[:, sorted(chosen)]
