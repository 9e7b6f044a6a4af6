"""The smoothing spline: a natural cubic spline, given by its values at the knots (Green and Silverman 1994)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

import numpy as np

from core.arrays import Floats, Rows
from core.errors import Refusal
from core.formatting import counted, distinct_texts
from core.formula.equation import FUNCTION, Equation, Fitted, Subroutine, times, total
from core.formula.parsing import parse
from core.formula.tree import Apply, Node, Variable, substituted
from core.models.model import MAX_TERMS, Data, Found, Model, ModelBasis
from core.models.settings import Count
from core.records import Record, replace
from core.solver.basis import Span
from core.solver.sample import Inputs

# Past the first so many distinct x, knots are added as the cube root of their number: λ, not they, smooths the curve.
_KNOT_AT_EACH_X, _MOST_AUTOMATIC = 50, 100
_MOST_POINTS = 20_000  # enough to place the knots at quantiles
_CLOSEST = 1e-6  # of the range of x; nearer knots would make the curvature penalty singular
_STEPS_A_PIECE = 4
_POINTS_A_PIECE = 12  # from which it pays to reduce each piece by itself
_CACHED_NUMBERS = 40_000
_NUMBERS_A_POINT = 16  # the root of its piece's covariance, which is the most that a pass holds

_PIECE = parse("t*(p + t*(q + t*r))", {name: name for name in "tpqr"})
_PLACE_IN_PIECE = parse("min(max((x - c)/h, 0), 1)", {name: name for name in "xch"})


class Spline(Model):
    family = "spline"
    label = "Smoothing spline"
    description = "The least bent curve that follows the points, with no shape assumed."
    default_ridge = None
    default_penalty = "curvature"

    knots: Annotated[
        int | None,
        Count(
            "Knots", "Where the cubic pieces meet: at each distinct x, or at so many quantiles.", "N",
            "number of knots",
            "One at each x for few points, and enough for more.",
            least=2, most=MAX_TERMS - 1, slider_top=lambda _: 100,
        ),
    ] = None  # fmt: skip

    @property
    def title(self) -> str:
        return f"Spline, {counted(self.knots, 'knot')}" if self.knots else "Spline"

    def most_terms(self, inputs: int, points: int) -> int:
        return min(self.knots or _MOST_AUTOMATIC, max(points, 1))

    def search(self, data: Data) -> Found:
        distinct = len(_distinct_x(data))
        enough = round(_KNOT_AT_EACH_X * (distinct / _KNOT_AT_EACH_X) ** (1 / 3))
        return Found(replace(self, knots=self.knots or max(min(distinct, enough, _MOST_AUTOMATIC), 2)))

    def basis(self, data: Data) -> Cardinal:
        assert self.knots is not None
        x = _distinct_x(data)
        chosen = np.linspace(0, len(x) - 1, min(self.knots, len(x))).round().astype(int)
        return Cardinal(data.spans, tuple(x[chosen].tolist()))


def _distinct_x(data: Data) -> Floats:
    if len(data.spans) > 1:
        raise Refusal("A spline takes one input. Keep one x column, or choose another model.")
    span = data.spans[0]
    x = np.unique(np.r_[span.low, data.sample.subset(_MOST_POINTS).x[0], span.high])
    return np.asarray(x[np.r_[True, np.diff(x) > 2 * _CLOSEST * span.half]])


class Cardinal(ModelBasis, Record):
    """The constant, and for each knot but the first the spline that is 1 there and 0 at the others."""

    spans: tuple[Span, ...]
    places: tuple[float, ...]

    only_approximates = True

    @property
    def terms(self) -> int:
        return len(self.places)

    @cached_property
    def knots(self) -> Floats:
        return np.array(self.places)

    @cached_property
    def _steps(self) -> Floats:
        return np.diff(self.knots) / self.spans[0].half

    @cached_property
    def _pieces(self) -> Floats:
        """(pieces, 4, terms): each term on each piece, in powers of a t that runs from 0 to 1 along it."""
        h, values = self._steps[:, None], np.eye(self.terms)
        values[:, 0] = 1
        inner = self._steps[1:-1] / 6
        band = np.diag((self._steps[:-1] + self._steps[1:]) / 3)
        band[np.arange(len(inner)), np.arange(len(inner)) + 1] = inner
        rises = np.diff(values, axis=0)
        second = np.pad(np.linalg.solve(band + np.triu(band, 1).T, np.diff(rises / h, axis=0)), ((1, 1), (0, 0)))
        left, right = second[:-1] * h**2, second[1:] * h**2
        return np.stack([values[:-1], rises - left / 3 - right / 6, left / 2, (right - left) / 6], axis=1)

    def _locate(self, x: Floats) -> tuple[Rows, Floats]:
        """The piece of each x, and its t, which is beyond 0 or 1 outside the knots."""
        piece = np.clip(np.searchsorted(self.knots, x) - 1, 0, self.terms - 2)
        return piece, (x - self.knots[piece]) / np.diff(self.knots)[piece]

    def _powers(self, x: Floats) -> tuple[Rows, Floats]:
        """The piece of each x, and 1, t, t² and t³, which go straight on outside the knots: (points, 4)."""
        piece, place = self._locate(x)
        t = np.clip(place, 0, 1)
        return piece, np.array([np.ones(len(x)), place, t * (2 * place - t), t * t * (3 * place - 2 * t)]).T

    def fill(self, x: Inputs, out: Floats) -> None:
        if self.terms > 1:
            piece, powers = self._powers(x[0])
            step = max(_CACHED_NUMBERS // (4 * self.terms), 1)
            for rows in (slice(start, start + step) for start in range(0, len(piece), step)):
                out[:, rows] = (powers[rows, None] @ self._pieces[piece[rows]])[:, 0].T
        out[0] = 1

    def combined(self, x: Inputs, coefficients: Floats) -> Floats:
        if self.terms == 1:
            return super().combined(x, coefficients)
        piece, powers = self._powers(x[0])
        return np.asarray(np.einsum("ij,ij->i", powers, (self._pieces @ coefficients)[piece]))

    @property
    def breadth(self) -> int:
        return min(self.terms, _NUMBERS_A_POINT)

    def _goes_by_pieces(self, x: Inputs) -> bool:
        return self.terms > 1 and len(x[0]) >= _POINTS_A_PIECE * self.terms

    def curve_and_variance(self, x: Inputs, coefficients: Floats, root: Floats) -> tuple[Floats, Floats]:
        """On one piece the curve is a cubic, whose four coefficients have a covariance of their own."""
        if not self._goes_by_pieces(x):
            return super().curve_and_variance(x, coefficients, root)
        piece, powers = self._powers(x[0])
        roots = np.asarray(np.linalg.qr((self._pieces @ root).transpose(0, 2, 1), mode="r"))
        coordinates = np.einsum("ijk,ik->ij", roots[piece], powers)
        curve = np.einsum("ij,ij->i", powers, (self._pieces @ coefficients)[piece])
        return curve, np.einsum("ij,ij->i", coordinates, coordinates)

    def weighted_rows(self, x: Inputs, outputs: Floats, w: Floats) -> Floats:
        """On one piece every term is a cubic, so its points reduce to four rows, and one more for each output."""
        if not self._goes_by_pieces(x):
            return super().weighted_rows(x, outputs, w)
        piece, powers = self._powers(x[0])
        order, counts = np.argsort(piece.astype(np.uint16), kind="stable"), np.bincount(piece)
        # All go through one stacked QR, in batches of equal height that each lie on one piece.
        height = 2 * len(w) // np.count_nonzero(counts)
        batches = -(-counts // height)
        starts = np.repeat((np.cumsum(batches) - batches) * height - (np.cumsum(counts) - counts), counts)
        stack = np.zeros((batches.sum() * height, 4 + len(outputs)))
        stack[starts + np.arange(len(w))] = (np.hstack([powers, outputs.T]) * np.sqrt(w)[:, None])[order]
        r = np.asarray(np.linalg.qr(stack.reshape(batches.sum(), height, -1), mode="r"))
        terms = r[:, :, :4] @ self._pieces[np.repeat(np.arange(len(counts)), batches)]
        return np.concatenate([terms, r[:, :, 4:]], axis=2).reshape(-1, self.terms + len(outputs))

    def second_derivative(self, x: Floats) -> Floats:
        piece, t = self._locate(x)
        square, cube = self._pieces[piece, 2], self._pieces[piece, 3]
        return np.asarray((2 * square + 6 * t[:, None] * cube).T / self._steps[piece] ** 2)

    @property
    def to_user(self) -> Floats:
        return np.eye(self.terms)

    @property
    def drawing_step(self) -> float:
        return 2 * self.spans[0].half / self.terms / _STEPS_A_PIECE

    def names(self, symbols: Sequence[str]) -> list[str]:
        return ["1", *(f"s({place})" for place in distinct_texts([(place,) for place in self.places])[1:])]

    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        """The value at the first knot, plus what the curve rises along each piece and beyond either end."""
        terms: list[Node] = [Fitted(values[0], 1.0)]
        if self.terms == 1:
            return terms
        x, rises, lengths = equation.inputs[0], self._pieces[:, 1:] @ values, np.diff(self.knots)
        letters = {"c": "cmk", "h": "hwl", "p": "pad", "q": "qbf", "r": "rgn", "t": "tsz"}
        names = {key: equation.name(choices) for key, choices in letters.items()}
        meanings = {key: Variable(name) for key, name in names.items()} | {"x": x}
        steps = {names.pop("t"): substituted(_PLACE_IN_PIECE, meanings)}
        equation.function = Subroutine(tuple(names.values()), steps, substituted(_PIECE, meanings))
        slopes = np.abs(rises) @ [1, 2, 3] / lengths
        for start, length, slope, rise in zip(self.places, lengths, slopes, rises, strict=False):
            powers = (Fitted(value, len(rise)) for value in rise)
            terms.append(Apply(FUNCTION, (Fitted(start, slope), Fitted(length, slope), *powers)))
        ends = (
            ("min", self.places[0], rises[0, 0] / lengths[0]),
            ("max", self.places[-1], rises[-1] @ [1, 2, 3] / lengths[-1]),
        )
        for side, place, slope in ends:
            beyond = Apply(side, (total([x, -Fitted(place, abs(slope))]), 0.0))
            terms.append(times(Fitted(slope, self.spans[0].half), beyond))
        return terms
