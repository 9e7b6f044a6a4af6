"""Polynomials in one or several inputs, evaluated as products of Chebyshev polynomials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Rows
from core.solver.basis import Basis, Span
from core.solver.sample import Inputs


@dataclass(frozen=True)
class Polynomial(Basis):
    spans: tuple[Span, ...]
    degree: int

    @property
    def powers(self) -> Rows:
        """Each term's power of each input, (terms, inputs)."""
        return _powers(len(self.spans), self.degree)

    @property
    def terms(self) -> int:
        return len(self.powers)

    def names(self, symbols: Sequence[str]) -> list[str]:
        return [
            "*".join(f"{s}^{k}" if k > 1 else s for s, k in zip(symbols, row, strict=True) if k) or "1"
            for row in self.powers
        ]

    def fill(self, x: Inputs, out: Floats) -> None:
        if len(x) == 1:
            _chebyshev(self.spans[0].unit(x[0]), out)
            return
        out[:] = 1
        single = np.empty((self.degree + 1, out.shape[1]))
        for span, values, powers in zip(self.spans, x, self.powers.T, strict=True):
            _chebyshev(span.unit(values), single)
            out[powers > 0] *= single[powers[powers > 0]]

    def second_derivative(self, x: Floats) -> Floats:
        second = np.polynomial.chebyshev.chebder(np.eye(self.terms), 2)
        return np.asarray(second.T @ self.design((x,)).T[: len(second)])

    def expansion(self, number: Callable[[float], Any]) -> NDArray[Any]:
        """`to_user` in any arithmetic, such as Fraction."""
        matrix: NDArray[Any] = np.array(1)
        for span, powers in zip(self.spans, self.powers.T, strict=True):
            scale, shift = 1 / number(span.half), -number(span.middle) / number(span.half)
            matrix = matrix * _chebyshev_in_powers(self.degree, scale, shift)[np.ix_(powers, powers)]
        return matrix

    @cached_property
    def to_user(self) -> Floats:
        return self.expansion(np.float64)

    @property
    def from_scaled(self) -> Floats:
        return _powers_in_chebyshev(len(self.spans), self.degree)

    def user_design(self, x: Inputs) -> Floats:
        return np.asarray(np.prod(np.stack(x, axis=1)[:, None, :] ** self.powers, axis=2))


def _chebyshev(u: Floats, out: Floats) -> None:
    out[0] = 1
    out[1:2] = u
    twice = u + u
    for k in range(2, len(out)):
        np.multiply(twice, out[k - 1], out=out[k])
        out[k] -= out[k - 2]


@cache
def _powers(inputs: int, degree: int) -> Rows:
    factors = (c for total in range(degree + 1) for c in combinations_with_replacement(range(inputs), total))
    return np.array([[chosen.count(index) for index in range(inputs)] for chosen in factors], np.intp)


def _chebyshev_in_powers(degree: int, scale: Any, shift: Any) -> NDArray[Any]:
    """Column k holds T_k(scale·x + shift) in powers of x."""
    table = np.full((degree + 1, degree + 1), scale * 0)
    table[0, 0] += 1
    for k in range(1, degree + 1):
        last = table[:k, k - 1] * min(k, 2)
        table[:k, k] = shift * last - table[:k, k - 2] if k > 1 else shift * last
        table[1 : k + 1, k] += scale * last
    return table


@cache
def _powers_in_chebyshev(inputs: int, degree: int) -> Floats:
    # u·T_k = (T_{k−1} + T_{k+1}) / 2, and u·T_0 = T_1.
    times_u = (np.eye(degree + 1, k=1) + np.eye(degree + 1, k=-1)) / 2
    times_u[1:2, 0] = 1
    single = np.stack([np.linalg.matrix_power(times_u, k)[:, 0] for k in range(degree + 1)], axis=1)
    return np.asarray(np.prod([single[np.ix_(powers, powers)] for powers in _powers(inputs, degree).T], axis=0))
