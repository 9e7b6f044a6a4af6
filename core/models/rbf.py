"""Radial basis functions, and the search for their number and width by their evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from core.arrays import Floats, Rows
from core.errors import Refusal
from core.formatting import distinct_texts, short
from core.formula.equation import FUNCTION, Equation, Fitted, Subroutine, times, total
from core.formula.parsing import parse
from core.formula.tree import Apply, Node, Variable, substituted
from core.models.model import MAX_TERMS, MAX_WORK, Data, Found, Model, ModelBasis
from core.models.settings import Count, Extent, Keyword, Length, OneOf
from core.records import Record, replace
from core.solver.basis import Span
from core.solver.curve import Curve
from core.solver.parameter import Parameter
from core.solver.penalty import Objective
from core.solver.row_space import RowSpace, find_row_space
from core.solver.sample import Inputs, Sample
from core.solver.search import rounded, scan
from core.solver.smoothing import Smoothing, best_smoothing, stand_ins

MAX_CENTERS = MAX_TERMS - 1
_TINY = np.finfo(float).tiny
_NEGLIGIBLE = 200  # r², beyond which a Gaussian is nothing, and subnormal numbers would slow every later step
_STEEPEST = 3  # no kernel's slope is above this many heights, over a width or over the data, whichever is less
_KNOTS_PER_WIDTH, _FEWEST_WIDTHS = 4, 8  # the second in half of the range, since wide bumps add up to polynomials
_NARROW = 0.5  # of the range: a bump that covers less is worked out only where it lies
_FEWEST_SORTED, _BUMPS_AT_ONCE = 200, 16  # for fewer points or bumps, the calls would cost more than the values
_CANDIDATE_POINTS = 4000  # from which centres in several inputs are chosen

Centers = tuple[tuple[float, ...], ...]  # (inputs, centres), in the user's units


class _Kernel(NamedTuple):
    written: Node  # in r
    value: Callable[[Floats], Floats]  # of s = r²
    second_derivative: Callable[[Floats], Floats]  # in r, also as a function of s
    has_width: bool = True  # otherwise λ makes up for any
    reach: float = np.inf  # the r beyond which it is 0


_in_r = partial(parse, variables={"r": "r"})
_KERNELS = {
    "gaussian": _Kernel(
        _in_r("exp(-r^2)"),
        lambda s: np.exp(-np.minimum(s, _NEGLIGIBLE)) * (s < _NEGLIGIBLE),
        lambda s: (4 * s - 2) * np.exp(-s),
        reach=_NEGLIGIBLE**0.5,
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
            "Enough to overlap at their width.", least=1, most=MAX_CENTERS, slider_top=lambda _: 60,
            keyword=Keyword("data", "A centre at each point", "Instead of evenly spaced centres."),
        ),
    ] = None  # fmt: skip
    width: Annotated[
        float | None,
        Length(
            "Width", "Of each bump, in the unit of x.", "W", rule="The width that the data make likeliest.",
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

    def usual_penalty(self, inputs: int) -> str:
        # It leaves a slope alone, and so does not flatten the curve at the ends of the data.
        return "curvature" if self.centers is None and inputs == 1 else self.default_penalty

    def sizes_to_compare(self, terms: int) -> Sequence[int]:
        return list(np.unique(np.geomspace(2, min(max(24, 2 * terms), 200), 12).round().astype(int)).tolist())

    def sizes_to_overlay(self, extent: Extent) -> Sequence[int]:
        return 3, 5, 8, 13, 21


class Bumps(ModelBasis, Record):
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

    def _squares(self, x: Inputs, bumps: slice = slice(None)) -> Floats:
        parts = (np.square((v - c[bumps]) / scale) for v, c, scale in zip(x, self._columns, self.scales, strict=True))
        return np.asarray(sum(parts, next(parts)))

    def _values(self, x: Inputs, bumps: slice = slice(None)) -> Floats:
        return _KERNELS[self.kernel].value(self._squares(x, bumps)) * (1 / self._height)

    def fill(self, x: Inputs, out: Floats) -> None:
        out[0] = 1
        if not self._is_banded(x):
            out[1:] = self._values(x)
            return
        out[1:] = 0
        for points, bumps, values in self._band(x[0]):
            out[1:][bumps, points] = values

    def design_along(self, x: Inputs, directions: Floats) -> Floats:
        if not self._is_banded(x):
            return super().design_along(x, directions)
        out = np.empty((len(x[0]), *directions.shape[1:]))
        for points, bumps, values in self._band(x[0]):
            out[points] = directions[0] + values.T @ directions[1:][bumps]
        return out

    def _is_banded(self, x: Inputs) -> bool:
        narrow = len(x) == 1 and _KERNELS[self.kernel].reach * self.width < _NARROW * self.spans[0].half
        return narrow and len(x[0]) >= _FEWEST_SORTED and bool(np.isfinite(x[0]).all())

    def _band(self, x: Floats) -> Iterator[tuple[Rows, slice, Floats]]:
        """Each stretch of neighbouring points, the bumps that reach it, and their values there."""
        order, centers = np.argsort(x), self._columns[0, :, 0]
        reach = _KERNELS[self.kernel].reach * self.width
        for points in np.split(order, x[order].searchsorted(centers[_BUMPS_AT_ONCE::_BUMPS_AT_ONCE])):
            if len(points):
                bumps = slice(*centers.searchsorted([x[points[0]] - reach, x[points[-1]] + reach]))
                yield points, bumps, self._values((x[points],), bumps)

    @cached_property
    def row_space(self) -> RowSpace | None:
        if len(self.spans) > 1 or not _KERNELS[self.kernel].has_width:
            return None
        span = self.spans[0]
        least = _KNOTS_PER_WIDTH * min(max(2 * span.half / self.width, _FEWEST_WIDTHS), self.size)
        return find_row_space(lambda u: self.design((span.middle + span.half * u,)), self.size, round(least))

    def second_derivative(self, x: Floats) -> Floats:
        second = _KERNELS[self.kernel].second_derivative(self._squares((x,))) * (self.spans[0].half / self.width) ** 2
        return np.vstack([np.zeros(len(x)), second / self._height])

    @cached_property
    def to_user(self) -> Floats:
        return np.diag([1.0] + [1 / self._height] * (self.terms - 1))

    @property
    def from_scaled(self) -> Floats:
        return np.diag(1 / self.to_user.diagonal())

    @cached_property
    def knots(self) -> Floats:
        span = self.spans[0]
        near = self._columns[0] + self.scales[0] * np.array([-3, -1, 0, 1, 3])
        knots = np.unique(np.clip(np.append(near, super().knots), span.low, span.high))
        if not _KERNELS[self.kernel].has_width:
            return knots  # each centre is a corner in some derivative
        # However many smooth bumps overlap, they hold no detail much finer than their width.
        cells = (knots[:-1] - span.low) // (min(self.scales[0], span.half / _FEWEST_WIDTHS) / _KNOTS_PER_WIDTH)
        return np.append(knots[:-1][np.diff(cells, prepend=-1) > 0], knots[-1])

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
        equation.function = Subroutine(tuple(places), {r: distance}, body)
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


# The search. Overlapping bumps under a ridge penalty are a Gaussian process, whose evidence picks their width.

_COUNTS = (8, 11, 16, 22, 32, 45, 64, 90, 128, 192)
_OVERLAP = 1.4  # the width over the spacing: then where the centres stand no longer shows in the curve
_WIDER = (2.0, 2.8, 4.0, 5.6)  # tried as well with the fewest centres, and with several inputs
_SPARE = 1.6  # times as many, and as narrow: λ and not the basis must limit the curve, or the band would miss that
_WIDTH_STEPS = 8  # for a given number of centres
_CENTERS_PER_POINT = 1.5  # at most
_WORTHWHILE = 0.5  # in log evidence, that more centres must bring
_PATIENCE = 3  # counts in a row that bring nothing
_DIGITS = 4


def _find_centers(model: Radial, data: Data) -> Found:
    sample, spans, points = data.sample, data.spans, stand_ins(data.sample)
    inputs = len(spans)
    across = 2 * spans[0].half if inputs == 1 else 2.0
    # The choice of basis should not jump about while λ, or its kind, is being explored.
    objective = Objective(data.intercept, penalised=True)

    def smoothing(centers: Centers, width: float) -> Smoothing:
        return best_smoothing(Bumps(spans, centers, float(width), model.kernel), objective, points)

    def spacing(centers: Centers) -> float:
        return float(across / max(len(centers[0]) ** (1 / inputs) - 1, 1))

    given = model.width or (None if _KERNELS[model.kernel].has_width else across / 4)
    if model.centers is not None:
        centers = _place_centers(sample if isinstance(model.centers, str) else points, spans, model.centers)
        if len(centers[0]) > _COUNTS[-1]:
            # So many centres are slow to try, and once they overlap their number hardly bears on the best width.
            centers = _place_centers(points, spans, _COUNTS[-1])

        def losses(widths: Floats) -> Floats:
            return np.array([-smoothing(centers, width).score for width in widths])

        width = given or scan(losses, spacing(centers), max(across, 2 * spacing(centers)), _WIDTH_STEPS, zooms=1)[0]
        return Found(replace(model, width=rounded(width, _DIGITS)))

    most = _CENTERS_PER_POINT * np.unique(np.stack(points.x), axis=1).shape[1]
    counts = [count for count in _COUNTS if count <= most and sample.count * (count + 1) ** 2 <= MAX_WORK]
    best, chosen, since = Smoothing(0, -np.inf), (int(min(most, _COUNTS[0])), given or across), 0
    for count in counts or [chosen[0]]:
        centers, since = _place_centers(points, spans, count), since + 1
        overlaps = (_OVERLAP, *_WIDER) if count <= _COUNTS[0] or inputs > 1 else (_OVERLAP,)
        for width in [given] if given else [overlap * spacing(centers) for overlap in overlaps]:
            if (found := smoothing(centers, width)).score > best.score + _WORTHWHILE:
                best, chosen, since = found, (count, width), 0
        # What passes for correlated noise may be finer detail.
        if since >= _PATIENCE and not best.correlation:
            break
    count, width = chosen
    if inputs == 1 and not given:
        finer = min(round(_SPARE * count), _COUNTS[-1], int((MAX_WORK / sample.count) ** 0.5) - 1)
        count, width = finer, width * count / finer
    settled = replace(model, centers=count, width=model.width or rounded(width, _DIGITS))
    advice = "The best number of centres is at the top of its range. Type a larger one for finer detail."
    return Found(settled, (advice,) if chosen[0] == _COUNTS[-1] else ())
