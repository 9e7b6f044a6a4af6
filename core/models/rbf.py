"""Radial basis functions, and the search for their number and width by leave-one-out error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.formatting import distinct_texts, short
from core.formula.equation import FUNCTION, Equation, Fitted, Function, times, total
from core.formula.parsing import parse
from core.formula.tree import Apply, Node, Variable, substituted
from core.models.model import MAX_TERMS, MAX_WORK, Data, Found, Model, ModelBasis
from core.models.settings import Count, Extent, Keyword, Length, OneOf
from core.solver.basis import Span
from core.solver.curve import Curve
from core.solver.parameter import Parameter
from core.solver.penalty import Objective
from core.solver.problem import Problem
from core.solver.ridge import prediction_error, ridge_range
from core.solver.sample import Inputs, Sample
from core.solver.search import rounded, scan
from core.solver.triangle import reduce

MAX_CENTERS = MAX_TERMS - 1
_TINY = np.finfo(float).tiny
_NEGLIGIBLE = 200  # r², beyond which a Gaussian is nothing, and subnormal numbers would slow every later step
_STEEPEST = 3  # no kernel's slope is above this many heights, over a width or over the data, whichever is less
_CANDIDATE_POINTS = 4000  # from which centres in several inputs are chosen

Centers = tuple[tuple[float, ...], ...]  # (inputs, centres), in the user's units


class _Kernel(NamedTuple):
    written: Node  # in r
    value: Callable[[Floats], Floats]  # of s = r²
    second_derivative: Callable[[Floats], Floats]  # in r, also as a function of s
    has_width: bool = True  # otherwise λ makes up for any


_in_r = partial(parse, variables={"r": "r"})
_KERNELS = {
    "gaussian": _Kernel(
        _in_r("exp(-r^2)"),
        lambda s: np.exp(-np.minimum(s, _NEGLIGIBLE)) * (s < _NEGLIGIBLE),
        lambda s: (4 * s - 2) * np.exp(-s),
    ),
    "multiquadric": _Kernel(_in_r("sqrt(1 + r^2)"), lambda s: np.sqrt(1 + s), lambda s: (1 + s) ** -1.5),
    "inverse-multiquadric": _Kernel(
        _in_r("1/sqrt(1 + r^2)"), lambda s: 1 / np.sqrt(1 + s), lambda s: (2 * s - 1) * (1 + s) ** -2.5
    ),
    "thin-plate": _Kernel(
        times(_in_r("r^2"), Apply("finite_ln", (Variable("r"),))),
        lambda s: s * np.log(s + _TINY) / 2,
        lambda s: np.log(s + _TINY) + 3,
        has_width=False,
    ),
    "cubic": _Kernel(_in_r("r^3"), lambda s: s * np.sqrt(s), lambda s: 6 * np.sqrt(s), has_width=False),
}


@dataclass(frozen=True)
class Radial(Model):
    family = "rbf"
    label = "RBF"
    description = "A smooth curve of any shape, as a sum of bumps."
    featured = True
    default_ridge = None
    size_setting = "centers"

    centers: Annotated[
        int | Literal["data"] | None,
        Count(
            "Centres", "How many bumps, evenly spaced.", "N", "number of centres",
            "The fewest that predict about as well as any.", least=1, most=MAX_CENTERS, slider_top=lambda _: 60,
            keyword=Keyword("data", "A centre at each point", "Instead of evenly spaced centres."),
        ),
    ] = None  # fmt: skip
    width: Annotated[
        float | None,
        Length(
            "Width", "Of each bump, in the unit of x.", "W", rule="The width that predicts best.",
            slider_range=lambda extent: (extent.length / 300, 2 * extent.length),
        ),
    ] = None  # fmt: skip
    kernel: Annotated[
        str, OneOf("Kernel", "The shape of each bump.", "NAME", advanced=True, choices=tuple(_KERNELS))
    ] = "gaussian"

    @property
    def title(self) -> str:
        name = "RBF" if self.kernel == "gaussian" else f"RBF {self.kernel}"
        centers = "a centre at each x" if self.centers == "data" else self.centers and f"{self.centers} centres"
        return ", ".join(str(part) for part in (name, centers, self.width and f"width {short(self.width, 3)}") if part)

    def most_terms(self, inputs: int, points: int) -> int:
        return 1 + (self.centers if isinstance(self.centers, int) else min(points, MAX_CENTERS))

    def search(self, data: Data) -> Found:
        return _find_centers(self, data) if self.searches else Found(self)

    def basis(self, data: Data) -> Bumps:
        assert self.centers is not None and self.width is not None
        return Bumps(data.spans, _place_centers(data.sample, data.spans, self.centers), self.width, self.kernel)

    def sizes_to_compare(self, terms: int) -> Sequence[int]:
        return list(np.unique(np.geomspace(2, min(max(24, 2 * terms), 200), 12).round().astype(int)).tolist())

    def sizes_to_overlay(self, extent: Extent) -> Sequence[int]:
        return 3, 5, 8, 13, 21


@dataclass(frozen=True)
class Bumps(ModelBasis):
    spans: tuple[Span, ...]
    centers: Centers
    width: float  # in the unit of x; with several inputs, in u
    kernel: str

    only_approximates = True

    @property
    def terms(self) -> int:
        return len(self.centers[0]) + 1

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
        return float(np.abs(_KERNELS[self.kernel].value(across * np.array([0, 0.3, 1]))).max())

    def _squares(self, x: Inputs) -> Floats:
        parts = (np.square((v - c) / scale) for v, c, scale in zip(x, self._columns, self.scales, strict=True))
        return np.asarray(sum(parts, next(parts)))

    def fill(self, x: Inputs, out: Floats) -> None:
        out[0] = 1
        np.multiply(_KERNELS[self.kernel].value(self._squares(x)), 1 / self._height, out=out[1:])

    def second_derivative(self, x: Floats) -> Floats:
        second = _KERNELS[self.kernel].second_derivative(self._squares((x,))) * (self.spans[0].half / self.width) ** 2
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

    @property
    def drawing_step(self) -> float:
        return min(self.scales) / 5

    @property
    def landmarks(self) -> Floats:
        return np.array(self.centers[0] if len(self.centers) == 1 else [])

    # In words

    def names(self, symbols: Sequence[str]) -> list[str]:
        return ["1", *(f"φ({place})" for place in distinct_texts(list(zip(*self.centers, strict=True))))]

    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        constant, *heights = values.tolist()
        steepest, several = _STEEPEST * self._height, len(self.spans) > 1
        places = [equation.name("cmk", number if several else None) for number in range(1, len(self.spans) + 1)]
        gaps = [Apply("-", (x, Variable(place))) for x, place in zip(equation.inputs, places, strict=True)]
        widths = [Fitted(scale, steepest * sum(map(abs, heights)) / scale) for scale in self.scales]
        if several:
            squares = [Apply("^", (Apply("/", pair), 2.0)) for pair in zip(gaps, widths, strict=True)]
            distance = Apply("sqrt", (total(squares),))
        else:
            distance = Apply("/", (Apply("abs", (gaps[0],)), widths[0]))
        r = equation.name("rdq")
        body = substituted(_KERNELS[self.kernel].written, {"r": Variable(r)})
        equation.function = Function(tuple(places), {r: distance}, body)
        slopes = [steepest / min(scale, span.half) for scale, span in zip(self.scales, self.spans, strict=True)]
        terms: list[Node] = [Fitted(constant, 1.0)]
        for height, *center in zip(heights, *self.centers, strict=True):
            place = tuple(Fitted(at, abs(height) * slope) for at, slope in zip(center, slopes, strict=True))
            terms.append(times(Fitted(height, self._height), Apply(FUNCTION, place)))
        return terms

    def shape_parameters(self, curve: Curve) -> list[Parameter]:
        return [Parameter("width", "width", self.width, fixed=True)]

    @property
    def details(self) -> dict[str, Any]:
        return {"center_positions": self.centers[0] if len(self.centers) == 1 else np.transpose(self.centers)}


def _place_centers(sample: Sample, spans: tuple[Span, ...], count: int | str) -> Centers:
    if isinstance(count, str):
        points = _distinct_points(sample)
    elif len(spans) == 1:
        points = np.linspace(spans[0].low, spans[0].high, count)[None] if count > 1 else np.array([[spans[0].middle]])
    else:
        points = _farthest_points(sample, spans, count)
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


def _farthest_points(sample: Sample, spans: tuple[Span, ...], count: int) -> Floats:
    """Data points, each as far as can be from those before it: even spacing, for several inputs."""
    points = np.stack(sample.subset(_CANDIDATE_POINTS).x)
    unit = np.stack([span.unit(values) for span, values in zip(spans, points, strict=True)])
    chosen = [int(np.argmin((unit**2).sum(axis=0)))]
    distance = np.full(unit.shape[1], np.inf)
    while len(chosen) < count:
        distance = np.minimum(distance, ((unit - unit[:, chosen[-1:]]) ** 2).sum(axis=0))
        if distance.max() == 0:
            break
        chosen.append(int(np.argmax(distance.round(9))))
    return points[:, sorted(chosen)]


# The search

_COUNTS = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)
_MOST_POINTS = 1500  # more are binned, which loses nothing that 192 centres could follow
_FEWEST_BINS = 100  # if fewer are filled, the points lie in clusters that bins would blur
_TOLERATED_SWING = 1 / 4  # of the range of y, beyond the data
_LEAST_GAIN, _MOST_GAIN = 0.015, 0.15  # in error, that more centres must bring: what luck gives is about 4/n
_PATIENCE = 3  # counts in a row that bring nothing
_EXACT = 1e-6  # of the range of y


def _find_centers(model: Radial, data: Data) -> Found:
    sample, spans, proxy = data.sample, data.spans, _binned(data)
    inputs, (low, high) = len(spans), sample.y_range
    across = 2 * spans[0].half if inputs == 1 else 2.0
    distinct = np.unique(np.stack(proxy.x), axis=1).shape[1]
    between = (np.linspace(spans[0].low, spans[0].high, 200),) if inputs == 1 else proxy.x
    # The choice of basis should not jump about while λ, or its kind, is being explored.
    objective = Objective(data.intercept, penalised=True)

    def errors(centers: Centers, widths: Floats) -> Floats:
        found = []
        for width in widths:
            basis = Bumps(spans, centers, float(width), model.kernel)
            problem = Problem(basis, reduce(basis, proxy).triangle, objective)
            ridges = np.geomspace(*ridge_range(problem), 40)
            scores = np.nan_to_num(prediction_error(problem, proxy)(ridges), nan=np.inf)
            curve = basis.design(between) @ problem.solve(float(ridges[scores.argmin()])).coefficients
            # Leave-one-out cannot see a curve that swings wildly where there are no points.
            swing = max(curve.max() - high, low - curve.min()) / (high - low or 1)
            found.append(scores.min() * max(1, swing / _TOLERATED_SWING))
        return np.array(found)

    def best_width(count: int | str, zooms: int) -> tuple[float, float]:
        centers = _place_centers(sample if isinstance(count, str) else proxy, spans, count)
        if len(centers[0]) > _COUNTS[-1]:
            # So many centres are slow to try, and once they overlap their number hardly bears on the best width.
            centers = _place_centers(proxy, spans, _COUNTS[-1])
        spacing = across / max(len(centers[0]) ** (1 / inputs) - 1, 1)
        score = partial(errors, centers)
        widest = across if isinstance(count, str) or count == model.centers else 3 * spacing
        if model.width or not _KERNELS[model.kernel].has_width:
            width = model.width or across / 4
        else:
            width = scan(score, spacing, max(widest, 2 * spacing), 4 if widest < across else 8, zooms)[0]
        return width, float(score(np.array([width]))[0])

    count = model.centers or min(_COUNTS[0], distinct)
    if model.centers is None:
        least, since = np.inf, 0
        worthwhile = 1 - float(np.clip(4 / len(proxy), _LEAST_GAIN, _MOST_GAIN))
        for candidate in _COUNTS:
            if candidate > 1.5 * distinct or sample.count * (candidate + 1) ** 2 > MAX_WORK:
                break
            error = best_width(candidate, zooms=0)[1]
            since += 1
            if error < least * worthwhile:
                count, least, since = candidate, error, 0
            if least < _EXACT * (high - low) or (since >= _PATIENCE and not _has_finer_detail(proxy, least)):
                break
    found = replace(model, centers=count, width=model.width or rounded(best_width(count, zooms=1)[0], 9))
    if model.centers is None and count == _COUNTS[-1]:
        advice = "The best number of centres is at the top of its range. Type a larger one for finer detail."
        return Found(found, (advice,))
    return Found(found)


def _has_finer_detail(proxy: Sample, error: float) -> bool:
    """Whether the fit predicts much worse than the noise that differences between neighbours show."""
    return len(proxy.x) == 1 and bool(error > 1.2 * np.sqrt(np.mean(np.diff(proxy.y) ** 2) / 2))


def _binned(data: Data) -> Sample:
    """Few points that stand for many: the weighted means of narrow bins, or a subset for several inputs."""
    sample = data.sample
    if sample.count <= _MOST_POINTS or len(sample.x) > 1:
        return sample.subset(_MOST_POINTS)
    span, sums = data.spans[0], np.zeros((3, _MOST_POINTS + 1))
    for block in sample.used_blocks():
        u = span.unit(block.x[0])
        bins = ((u + 1) * (_MOST_POINTS / 2)).astype(np.intp)
        for summed, values in zip(sums, (block.w, block.w * u, block.w * block.y), strict=True):
            summed += np.bincount(bins, values, len(summed))
    w, u, y = sums[:, sums[0] > 0]
    if len(w) <= _FEWEST_BINS:
        return sample.subset(_MOST_POINTS)
    return Sample((span.middle + span.half * u / w,), y / w, w)
