"""The global fit, in which some parameters have one value for all series, and all series have one noise.

Each series' own parameters are eliminated from its triangle, and what is left of all of them is solved as one small
problem. A nonlinear model is first taken to its joint minimum.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.fitting.estimate import NO_DOF
from core.fitting.pipeline import guarded
from core.fitting.result import Result
from core.formatting import listed
from core.models.model import ModelBasis
from core.records import Record, asdict, replace
from core.series.joint import JointFit
from core.solver.curve import Curve
from core.solver.elimination import eliminate
from core.solver.noise.model import PLAIN_NOISE, Inflation
from core.solver.nonlinear.shared import OtherSamples
from core.solver.parameter import Interval, Parameter
from core.solver.penalty import allowed_directions
from core.solver.problem import Solution
from core.solver.triangle import upper_triangle

_LEFT_TO_DETERMINE = 1e-10  # of a shared parameter's effect, once the series' own have made up for what they can


class SharedResult(Result, eq=False, kw_only=True):
    """One series of a global fit. The last columns of `error_root`, one for each of `shared`, are common to all."""

    alone: Result  # the series' separate fit
    shared: tuple[str, ...]
    null_space: Floats
    others: Callable[[], Others]
    profile: Callable[[str], Interval] | None = None
    inflation: Inflation | None = None  # where any series' noise is uneven or correlated

    @cached_property
    def _inflation(self) -> Inflation | None:
        return self.inflation

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.basis, self.solution.coefficients, self._covariance_root(self.error_root), self.null_space)

    @property
    def rank(self) -> int:
        return len(self.error_root.T)

    @cached_property
    def coefficients(self) -> list[Parameter]:
        return self.raw_coefficients

    @property
    def written_basis(self) -> ModelBasis:
        """It is the terms in x itself that are shared."""
        return self.basis

    @cached_property
    def raw_coefficients(self) -> list[Parameter]:
        return [
            each._replace(shared=each.name in self.fit.share, profile=self.profile and partial(self.profile, each.name))
            for each in self._coefficients(self.basis, self.values)
        ]


def alone(result: Result) -> Result:
    """The fit that a series would have by itself."""
    return result.alone if isinstance(result, SharedResult) else result


class Others(Record, eq=False):
    """All that the other series contribute to one series' fit."""

    rows: OtherSamples
    spare: float  # their points less their own parameters
    shrinkage: float = 1.0  # the factor by which robust weights have shrunk the SSE


class _Piece:
    """A series' problem in steps from its present coefficients: first its own directions, then the shared values."""

    def __init__(self, result: Result, names: Sequence[str], about: Floats | None) -> None:
        self.result, basis, triangle = result, result.basis, result.problem.triangle
        terms = [result.shown.start + _names(result).index(name) for name in names]
        allowed = allowed_directions(basis, result.problem.objective.intercept)
        allowed = np.vstack([allowed, np.zeros((basis.size - len(allowed), allowed.shape[1]))])
        effects = basis.to_user[terms] @ allowed
        sizes = np.hypot.reduce(effects, axis=1)
        left, singular, right = np.linalg.svd(effects / sizes[:, None])
        self.own = allowed @ right[len(terms) :].T
        self.shared = allowed @ (right[: len(terms)].T / singular) @ left.T / sizes
        present = basis.values_of(result.solution.coefficients)[terms]
        self.about = present if about is None else about
        self.start = result.solution.coefficients + self.shared @ (self.about - present)
        shifted, r = self.start.copy(), triangle.r[:, :-1]
        shifted[0] -= triangle.offset
        self.effects = r @ self.shared
        matrix = np.column_stack([r @ self.own, self.effects, triangle.r[:, -1] - r @ shifted])
        self.elimination = eliminate(matrix, self.own.shape[1])
        self.spare = result.count - self.elimination.root.shape[1]


@guarded()
def shared_results(separate: Sequence[Result]) -> list[SharedResult]:
    names = _shareable(separate)
    joint = None if separate[0].fit.model.linear else JointFit.of(separate, names)
    results = joint.results if joint else separate
    names = tuple(name for name in names if name not in joint.on_bound) if joint else names
    first = _Piece(results[0], names, None)
    pieces = [first, *(_Piece(result, names, first.about) for result in results[1:])]
    rests, spare = [piece.elimination.rest for piece in pieces], sum(piece.spare for piece in pieces)
    r = upper_triangle(np.concatenate(rests))
    effects = np.hypot.reduce(np.concatenate([piece.effects for piece in pieces]), axis=0)
    if names and not np.linalg.svd(r[:-1, :-1] / np.maximum(effects, 1e-300))[1][-1] > _LEFT_TO_DETERMINE:
        raise Refusal(f"Even together, the series do not determine {listed(list(names))}. Add points, or share more.")
    shrinkage = _shrinkage(separate)

    def others(index: int) -> Others:
        rows = upper_triangle(np.concatenate([np.zeros((1, len(r))), *rests[:index], *rests[index + 1 :]]))
        return Others(OtherSamples(first.about, rows), spare - pieces[index].spare, shrinkage)

    shared = [
        _solved(piece, names, r, spare, shrinkage, own, cache(partial(others, index)))
        for index, (piece, own) in enumerate(zip(pieces, separate, strict=True))
    ]
    if any(each.allowed_for.covariance for each in separate) and shared[0].noise > 0:
        shared = _allowing_for_noise(shared)
    if joint is None:
        return shared
    return [replace(each, profile=joint.profile(index, each)) for index, each in enumerate(shared)]


@guarded()
def followed(latest: SharedResult, own: Result) -> SharedResult:
    """Within a frame, after one series' points have changed. `own` is its separate fit, brought up to date."""
    others = latest.others()
    result = own if own.fit.model.linear else JointFit.followed(latest, own, latest.shared, others.rows)
    piece = _Piece(result, latest.shared, others.rows.about)
    r = upper_triangle(np.concatenate([piece.elimination.rest, others.rows.r]))
    moved = _solved(piece, latest.shared, r, others.spare + piece.spare, others.shrinkage, own, lambda: others)
    return replace(moved, scatter=latest.scatter, inflation=latest.inflation) if moved.rank == latest.rank else moved


def _allowing_for_noise(results: list[SharedResult]) -> list[SharedResult]:
    """The sandwich estimate under each series' own model of its noise, for its own directions and the common ones."""
    count, noise = len(results[0].shared), results[0].noise
    own_parts, common, dofs = [], np.zeros((count, count)), []
    for result in results:
        own, shared = np.split(result.error_root, [result.rank - count], axis=1)
        own_parts.append(_spread(result, own))
        # The series' share in the common directions, as the symmetric root of its rows' squares.
        _, sizes, turn = np.linalg.svd(result.problem.triangle.r[:, :-1] @ shared, full_matrices=False)
        share = (turn.T * sizes) @ turn @ _spread(result, shared)
        common += share @ share.T
        dofs.append(result.alone.error_dof)
    sizes, turn = np.linalg.eigh(common)
    allowing = []
    for result, own in zip(results, own_parts, strict=True):
        matrix = np.zeros((result.rank, result.rank))
        matrix[: len(own), : len(own)], matrix[len(own) :, len(own) :] = own, (turn * np.sqrt(np.abs(sizes))) @ turn.T
        scatter = result.alone.allowed_for
        scatter = replace(scatter, reference=scatter.reference * noise / result.alone.noise)
        dof = sum(dofs) if not len(own) else result.alone.error_dof or sum(dofs)
        allowing.append(replace(result, scatter=scatter, inflation=Inflation(matrix, dof)))
    return allowing


def _spread(result: SharedResult, directions: Floats) -> Floats:
    """Of the series' noise along some directions, in units of the noise of all."""
    own, covariance = result.alone, result.alone.allowed_for.covariance
    found = covariance.inflation(result.basis, directions, own.scatter.reference) if covariance else None
    size = own.noise / result.noise if own.noise > 0 else 1.0
    return size * (found.matrix if found else np.eye(directions.shape[1]))


def _solved(
    piece: _Piece, names: tuple[str, ...], r: Floats, spare: float, shrinkage: float, own: Result,
    others: Callable[[], Others],
) -> SharedResult:  # fmt: skip
    """`r` is the triangle of all series' rows in the shared values."""
    result, elimination, linear = piece.result, piece.elimination, own.fit.model.linear
    common, gain = np.linalg.inv(r[:-1, :-1]), piece.own @ elimination.root
    step = common @ r[:-1, -1]
    root = np.hstack([gain, (piece.shared - gain @ elimination.along[:, :-1]) @ common])
    coefficients, sse, values = result.solution.coefficients, result.sse, result.values.copy()
    if linear:  # any other is at its minimum already
        coefficients = piece.start + piece.shared @ step + gain @ elimination.along @ np.append(-step, 1)
        sse = float(np.sum((elimination.rest @ np.append(-step, 1)) ** 2))
        values = result.basis.values_of(coefficients)[result.shown]
        values[list(map(_names(result).index, names))] = piece.about + step  # the same in all, to the last digit
    leverages = np.append(np.ones(gain.shape[1]), np.sum((elimination.rest[:, :-1] @ common) ** 2, axis=0))
    dof = spare - len(names)
    noise, dof = (abs(r[-1, -1]) * math.sqrt(shrinkage / dof), dof) if dof > NO_DOF else (math.nan, 0.0)
    if own.fit.known_noise:
        noise, dof = 1.0, math.inf
    solution = Solution(coefficients, root, root, leverages, sse)
    given = asdict(result)
    given |= {"values": values, "noise": noise, "dof": dof, "solution": solution, "linearised": solution}
    given |= {"ordinary": None, "scatter": PLAIN_NOISE, "start": None, "weights_from": own.weights_from}
    return SharedResult(
        **given, alone=own, shared=names, null_space=piece.own @ elimination.undetermined, others=others
    )


def _shrinkage(separate: Sequence[Result]) -> float:
    measured = [result for result in separate if result.robustness and 0 < result.dof < math.inf]
    sse = sum(result.sse for result in measured)
    return sum(result.noise**2 * result.spare for result in measured) / sse if sse else 1.0


def _names(result: Result) -> list[str]:
    return [each.name for each in result.raw_coefficients]


def _shareable(separate: Sequence[Result]) -> tuple[str, ...]:
    """The shared parameters that are not fixed anyway."""
    first = separate[0]
    fit, settings = first.fit, {each.name for each in first.shape_parameters}
    for result in separate:
        for name in set(fit.share).difference(names := _names(result)):
            if name in settings:
                raise Refusal(f"The {name} of this model cannot be shared. Give its value, or type the formula.")
            where = "" if result is first or not result.document.series else f" in “{result.document.series.name}”"
            raise Refusal(f"The model has no parameter “{name}” to share{where}. It has {listed(names)}.")
    if any(result.resolved.penalised for result in separate) or fit.sigma_x:
        raise Refusal("Parameters cannot be shared under a ridge or a prior, or with errors in x. Turn those off.")
    if fit.model.linear and any(
        result.resolved.model != first.resolved.model
        or not np.array_equal(result.basis.landmarks, first.basis.landmarks)
        for result in separate
    ):
        raise Refusal("These terms differ from series to series, so they cannot be shared. Give the model’s settings.")
    return tuple(name for name in fit.share if name not in first.basis.fixed)
