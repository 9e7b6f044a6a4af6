"""Polynomials in one or several inputs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from typing import Annotated, Self

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.formula.equation import LOWERED, Equation, Fitted, over, times, total
from core.formula.tree import Apply, Node
from core.models.model import MAX_TERMS, Data, Model, ModelBasis
from core.models.settings import Count, Extent
from core.solver.basis import Span
from core.solver.chebyshev import Chebyshev

MAX_DEGREE = 50

# How far the terms may exceed the variation that they add up to. A program loses as many of its 16 digits, whereas
# an equation for reading only has to show more of them.
_SLIGHT_CANCELLATION, _READABLE_CANCELLATION = 1e4, 1e9
_WORTH_CENTRING = 10  # centring x must save a digit
_MOST_SUGGESTED_DEGREE, _MOST_SUGGESTED_TERMS = 15, 100


class Polynomial(Model):
    family = "polynomial"
    label = "Poly"
    description = "A straight line, a parabola or any higher degree."
    featured = True
    size_setting = "degree"

    degree: Annotated[
        int,
        Count(
            "Degree", "The highest power of x.", "D",
            least=0, most=MAX_DEGREE, slider_top=lambda extent: 15 if extent.inputs == 1 else 6,
        ),
    ] = 1  # fmt: skip

    @property
    def title(self) -> str:
        return "Linear fit" if self.degree == 1 else f"Degree {self.degree}"

    @property
    def name(self) -> str:
        return "Polynomial"

    def most_terms(self, inputs: int, points: int) -> int:
        return math.comb(inputs + self.degree, self.degree)

    def basis(self, data: Data) -> Powers:
        if (terms := self.most_terms(len(data.inputs), 0)) > MAX_TERMS:
            raise Refusal(
                f"{len(data.inputs)} inputs at degree {self.degree} give {terms:,} terms, and the limit is "
                f"{MAX_TERMS:,}. Lower the degree."
            )
        return Powers(data.spans, self.degree)

    def sizes_to_compare(self, terms: int) -> Sequence[int]:
        return range(min(max(12, self.degree + 3), MAX_DEGREE) + 1)

    def sizes_to_overlay(self, extent: Extent) -> Sequence[int]:
        return range(min(extent.points, 10 if extent.inputs == 1 else 4))

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        models = map(Polynomial, range(_MOST_SUGGESTED_DEGREE + 1))
        yield (model for model in models if model.most_terms(inputs, 0) <= _MOST_SUGGESTED_TERMS)


class Powers(Chebyshev, ModelBasis):
    @property
    def is_straight_line(self) -> bool:
        return self.degree == 1 == len(self.spans)

    def names(self, symbols: Sequence[str]) -> list[str]:
        return ["*".join(f"{symbols[i]}^{k}" if k > 1 else symbols[i] for i, k in row) or "1" for row in self.factors]

    @property
    def titles(self) -> Mapping[str, str]:
        return {"1": "Intercept"} | ({"x": "Slope"} if self.is_straight_line else {})

    def dimensioned_terms(self, inputs: Sequence[Node]) -> Sequence[Node]:
        return self._products([1.0] * self.terms, lambda i, k: Apply("^", (inputs[i], float(k))))

    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        """In powers of x, or else of a centred u, or else in a basis that cancels at no degree."""
        variation = np.abs(working[1:]).sum()
        tolerated = _READABLE_CANCELLATION if equation.rounded else _SLIGHT_CANCELLATION

        def cancellation(basis: Powers, coefficients: Floats) -> float:
            # The constant's digits are the data's own where y is far from 0, and no form would save them.
            excess = np.abs(coefficients) @ basis.greatest - 4 * abs(working[0])
            return 0.0 if excess <= 0 else float(np.nan_to_num(excess / variation, nan=np.inf))

        if (in_x := cancellation(self, values)) <= _SLIGHT_CANCELLATION:
            return self._series(equation, values, equation.inputs)
        centred = self._centred
        coefficients = centred.to_user @ working
        in_u = cancellation(centred, coefficients)
        if in_x <= min(_WORTH_CENTRING * in_u, tolerated):
            return self._series(equation, values, equation.inputs)
        if in_u <= tolerated:
            return centred._series(equation, coefficients, _centre(equation, map(_round_map, self.spans)))
        if equation.rounded:
            return self._chebyshev_sum(equation, working)
        return centred._newton_form(working, _centre(equation, map(_round_map, self.spans)))

    @cached_property
    def greatest(self) -> Floats:
        """The greatest size of each power over the data."""
        farthest = np.array([abs(span.middle) + span.half for span in self.spans])
        return np.asarray(np.prod(farthest**self.powers, axis=1))

    @cached_property
    def _centred(self) -> Powers:
        return Powers(tuple(span.mapped(*_round_map(span)) for span in self.spans), self.degree)

    def _series(self, equation: Equation, coefficients: Floats, x: Sequence[Node]) -> list[Node]:
        if not equation.rounded:
            return self._nested(coefficients, lambda index, _: x[index])
        numbers = map(Fitted, coefficients.tolist(), self.greatest.tolist())
        return self._products(numbers, lambda i, k: Apply("^", (x[i], float(k))) if k > 1 else x[i])

    def _chebyshev_sum(self, equation: Equation, working: Floats) -> list[Node]:
        u = _centre(equation, ((span.middle, span.half) for span in self.spans))
        equation.remarks.append("Tₖ are the Chebyshev polynomials")
        numbers = (Fitted(value, 1.0) for value in working.tolist())
        return self._products(numbers, lambda i, k: Apply(f"T{k}".translate(LOWERED), (u[i],)))

    def _products(self, numbers: Iterable[Node], factor: Callable[[int, int], Node]) -> list[Node]:
        pairs = zip(numbers, self.factors, strict=True)
        return [reduce(times, (factor(*each) for each in row), number) for number, row in pairs]

    def _newton_form(self, working: Floats, u: Sequence[Node]) -> list[Node]:
        nodes = [_leja_points(span, self.degree) for span in self.spans]
        matrix = self.for_all_terms(map(_chebyshev_in_newton, self.spans, nodes))
        return self._nested(matrix @ working, lambda index, k: total([u[index], -float(nodes[index][k])]))

    def _nested(self, coefficients: Floats, factor: Callable[[int, int], Node]) -> list[Node]:
        """Horner's scheme in several inputs. `factor(i, k)` takes input i from power k to k + 1."""
        by_powers = dict(zip(map(tuple, self.powers.tolist()), coefficients.tolist(), strict=True))

        def multiples(powers: tuple[int, ...], first: int) -> list[Node]:
            terms: list[Node] = [by_powers[powers]]
            for i in range(first, len(powers)) if sum(powers) < self.degree else ():
                higher = (*powers[:i], powers[i] + 1, *powers[i + 1 :])
                terms.append(times(factor(i, powers[i]), total(multiples(higher, i))))
            return terms

        return multiples((0,) * len(self.spans), 0)


def _round_map(span: Span) -> tuple[float, float]:
    """Short numbers near a span's middle and half-width."""
    return round(span.middle, 1 - math.floor(math.log10(span.half))) + 0.0, float(f"{span.half:.2g}")


def _centre(equation: Equation, maps: Iterable[tuple[float, float]]) -> list[Node]:
    """Define u = (x − origin)/unit for each input."""
    several = len(equation.inputs) > 1
    return [
        equation.define("uvz", over(total([x, -origin]), unit), number if several else None)
        for number, (x, (origin, unit)) in enumerate(zip(equation.inputs, maps, strict=True), 1)
    ]


def _leja_points(span: Span, count: int) -> Floats:
    """Each as far as can be from those before it, which makes Newton's form stable at any degree."""
    grid, points = np.linspace(span.low, span.high, 2001).round(3), np.empty(0)
    for _ in range(count):
        points = np.append(points, grid[np.argmax(np.abs(grid[:, None] - points).prod(axis=1))])
    return points


def _chebyshev_in_newton(span: Span, points: Floats) -> Floats:
    """Column k holds the span's T_k in terms of 1, (u − p₀), (u − p₀)(u − p₁), …"""
    size = len(points) + 1
    times_unit = np.diag(span.unit(np.append(points, 0))) + np.eye(size, k=-1) / span.half
    columns = [np.eye(size)[0], times_unit[:, 0]]
    while len(columns) < size:
        columns.append(2 * times_unit @ columns[-1] - columns[-2])
    return np.stack(columns, axis=1)
