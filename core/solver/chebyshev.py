"""Polynomials in one or several inputs, evaluated as products of Chebyshev polynomials."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Rows
from core.records import Record
from core.solver.basis import Basis, Span
from core.solver.sample import Inputs


class Chebyshev(Basis, Record):
    spans: tuple[Span, ...]
    degree: int

    @property
    def powers(self) -> Rows:
        """Each term's power of each input, (terms, inputs)."""
        return _powers(len(self.spans), self.degree)

    @property
    def terms(self) -> int:
        return len(self.powers)

    @cached_property
    def factors(self) -> list[list[tuple[int, int]]]:
        """Each term as pairs of an input and its power."""
        return [[(int(i), int(row[i])) for i in np.flatnonzero(row)] for row in self.powers]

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
        maps = ((1 / number(span.half), -number(span.middle) / number(span.half)) for span in self.spans)
        return self.for_all_terms(_chebyshev_in_powers(self.degree, *each) for each in maps)

    def for_all_terms(self, tables: Iterable[NDArray[Any]]) -> NDArray[Any]:
        """The change of basis for the products, from an upper triangular one for each input that keeps the 1."""
        matrix: NDArray[Any] | None = None
        for table, powers in zip(tables, self.powers.T, strict=True):
            matrix = np.full((self.terms, self.terms), table[0, 0]) if matrix is None else matrix
            # Only the terms that hold this input change, and among many inputs they are few.
            matrix[:, powers > 0] *= table[np.ix_(powers, powers[powers > 0])]
            matrix[np.ix_(powers > 0, powers == 0)] = 0
        assert matrix is not None
        return matrix

    @cached_property
    def to_user(self) -> Floats:
        return self.expansion(np.float64)

    @cached_property
    def from_scaled(self) -> Floats:
        return self.for_all_terms([_powers_in_chebyshev(self.degree)] * len(self.spans))

    def user_design(self, x: Inputs) -> Floats:
        design = np.ones((len(x[0]), self.terms))
        for term, factors in enumerate(self.factors):
            for index, power in factors:
                design[:, term] *= x[index] ** power
        return design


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
    return np.array([np.bincount(np.array(chosen, np.intp), minlength=inputs) for chosen in factors])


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
def _powers_in_chebyshev(degree: int) -> Floats:
    # u·T_k = (T_{k−1} + T_{k+1}) / 2, and u·T_0 = T_1.
    times_u = (np.eye(degree + 1, k=1) + np.eye(degree + 1, k=-1)) / 2
    times_u[1:2, 0] = 1
    return np.stack([np.linalg.matrix_power(times_u, k)[:, 0] for k in range(degree + 1)], axis=1)
