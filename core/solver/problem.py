"""Weighted least squares with ridge, solved from the triangle at a cost that does not depend on n.

Rank comes from an SVD, a ridge solution from the QR of [R; √λ·I], and the whole path over λ from one more SVD.
"""

from __future__ import annotations

import math
from functools import cached_property, lru_cache

import numpy as np

from core.arrays import EPSILON, Floats
from core.errors import Refusal
from core.progress import checkpoint
from core.records import Record, replace
from core.solver.basis import Basis
from core.solver.penalty import (
    LEAST_SQUARES,
    UNITLESS,
    Objective,
    Penalty,
    allowed_directions,
    gamma_of,
    penalty_of,
    scaled_penalty,
    user_directions,
)
from core.solver.sample import Sample
from core.solver.triangle import Triangle, reduce

_SMALLEST_Y, _LARGEST_Y = 1e-140, 1e154  # whose squares exist, with all their digits
_WORST_IDENTITY = 1e-4  # how far R·R⁻¹ may be from what it should be, before the curve has too few digits left
_WORTH_SETTING_ASIDE = 200  # directions that the data do not bear on
_WELL_CONDITIONED = 1e8  # half of the digits survive


class Solution(Record, eq=False):
    coefficients: Floats  # working, (size,)
    sampling: Floats  # F, such that the estimate's covariance is noise² · FFᵀ
    inverse: Floats  # G, such that GGᵀ = (XᵀWX + λΓᵀΓ)⁻¹, and GᵀXᵀWXG is diagonal
    filters: Floats  # that diagonal: the share of each direction that the data decide, not the penalty
    sse: float
    shown: Solution | None = None  # the same in the user's terms, if it was solved in them
    beyond: Floats | None = None  # more columns of G, kept apart since they move the curve only beyond the spans

    @cached_property
    def whole_inverse(self) -> Floats:
        return self.inverse if self.beyond is None else np.hstack([self.inverse, self.beyond])

    @property
    def parameters(self) -> float:
        """The trace of the hat matrix."""
        return float(self.filters.sum())


class Spectrum(Record, eq=False):
    """The problem along directions in which λ acts alone: it keeps s² / (s² + λ) of each."""

    sizes: Floats  # s
    directions: Floats  # (rank, len(sizes)), in the coordinates of Problem.target
    target: Floats  # the data along them
    reachable: Floats  # (rank, rank) projector on all that the model can reach
    rest: float  # the squared residual that no λ removes
    free: int  # directions that λ leaves alone
    free_log_size: float

    def lost(self, ridges: Floats) -> Floats:
        """The share of each direction that each λ removes, (directions, ridges)."""
        return ridges / (self.sizes[:, None] ** 2 + ridges)

    def sse(self, ridges: Floats) -> Floats:
        return np.asarray(self.rest + self.target**2 @ self.lost(ridges) ** 2)

    def penalised_sse(self, ridges: Floats) -> Floats:
        """The least of SSE + λ‖Γβ‖²."""
        return np.asarray(self.rest + self.target**2 @ self.lost(ridges))

    def parameters(self, ridges: Floats) -> Floats:
        return np.asarray(self.free + (1 - self.lost(ridges)).sum(axis=0))


class Problem:
    """One triangle under one model's constraint and penalty. λ here is for the weights as given."""

    def __init__(
        self, basis: Basis, triangle: Triangle, objective: Objective = LEAST_SQUARES, extra: Floats | None = None
    ) -> None:
        """`extra` is one more unpenalised direction: a nonlinear parameter's, for its share in the errors."""
        if not np.isfinite(triangle.r).all():
            raise Refusal("The model is undefined or too large at some of these points. Try other settings or units.")
        if (size := np.hypot.reduce(triangle.r[:, -1])) and not _SMALLEST_Y < size < _LARGEST_Y:
            raise Refusal(f"The y values are too {'large' if size > 1 else 'small'} to square. Use other units.")
        self.basis, self.triangle, self.objective = basis, triangle, objective
        self._extra = np.empty((basis.size, 0)) if extra is None else extra[:, None] / np.abs(extra).max()
        r, z = triangle.r[:-1, :-1], triangle.r[:-1, -1]
        # A free constant absorbs the offset exactly. Otherwise y has to be whole again.
        self.offset = (
            triangle.offset
            if objective.intercept and (objective.penalty in UNITLESS or not objective.penalised)
            else 0.0
        )
        z = z + (triangle.offset - self.offset) * r[:, 0]
        if basis.anchor is not None:
            z = z - r @ basis.anchor
        height = np.flatnonzero(r.any(axis=1)).max(initial=0) + 1  # few points, or condensed ones, leave rows of zeros
        r, z, beyond = r[:height], z[:height], z[height:]
        self._in_row_space = False
        self._last: tuple[float, Solution] | None = None
        left, self.singular_values, turn = self._decomposed(r)
        self._tolerance = EPSILON * max(4 * turn.shape[1], 2 * math.sqrt(triangle.count))
        significant = self.singular_values > self.singular_values.max(initial=0) * self._tolerance
        self.rank = rank = min(int(np.count_nonzero(significant)), triangle.count)
        self._left = left[:, :rank]
        self.rows, self.target = self._left.T @ r, self._left.T @ z
        self.whiten = turn[:, :rank] / self.singular_values[:rank]
        self.undetermined = turn[:, rank:]
        self.floor = float(triangle.r[-1, -1] ** 2 + beyond @ beyond + np.sum((left[:, rank:].T @ z) ** 2))

    def _decomposed(self, r: Floats) -> tuple[Floats, Floats, Floats]:
        """The SVD within the coefficients that the model may take. Those are the columns of the last factor."""
        basis, intercept = self.basis, self.objective.intercept
        if not intercept or self._extra.size or basis.size > basis.terms:
            allowed = np.hstack([self._padded(allowed_directions(basis, intercept)), self._extra])
            left, sizes, right = np.linalg.svd(r @ allowed)
            return left, sizes, allowed @ right.T
        if (space := basis.row_space) and (along := space.coordinates(r)) is not None:
            self._in_row_space = True
            left, sizes, right = np.linalg.svd(along)
            return left, sizes, np.hstack([space.inside @ right.T, space.outside])
        left, sizes, right = np.linalg.svd(r)
        return left, sizes, right.T

    @property
    def weight_unit(self) -> float:
        """The weight that counts as 1 to the user's λ."""
        return self.triangle.weight / self.triangle.count if self.objective.penalty in UNITLESS else 1.0

    def solve(self, ridge: float) -> Solution:
        """The last solution is kept, since a robust fit ends by asking for it again."""
        checkpoint()
        if (last := self._last) is None or last[0] != ridge:
            self._last = last = ridge, self._solved(ridge)
        return last[1]

    def _solved(self, ridge: float) -> Solution:
        if ridge == 0:
            gain = self._least_norm() if self.undetermined.size else self.whiten
            return self._solution(gain, self.whiten, np.ones(self.rank), self.floor)
        shown, unseen = None, np.empty((self.basis.size, 0))
        if self._suits_user_terms:
            shown, inverse, top = self._stacked_in_user_terms(ridge)
        else:
            penalty, unseen = self._seen_and_unseen
            inverse, top = self._stacked(penalty, ridge)
        if (
            self.objective.penalty not in UNITLESS
            and np.abs(self.rows @ inverse - top).max(initial=0) > _WORST_IDENTITY
        ):
            raise Refusal("These terms differ too much in size for a penalty on them as shown. Use the scaled penalty.")
        left, kept, right = np.linalg.svd(top)
        filters = np.append(kept**2, np.zeros(len(right) - len(kept) + unseen.shape[1]))
        missed = left.T @ self.target
        missed[: len(kept)] *= 1 - kept**2
        sse = self.floor + float(missed @ missed)
        solution = self._solution(
            inverse @ top.T, np.hstack([inverse @ right.T, unseen / math.sqrt(ridge)]), filters, sse
        )
        if shown is not None:
            return replace(solution, shown=self._solution(shown @ top.T, shown @ right.T, filters, sse))
        if self._in_row_space:
            return replace(solution, beyond=_split_by_row_space(self.basis, self.objective)[1] / math.sqrt(ridge))
        return solution

    def step_along(self, direction: Floats) -> float:
        """The least-squares coefficient of one more direction, if it were added. 0 if the model spans it already."""
        r = self.triangle.r[: len(self._left)]
        column, y = r[:, :-1] @ direction, r[:, -1]
        new, residual = (each - self._left @ (self._left.T @ each) for each in (column, y))
        size = np.hypot.reduce(new)
        return float((new / size) @ residual / size) if size > self._tolerance * np.hypot.reduce(column) else 0.0

    def at_anchor(self) -> Solution:
        """For a basis that is at its minimum already. One more step would only follow rounding, or leap a corner."""
        assert self.basis.anchor is not None
        sse = self.floor + float(self.target @ self.target)
        return Solution(self.basis.anchor, self.whiten, self.whiten, np.ones(self.rank), sse)

    def _solution(self, gain: Floats, inverse: Floats, filters: Floats, sse: float) -> Solution:
        coefficients = gain @ self.target
        coefficients[0] += self.offset
        if self.basis.anchor is not None:
            coefficients += self.basis.anchor
        return Solution(coefficients, gain, inverse, filters, sse)

    @property
    def _suits_user_terms(self) -> bool:
        """Raw powers differ so in size that a penalty on them loses its digits in any other terms."""
        # Rounding in the triangle's spare rows would pass for data, and only Γ = I is sure to decide the rest.
        sound = not self.undetermined.size or (self.objective.penalty == "plain" and self.rank == self.triangle.count)
        return self.objective.penalty not in UNITLESS and self.basis.size == self.basis.terms and sound

    def _stacked_in_user_terms(self, ridge: float) -> tuple[Floats, Floats, Floats]:
        """The root in the user's terms, then as `_stacked`. Unturned and largest first, the rows keep their grading."""
        from_user = user_directions(self.basis, self.objective)
        data = self.triangle.r[: len(self._left), :-1] @ from_user
        stack = np.vstack([data, math.sqrt(ridge) * gamma_of(self.objective, from_user.shape[1])])
        columns = np.argsort(-np.abs(stack).max(axis=0))
        rows = np.argsort(-np.abs(stack).max(axis=1))
        q, t = np.linalg.qr(stack[np.ix_(rows, columns)])
        shown, top = np.linalg.inv(t)[np.argsort(columns)], self._left.T @ q[np.argsort(rows)[: len(data)]]
        determined = (
            not self.undetermined.size and self.singular_values[0] < _WELL_CONDITIONED * self.singular_values[-1]
        )
        return shown, self.whiten @ top if determined else from_user @ shown, top

    @cached_property
    def spectrum(self) -> Spectrum:
        penalty = self._seen_and_unseen[0]
        left, free_sizes, _ = np.linalg.svd(self.rows @ penalty.free)
        others = left[:, len(free_sizes) :]
        spread = others.T @ self.rows @ penalty.spread
        # Largest columns first: an SVD then finds even tiny singular values of a graded matrix.
        turn, sizes, _ = np.linalg.svd(spread[:, np.argsort(-np.linalg.norm(spread, axis=0))])
        count = int(np.count_nonzero(sizes))
        directions, beyond = others @ turn[:, :count], others @ turn[:, count:]
        return Spectrum(
            sizes[:count],
            directions,
            directions.T @ self.target,
            np.eye(self.rank) - beyond @ beyond.T,
            self.floor + float(np.sum((beyond.T @ self.target) ** 2)),
            len(free_sizes),
            float(np.log(free_sizes).sum()),
        )

    @cached_property
    def _seen_and_unseen(self) -> tuple[Penalty, Floats]:
        """The penalty along the directions that the data bear on, and the others, which then need no solving."""
        within = _split_by_row_space(self.basis, self.objective) if self._in_row_space else None
        penalty = self._determined(within[0] if within else penalty_of(self.basis, self.objective))
        if penalty.spread.shape[1] < self.rank + _WORTH_SETTING_ASIDE:
            return penalty, np.empty((self.basis.size, 0))
        return _split(penalty, self.rows)

    def _determined(self, penalty: Penalty) -> Penalty:
        """The penalty in all working columns, less any free direction that the data do not determine."""
        free = np.hstack([self._padded(penalty.free), self._extra])
        if self.undetermined.size and free.size:
            free = free / np.linalg.norm(free, axis=0)
            _, sizes, right = np.linalg.svd(self.rows @ free, full_matrices=False)
            free = free @ right[sizes > self.singular_values[0] * self._tolerance].T
        return Penalty(free, self._padded(penalty.spread))

    def _stacked(self, penalty: Penalty, ridge: float) -> tuple[Floats, Floats]:
        """A root of (XᵀWX + λΓᵀΓ)⁻¹, and the data's rows of Q, from the QR of [R; √λ·I]."""
        columns = np.hstack([penalty.free, penalty.spread])
        damping = math.sqrt(ridge) * np.eye(columns.shape[1])[penalty.free.shape[1] :]
        q, t = np.linalg.qr(np.vstack([self.rows @ columns, damping]))
        return columns @ np.linalg.inv(t), q[: self.rank]

    def _least_norm(self) -> Floats:
        """Of all least-squares solutions, the one that the scaled penalty likes best: its limit at λ = 0."""
        penalty = self._determined(scaled_penalty(self.basis, self.objective.intercept))
        on_free = penalty.free @ np.linalg.pinv(self.rows @ penalty.free)
        spread = penalty.spread - on_free @ self.rows @ penalty.spread
        others = np.linalg.svd(self.rows @ penalty.free)[0][:, penalty.free.shape[1] :]
        gain = on_free + spread @ np.linalg.pinv(others.T @ self.rows @ spread) @ others.T
        # High powers are ill-conditioned, so whatever that left unfitted is put right in the working basis.
        return np.asarray(gain + self.whiten @ (np.eye(self.rank) - self.rows @ gain))

    def _padded(self, columns: Floats) -> Floats:
        spare = self.basis.size - len(columns)
        return np.vstack([columns, np.zeros((spare, columns.shape[1]))]) if spare else columns


def _split(penalty: Penalty, rows: Floats) -> tuple[Penalty, Floats]:
    """The penalty along the directions that these rows bear on, and its other directions."""
    effects = (rows @ penalty.spread).T
    order = np.argsort(-np.abs(effects).max(axis=1, initial=0))  # largest first, so that QR keeps the small ones
    turned = penalty.spread[:, order] @ np.linalg.qr(effects[order], mode="complete")[0]
    return Penalty(penalty.free, turned[:, : len(rows)]), turned[:, len(rows) :]


@lru_cache(maxsize=1)
def _split_by_row_space(basis: Basis, objective: Objective) -> tuple[Penalty, Floats]:
    """Kept, since it serves any points and weights."""
    assert basis.row_space
    return _split(penalty_of(basis, objective), basis.row_space.inside.T)


def least_squares(basis: Basis, sample: Sample) -> Solution:
    return Problem(basis, reduce(basis, sample).triangle).solve(0)
